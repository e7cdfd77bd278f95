import { TORCHVISION_STEMS } from "../../../frameworks/layers.ts";
import { getQualifiedName } from "../../../resolve/flow/bindings.ts";
import { getCalleeName } from "../../../resolve/flow/queries.ts";
import type { LayerMismatch } from "../../../rules/shape-facts.ts";
import { findArgument } from "../../../syntax/python.ts";
import { findFailingCalls } from "../../analysis/failing-code.ts";
import { listModules } from "../../analysis/layers.ts";
import { getLineIndent, insertLinesBelow } from "../../edit/splice.ts";
import { ensureImport } from "../../edit/statements.ts";
import type { RemedyCandidate, RemedyContext } from "../../model/provider.ts";
import { addUnconfirmedToAll, proposeEdits } from "../../propose/candidates.ts";
import { listResizeRisks } from "./input-size.ts";
import { convertModuleInput } from "./module-input.ts";

/** Proposes to make the first convolution of a torchvision model, which expects RGB, fit its input. */
export async function proposeStem(mismatch: LayerMismatch, context: RemedyContext): Promise<RemedyCandidate[]> {
  const { type, expected, actual, outputSize, kernelSize } = mismatch;
  if (type !== "convolution" || expected !== 3) return [];
  const program = await context.getProgram();
  const [invocation] = await findFailingCalls(
    context,
    (call) => listModules(call.getField("function"), program).length > 0,
  );
  const [model] = listModules(invocation?.getField("function"), program);
  const isTorchvision = getQualifiedName(model?.getField("function"), program)?.startsWith("torchvision.models.");
  if (!invocation || !model || !isTorchvision) return [];

  const weights = findArgument(model, "weights") ?? findArgument(model, "pretrained", 0);
  const isPretrained = weights !== undefined && weights.type !== "none" && weights.type !== "false";
  const stem = TORCHVISION_STEMS.find(([architecture]) => architecture.test(getCalleeName(model, program)));
  const assignment = model.findAncestor("assignment");
  // After `.to(device)`, a new layer would be on another device.
  const target = assignment?.getField("right") === model ? assignment.getField("left") : undefined;
  if (!isPretrained && stem && target) {
    const namespace = getNnNamespace(model.root.text);
    const layer = `${namespace}.Conv2d(${actual}, ${outputSize}, kernel_size=${kernelSize}, ${stem[2]})`;
    const line = `${getLineIndent(model.source.text, target.start)}${target.text}${stem[1]} = ${layer}`;
    const edits = [
      insertLinesBelow(model.source, model.end, [line]),
      ...(namespace === "nn" ? [] : ensureImport(model, "torch")),
    ];
    const action = `Replace the first convolution with one for ${actual} channel${actual === 1 ? "" : "s"}`;
    const detail = "torchvision builds its models for RGB images.";
    const candidate = { action, detail, edits, changesParameterShapes: true };
    return addUnconfirmedToAll([candidate], ...(await listResizeRisks(context)));
  }
  const edits = actual === 1 ? convertModuleInput(invocation, ".expand(-1, 3, -1, -1)", program) : [];
  const detail = "Each RGB channel then gets the grayscale image, and the model keeps its weights.";
  const candidates = proposeEdits("Expand the images to 3 channels", detail, edits);
  return candidates.map((candidate) => ({ ...candidate, cost: "The first layer does three times the needed work." }));
}

function getNnNamespace(source: string): string {
  return /^(?:import torch\.nn as nn|from torch import (?:\w+, )*nn)\b/m.test(source) ? "nn" : "torch.nn";
}
