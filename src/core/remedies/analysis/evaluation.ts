import { LATER_REPORT } from "../../incidents/incident.ts";
import { containsFrame } from "../../resolve/model/frames.ts";
import { parsePython } from "../../syntax/parse.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import type { RemedyContext } from "../model/provider.ts";

const EVALUATION = /(?:^|_)(?:val|valid|validate|validation|eval|evaluate|evaluation|test|predict|inference)(?:_|$)/;
const SPLIT = "(?:val|valid|validation|eval|test|dev)";
/** `val_loader`, `loader_val` or `loaders["val"]`. */
const EVALUATION_LOADER = new RegExp(
  `\\b${SPLIT}_?(?:data_?)?(?:loader|dl|iter)\\b|(?:loaders?|\\bdls?)(?:_|\\[["'])${SPLIT}\\b`,
  "i",
);
const NO_GRADIENTS = /\b(?:no_grad|inference_mode)\b/;
/** Code that changes the weights. */
export const WEIGHT_UPDATE = /backward\(|\.step\(/;

/**
 * Returns whether the run failed during evaluation, judging by `request.phase`, the frame names and the enclosing
 * loops.
 */
export async function isEvaluating(fullContext: RemedyContext): Promise<boolean> {
  const context = excludeLaterStacks(fullContext);
  const { request, incident, query, project } = context;
  if (request.phase && request.phase !== "forward") return request.phase === "evaluation";
  const named = incident.stacks.some(({ frames }) =>
    frames.some(
      ({ name = "", source = "" }) => isEvaluationName(name) || EVALUATION_LOADER.test(getLoopHeader(source)),
    ),
  );
  if (named && !request.phase) return true;
  if (incident.stacks.some(({ frames }) => frames.some(({ source = "" }) => passesOnlyEvaluationLoader(source))))
    return true;
  for (const file of new Set(query.frames?.map((frame) => frame.file))) {
    const loops = (await parsePython(file, project))?.findDescendants("for_statement") ?? [];
    const enclosingLoops = loops.filter((loop) => containsFrame(loop, context));
    if (enclosingLoops.some((loop) => isEvaluationLoop(loop, context))) return true;
  }
  return false;
}

/** Removes the later stacks: a caught error of the training loop can stop the run later, during evaluation. */
function excludeLaterStacks(context: RemedyContext): RemedyContext {
  const { incident, placement, query } = context;
  const isFirst = ({ label }: { label: string }): boolean => label !== LATER_REPORT;
  const frames = placement.stacks.filter(isFirst).flatMap((stack) => stack.frames.flatMap(({ local }) => local ?? []));
  return {
    ...context,
    incident: { ...incident, stacks: incident.stacks.filter(isFirst) },
    query: { ...query, frames },
  };
}

/** Returns whether `loop` reads an evaluation loader, or reads data with gradients disabled and updates no weights. */
export function isEvaluationLoop(loop: SyntaxNode, context: RemedyContext): boolean {
  const data = loop.getField("right")?.text ?? "";
  const owner = loop.findAncestor("function_definition");
  if (WEIGHT_UPDATE.test(loop.text) || owner?.getField("name")?.text.includes("forward")) return false;
  if (EVALUATION_LOADER.test(data)) return !data.includes("train");
  if (loop.text.includes("train")) return false;
  // A frozen teacher or encoder also runs without gradients, in a loop over its layers or steps.
  if (/range\(|layer|block|module|param/i.test(data)) return false;
  const regions = [...loop.getAncestors(), ...loop.findDescendants("with_statement")].filter(
    (node) => /^(?:with_statement|decorated_definition)$/.test(node.type) && containsFrame(node, context),
  );
  const headers = regions.flatMap(({ children }) => children.slice(0, -1));
  const before = loop.parent?.children.findLast(
    ({ end, text }) => end <= loop.start && /\.(?:eval|train)\(\)$/.test(text),
  );
  return headers.some(({ text }) => NO_GRADIENTS.test(text)) || !!before?.text.endsWith(".eval()");
}

/** `train_and_evaluate` does both. */
export function isEvaluationName(name: string): boolean {
  return EVALUATION.test(name) && !name.includes("train");
}

/** Other statements, such as `fit(train_loader, val_loader)`, name a loader without reading it. */
function getLoopHeader(source: string): string {
  return source.startsWith("for ") ? source : "";
}

/** Matches `run_epoch(model, val_loader)`, where one function serves training and evaluation. */
export function passesOnlyEvaluationLoader(source: string): boolean {
  const loaders = source.match(/loaders?(?![a-z])|dl\b|\bdl_|iter\b/gi) ?? [];
  return loaders.length === 1 && EVALUATION_LOADER.test(source) && !/train|fit|=\s*(?:val|eval|test|dev)/i.test(source);
}
