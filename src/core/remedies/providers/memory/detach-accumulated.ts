import { BACKWARD_CALLS, TRAINING_HOOKS } from "../../../frameworks/pytorch.ts";
import { findBindings } from "../../../resolve/flow/bindings.ts";
import { isOnStack } from "../../../resolve/flow/names.ts";
import { findCallees, findOrigins } from "../../../resolve/flow/origins.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { findDependencies, findReachableCalls } from "../../../resolve/flow/queries.ts";
import { isRead } from "../../../resolve/python/reads.ts";
import { findArgument, getCalleeLastName, getLastName, getPositionalArguments } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { Edit } from "../../../text/text.ts";
import { isEvaluating } from "../../analysis/evaluation.ts";
import { replaceNode } from "../../edit/splice.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";
import { reachesLoss } from "../tensor/gradient-flow.ts";
import { carriesGraph, findAccumulations, type Accumulation } from "./retained-graphs.ts";

const DETAIL = "A tensor that outlives its step keeps its autograd graph, so memory grows with every step.";

export const detachAccumulated: RemedyProvider = {
  id: "detach-accumulated",
  description: "Calls `.detach()` on each loss or output that the failing training loop sums or stores across steps",
  preconditions: {
    omitted: "The sum or the list flows into a backward pass",
    unsafe: "The backward pass frees the value's graph, unless it is a stored output and the log shows completed steps",
  },
  cost: "None. The values stay the same.",
  async propose(context) {
    const program = await context.getProgram();
    const step = findTrainingStep(program);
    if (!step) return undefined;
    const accumulations = listStepScopes(step, program).flatMap((scope) =>
      findAccumulations(scope, program).filter(({ accumulator }) => outlivesStep(accumulator, scope, program)),
    );
    const leaks = accumulations.filter((one) => carriesGraph(one.value, program) && !isDifferentiated(one, program));
    const freed = findFreedNodes(step, program);
    const isFreed = ({ value }: Accumulation): boolean => isComputedFrom(value, freed, program);
    // An output whose graph is freed still occupies its own memory, unlike a scalar loss.
    const outputs = leaks.filter((leak) => leak.isStored && isFreed(leak) && !/loss/i.test(leak.value.text));
    const targets = accumulations.filter((one) => !leaks.includes(one) && isTarget(one, outputs, freed));
    const hasGrown =
      context.request.hasMeasuredGrowth ?? (context.incident.progress?.hasTrained && !(await isEvaluating(context)));
    const growsByOutputs = outputs.length > 0 && hasGrown;
    return proposeEdits(
      "Detach the accumulated tensors",
      DETAIL,
      [
        ...leaks.flatMap((leak) => detachValue(leak.value, outputs.includes(leak), program)),
        ...targets.map(({ value }) => replaceNode(value, `${value.text}.cpu()`)),
      ],
      leaks.every(isFreed) &&
        !growsByOutputs &&
        "The backward pass frees these graphs, so they may not be what exhausts the memory.",
      leaks.some(({ value }) => reachesLoss(value, program) === undefined) &&
        "The source does not show that the accumulated values stay out of the loss.",
    );
  },
};

/** An attribute can be read under another owner's name, as `agent.log_probs` is by `self.log_probs`. */
function isDifferentiated({ accumulator, value }: Accumulation, program: Program): boolean {
  const name = accumulator.type === "attribute" ? getLastName(accumulator) : undefined;
  const reads = program.getNodes("attribute").filter((node) => getLastName(node) === name && isRead(node));
  return [value, ...reads].some((node) => reachesLoss(node, program));
}

/** Returns whether `accumulation` stores what the loss compares with one of `outputs`, so both need the same device. */
function isTarget({ value, isStored }: Accumulation, outputs: Accumulation[], lossNodes: Set<SyntaxNode>): boolean {
  return (
    isStored &&
    [...lossNodes].some((node) => {
      const [prediction, target] = getPositionalArguments(node);
      return target?.text === value.text && outputs.some((output) => output.value.text === prediction?.text);
    })
  );
}

/** Returns the innermost executing loop that runs a backward pass, or the training hook that a trainer calls. */
function findTrainingStep(program: Program): SyntaxNode | undefined {
  const loops = program.frames.flatMap((frame) =>
    program
      .getNodes("for_statement", "while_statement")
      .filter((loop) => isOnStack(loop, { ...program, frames: [frame] })),
  );
  return (
    loops.findLast((loop) => findBackwardCalls(loop, program).length > 0) ??
    program.getNodes("function_definition").find((node) => TRAINING_HOOKS.has(node.getField("name")?.text ?? ""))
  );
}

/** Returns `step` and the functions that it calls to run the backward pass. */
function listStepScopes(step: SyntaxNode, program: Program): SyntaxNode[] {
  const helpers = findBackwardCalls(step, program).filter((call) => !step.contains(call));
  return [...new Set([step, ...helpers.flatMap((call) => call.findAncestor("function_definition") ?? [])])];
}

function findBackwardCalls(step: SyntaxNode, program: Program): SyntaxNode[] {
  return findReachableCalls(step, program).filter((call) => BACKWARD_CALLS.has(getCalleeLastName(call)));
}

/** Returns whether `accumulator` is an attribute, or a variable that is initialized outside `step`. */
function outlivesStep(accumulator: SyntaxNode, step: SyntaxNode, program: Program): boolean {
  const [name] = accumulator.findDescendants("identifier");
  return (
    !!name &&
    (name.text === "self" ||
      findBindings(name, program).writes.some(({ node }) => !step.contains(node)) ||
      !!findBindings(name, program).parameter)
  );
}

/** Returns the expressions whose saved activations the backward pass of `step` frees. */
function findFreedNodes(step: SyntaxNode, program: Program): Set<SyntaxNode> {
  const roots = findBackwardCalls(step, program)
    .filter(
      (call) =>
        findArgument(call, "retain_graph")?.type !== "true" && findArgument(call, "create_graph")?.type !== "true",
    )
    .flatMap((call) => getPositionalArguments(call)[0] ?? call.getField("function")?.getField("object") ?? []);
  const returned =
    step.type === "function_definition"
      ? step.findDescendants("return_statement").flatMap(({ children }) => children)
      : [];
  return new Set([...roots, ...returned].flatMap((root) => findDependencies(root, program)));
}

/** Returns whether `value` is one of `nodes`, or only a scaled or moved form of one. */
function isComputedFrom(value: SyntaxNode, nodes: Set<SyntaxNode>, program: Program): boolean {
  if (value.type === "binary_operator")
    return value.children.every(
      (operand) => !carriesGraph(operand, program) || isComputedFrom(operand, nodes, program),
    );
  // A second call of the loss function has the same origin as the first, but its own graph.
  return findOrigins(value, program).every(
    ({ node, chain }) =>
      [...nodes].some(({ text }) => text === node.text) &&
      chain.every((holder) => nodes.has(holder) || holder.type !== "call" || findCallees(holder, program).length === 0),
  );
}

function detachValue(value: SyntaxNode, movesToCpu: boolean, program: Program): Edit[] {
  if (value.type === "binary_operator" || value.type === "parenthesized_expression" || value.type === "unary_operator")
    return value.children
      .filter((operand) => carriesGraph(operand, program))
      .flatMap((operand) => detachValue(operand, false, program));
  const receiver = getCalleeLastName(value) === "cpu" ? value.getField("function")?.getField("object") : undefined;
  const tensor = receiver ?? value;
  return [replaceNode(tensor, `${tensor.text}.detach()${movesToCpu && !receiver ? ".cpu()" : ""}`)];
}
