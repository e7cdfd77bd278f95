import { type LayerCall, findLayerCalls } from "../../analysis/layers.ts";
import { isOnStack } from "../../../resolve/flow/names.ts";
import { findOrigins } from "../../../resolve/flow/origins.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { findOriginNodes, findUses, getCalleeName } from "../../../resolve/flow/queries.ts";
import { findArgument, getPositionalArguments } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { Edit } from "../../../text/text.ts";
import { getEnclosingStatement } from "../../analysis/failing-code.ts";
import { removeMembers } from "../../edit/arguments.ts";
import {
  removeDuplicateEdits,
  formatPrimary,
  detectLineEnding,
  getLineIndent,
  replaceNode,
  startsLine,
} from "../../edit/splice.ts";
import { ensureImport } from "../../edit/statements.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";
import { renameLoss } from "../labels/bce-with-logits.ts";

export const autocastSafeBce: RemedyProvider = {
  id: "autocast-safe-bce",
  description:
    "Moves the sigmoid into `BCEWithLogitsLoss`. If other code reads the probabilities, it computes `BCELoss` in float32 outside autocast instead",
  cost: "Where the sigmoid is removed from a model, its outputs become logits.",
  async propose(context) {
    const program = await context.getProgram();
    const losses = findLayerCalls(/^(?:BCELoss|binary_cross_entropy)$/, program);
    if (!losses.some(({ call }) => isOnStack(call, program))) return [];
    const fused = fuseSigmoid(losses, program);
    if (fused)
      return proposeEdits("Move the sigmoid into the loss", "The loss on logits is stable under autocast.", fused);
    const edits = losses.map(({ call }) => disableAutocast(call));
    return edits.some(({ length }) => length === 0)
      ? []
      : proposeEdits(
          "Compute BCELoss outside autocast",
          "The model keeps mixed precision and still returns probabilities.",
          removeDuplicateEdits(edits.flat()),
        );
  },
};

/** Returns the edits that pass logits to `losses`, or undefined unless only those read the probabilities. */
function fuseSigmoid(losses: LayerCall[], program: Program): Edit[] | undefined {
  const options = { throughTensorOperations: true, allCallers: true };
  const origins = losses.flatMap(({ call }) => findOrigins(findArgument(call, "input", 0), program, options));
  const visited = new Set(origins.flatMap(({ visits }) => visits.map(({ node }) => node)));
  const outputs = [...new Set(origins.map(({ node }) => node))];
  const removals = outputs.map((output) => removeSigmoid(output, program));
  if (!program.isComplete || outputs.length === 0 || removals.some(({ length }) => length === 0)) return undefined;
  const callees = outputs.flatMap((output) => findOriginNodes(output.getField("function"), program));
  const hasOtherCall = program
    .getNodes("call")
    .filter((call) => !visited.has(call))
    .some(
      (call) =>
        findOriginNodes(call, program, options).some((node) => outputs.includes(node)) ||
        findOriginNodes(call.getField("function"), program).some(
          (node) => node.type === "call" && callees.includes(node),
        ),
    );
  const hasOtherUse = outputs.some((output) => findUses(output, program, options).some((use) => !visited.has(use)));
  if (hasOtherCall || hasOtherUse) return undefined;
  return removeDuplicateEdits([
    ...losses.flatMap(({ constructorCall }) => renameLoss(constructorCall, program)),
    ...removals.flat(),
  ]);
}

/** Returns the edits that make `output` the logits, if it is a sigmoid or a `Sequential` that ends in one. */
function removeSigmoid(output: SyntaxNode, program: Program): Edit[] {
  const callee = output.getField("function");
  const [argument] = getPositionalArguments(output);
  const [module, other] = findOriginNodes(callee, program).filter(({ type }) => type === "call");
  const name = getCalleeName(module ?? output, program);
  if (other) return [];
  if (/^sigmoid$/i.test(name)) {
    const logits = argument ?? callee?.getField("object");
    return logits ? [replaceNode(output, formatPrimary(logits))] : [];
  }
  const last = module && name === "Sequential" ? getPositionalArguments(module).at(-1) : undefined;
  return last && getCalleeName(last, program) === "Sigmoid" ? removeMembers([last]) : [];
}

/** Returns the edits that run the statement of the loss `call` without autocast. Its arguments still run with it. */
function disableAutocast(call: SyntaxNode): Edit[] {
  const statement = getEnclosingStatement(call);
  const [input, target] = [findArgument(call, "input", 0), findArgument(call, "target", 1)];
  if (!statement || !input || !target || !startsLine(statement) || statement.findDescendants("block").length > 0)
    return [];
  if (call.findAncestor("lambda", "list_comprehension", "generator_expression")) return [];
  const { source, start, end } = statement;
  const indent = getLineIndent(source.text, start);
  const lineEnding = detectLineEnding(source.text);
  const unit = source.text.includes("\n\t") ? "\t" : "    ";
  // A model that is called in the statement must keep running under autocast.
  const isInline = input.type !== "identifier";
  const name = isInline ? createUnusedName("probabilities", call) : input.text;
  const targetText = target.text.endsWith(".float()") ? target.text : `${formatPrimary(target)}.float()`;
  if (target.start < input.end) return [];
  const body =
    source.text.slice(start, input.start) +
    `${name}.float()` +
    source.text.slice(input.end, target.start) +
    targetText +
    source.text.slice(target.end, end);
  const lines = [
    ...(isInline ? [`${name} = ${input.text}`] : []),
    `with torch.autocast(${name}.device.type, enabled=False):`,
    unit + body.replaceAll("\n", `\n${unit}`),
  ];
  return [replaceNode(statement, lines.join(lineEnding + indent)), ...ensureImport(call, "torch")];
}

function createUnusedName(name: string, near: SyntaxNode): string {
  return near.root.findDescendants("identifier").some(({ text }) => text === name)
    ? createUnusedName(`bce_${name}`, near)
    : name;
}
