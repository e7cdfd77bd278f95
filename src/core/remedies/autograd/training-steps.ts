import { BACKWARD_CALLS } from "../../frameworks/pytorch.ts";
import { LOOPS } from "../../resolve/flow/bindings.ts";
import type { Program } from "../../resolve/flow/program.ts";
import { canAlias, findCallPaths, findCalls, findReachableCalls } from "../../resolve/flow/queries.ts";
import { getCalleeLastName } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import type { Edit } from "../../text/text.ts";
import { getEnclosingStatement } from "../analysis/failing-code.ts";
import { insertLinesAbove, startsLine } from "../edit/splice.ts";

export function findBackwardCalls(program: Program): SyntaxNode[] {
  return findCalls(/backward$/, program).filter(isBackwardCall);
}

/** Returns whether `node`, or a function that it calls, runs a backward pass. */
export function runsBackward(node: SyntaxNode, program: Program): boolean {
  return findReachableCalls(node, program).some(isBackwardCall);
}

/** Returns the loops around `node` in its own function, innermost first. */
export function listLoops(node: SyntaxNode): SyntaxNode[] {
  const scope = node.findAncestor("function_definition");
  return node
    .getAncestors()
    .filter((ancestor) => LOOPS.includes(ancestor.type) && (!scope || scope.contains(ancestor)));
}

/**
 * Returns the edits that call `train()` on `model` before each training step that can run after `evaluation`.
 * A step that already has such a call gets none. Undefined if a step has no name for the model.
 */
export function restoreTrainingMode(model: SyntaxNode, evaluation: SyntaxNode, program: Program): Edit[] | undefined {
  const evaluationPaths = findCallPaths(evaluation, program);
  const edits: Edit[] = [];
  for (const path of findBackwardCalls(program).flatMap((call) => findCallPaths(call, program))) {
    const region = evaluationPaths.map((other) => findRegionBetween(other, path)).find((nodes) => nodes.length > 0);
    if (!region) continue;
    const calls = region.flatMap((node) => findReachableCalls(node, program));
    if (calls.some((call) => isModeCall(call, "train", model, program))) continue;
    const edit = path.map((step) => insertTrainCall(step, region, model, program)).find(Boolean);
    if (!edit) return undefined;
    edits.push(edit);
  }
  return edits;
}

export function isModeCall(call: SyntaxNode, mode: "train" | "eval", model: SyntaxNode, program: Program): boolean {
  const receiver = call.getField("function")?.getField("object");
  const calledMode = call.text.endsWith(".train(False)") ? "eval" : getCalleeLastName(call);
  return calledMode === mode && canAlias(receiver, model, program);
}

function isBackwardCall(call: SyntaxNode): boolean {
  return BACKWARD_CALLS.has(getCalleeLastName(call));
}

/** Returns the statements that run from an evaluation to a later training step: their shared loop's body, or a sequence. */
function findRegionBetween(evaluationPath: SyntaxNode[], trainingPath: SyntaxNode[]): SyntaxNode[] {
  const containsEvaluation = (node: SyntaxNode): boolean => evaluationPath.some((call) => node.contains(call));
  const loop = trainingPath.flatMap(listLoops).find(containsEvaluation);
  if (loop) return loop.getField("body")?.children ?? [];
  for (const step of trainingPath) {
    const scope = step.findAncestor("function_definition");
    const earlier = evaluationPath.find(
      (call) => call.root === step.root && call.findAncestor("function_definition") === scope && call.end <= step.start,
    );
    const block = earlier && step.getAncestors().find((node) => node.contains(earlier));
    if (earlier && block)
      return block.children.filter(
        ({ type, start, end }) => !type.endsWith("_definition") && end > earlier.start && start <= step.start,
      );
  }
  return [];
}

/** Inserts the call before the first use of `model` that leads to `step`, outside the loops that do not evaluate. */
function insertTrainCall(
  step: SyntaxNode,
  region: SyntaxNode[],
  model: SyntaxNode,
  program: Program,
): Edit | undefined {
  const isInRegion = (node: SyntaxNode): boolean => region.some((statement) => statement.contains(node));
  const scope = step.findAncestor("function_definition");
  const innermostLoop = listLoops(step)[0];
  const reference = (innermostLoop ?? scope ?? step.root)
    .findDescendants("identifier", "attribute")
    .filter((node) => node.start < step.end && (node.fieldName === "function" || node.parent?.type === "argument_list"))
    .filter((node) => node.findAncestor("function_definition") === scope && (!isInRegion(step) || isInRegion(node)))
    .find((node) => canAlias(node, model, program));
  if (!reference) return undefined;
  const loop = listLoops(step).findLast((candidate) => !isInRegion(step) || isInRegion(candidate));
  const isAssignedInLoop = loop
    ?.findDescendants("assignment")
    .some((node) => node.getField("left")?.text === reference.text);
  const anchor = loop && !isAssignedInLoop ? loop : getEnclosingStatement(reference);
  return anchor && startsLine(anchor)
    ? insertLinesAbove(anchor.source, anchor.start, [`${reference.text}.train()`])
    : undefined;
}

/** Returns whether a part of `model` is put in evaluation mode separately, which `model.train()` would undo. */
export function hasFrozenPart(model: SyntaxNode, program: Program): boolean {
  return findCalls(/^eval$/, program).some((call) => {
    const receiver = call.getField("function")?.getField("object");
    const isLayerLoop = listLoops(call).some((loop) =>
      /modules\(\)|children\(\)/.test(loop.getField("right")?.text ?? ""),
    );
    return isLayerLoop || canAlias(receiver?.getField("object"), model, program);
  });
}
