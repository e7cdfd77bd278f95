import { BACKWARD_CALLS } from "../../../frameworks/pytorch.ts";
import { isOnStack } from "../../../resolve/flow/names.ts";
import { findCallers } from "../../../resolve/flow/origins.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { findReachableCalls } from "../../../resolve/flow/queries.ts";
import { findFilesContaining } from "../../../resolve/model/source-files.ts";
import { findOwnNodes } from "../../../resolve/python/definitions.ts";
import { getCalleeLastName } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { Edit } from "../../../text/text.ts";
import { isEvaluationLoop, isEvaluationName, passesOnlyEvaluationLoader } from "../../analysis/evaluation.ts";
import { hasMatchingFrame } from "../../analysis/failing-code.ts";
import { wrapInBlock } from "../../edit/blocks.ts";
import { insertLinesAbove } from "../../edit/splice.ts";
import { ensureImport } from "../../edit/statements.ts";
import type { RemedyContext, RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";
import { isGradientDisabled, reachesLoss } from "../tensor/gradient-flow.ts";
import { carriesGraph, findAccumulations } from "./retained-graphs.ts";

const DETAIL =
  "Autograd saves every layer's activations for a backward pass that evaluation never runs. `model.eval()` does not stop that.";
/** These frames disable gradients themselves, or are not PyTorch's. */
const MANAGED_FRAME =
  /loops\/(?:evaluation|prediction)_loop|transformers\/trainer\w*\.py (?:evaluation_loop|prediction_step)|_contextlib\.py decorate_context|grad_mode\.py|-packages\/(?:keras|tensorflow|jax)\//;
const MODEL_METHOD = /^(?:forward|__call__)$/;
/** These callees train a model, although their backward pass may be in a library. */
const TRAINING_CALL = /(?:opt\w{0,20}|engine)\.step$|(?:trainer|learn\w{0,9}|\))\.(?:fit\w{0,20}|train)$/i;
const TRAINING_CONDITION = /train|optim/i;

export const evaluationNoGrad: RemedyProvider = {
  id: "evaluation-no-grad",
  description: "Runs the failing evaluation function, loop or statement under `torch.no_grad()`",
  preconditions: { omitted: "Gradients are disabled already, or the code computes gradients or feeds a training loss" },
  cost: "None. The results stay the same.",
  async propose(context) {
    if (context.request.phase === "backward" || hasMatchingFrame(context, MANAGED_FRAME)) return undefined;
    if ((await findFilesContaining(/set_grad_enabled|enable_grad/, context.run)).length > 0) return undefined;
    const program = await context.getProgram();
    const active = listActiveNodes(program);
    if (active.some((node) => isGradientDisabled(node))) return undefined;
    // A statement that calls an evaluation function yields to that function, which also covers its other calls.
    const region = active
      .toSorted((a, b) => Number(isSimpleStatement(a)) - Number(isSimpleStatement(b)))
      .find((node) => isEvaluation(node, program, context) && !needsGradients(node, program));
    return region && proposeEdits("Evaluate under torch.no_grad()", DETAIL, disableGradients(region));
  },
};

/** Returns the functions, loops and simple statements that were executing outside the model, outermost first. */
function listActiveNodes(program: Program): SyntaxNode[] {
  const nodes = program.frames.flatMap((frame) => {
    const module = program.modules.find(({ source }) => source.path === frame.file);
    const candidates = module?.findDescendants(
      "function_definition",
      "for_statement",
      "expression_statement",
      "return_statement",
    );
    return candidates?.filter((node) => isOnStack(node, { ...program, frames: [frame] })) ?? [];
  });
  const modelIndex = nodes.findIndex((node) => MODEL_METHOD.test(getFunctionName(node)));
  return [...new Set(nodes.slice(0, modelIndex === -1 ? undefined : modelIndex))];
}

function isEvaluation(node: SyntaxNode, program: Program, context: RemedyContext): boolean {
  if (node.type === "function_definition") {
    const entersEvalMode = node.getField("body")?.children.some(isEvalCall) ?? false;
    return (
      (isEvaluationName(getFunctionName(node)) || entersEvalMode || isInferencePass(node, program)) &&
      runsModel(node, program)
    );
  }
  if (node.type === "for_statement" && isEvaluationLoop(node, context)) return runsModel(node, program);
  if (isSimpleStatement(node) && passesOnlyEvaluationLoader(node.text)) return true;
  const modeChange = node.parent?.children.findLast(
    (other) => other.end <= node.start && /\.(?:eval|train)\(\)/.test(other.text),
  );
  const readsHeldOutData = isSimpleStatement(node) && /(?:\b|_)(?:val|valid|test)(?:\b|_)/i.test(node.text);
  return (readsHeldOutData || (!!modeChange && isEvalCall(modeChange))) && runsModel(node, program);
}

/** Returns whether `definition` loops over data and returns a result that provably reaches no loss, such as an index. */
function isInferencePass(definition: SyntaxNode, program: Program): boolean {
  const callers = findCallers(definition, program);
  return (
    program.isComplete &&
    definition.findDescendants("for_statement", "for_in_clause").length > 0 &&
    findOwnNodes(definition, "return_statement").length > 0 &&
    callers.length > 0 &&
    callers.every((call) => reachesLoss(call, program) === false)
  );
}

function runsModel(node: SyntaxNode, program: Program): boolean {
  return findReachableCalls(node, program).some((call) => carriesGraph(call, program));
}

function needsGradients(region: SyntaxNode, program: Program): boolean {
  const backwardCalls = findReachableCalls(region, program).filter(
    (call) => BACKWARD_CALLS.has(getCalleeLastName(call)) || TRAINING_CALL.test(call.getField("function")?.text ?? ""),
  );
  // A function that serves both splits runs its backward pass only for training.
  const isShared = isSimpleStatement(region) && passesOnlyEvaluationLoader(region.text);
  const isSkipped = (call: SyntaxNode): boolean =>
    isShared && TRAINING_CONDITION.test(call.findAncestor("if_statement")?.getField("condition")?.text ?? "");
  if (!backwardCalls.every(isSkipped)) return true;
  const accumulated = findAccumulations(region, program).map(({ value }) => value);
  const results =
    region.type === "function_definition"
      ? findCallers(region, program)
      : isSimpleStatement(region)
        ? region.findDescendants("call").slice(0, 1)
        : [];
  return [...results, ...accumulated].some((result) => reachesLoss(result, program));
}

function disableGradients(region: SyntaxNode): Edit[] {
  const edits =
    region.type === "function_definition"
      ? [insertLinesAbove(region.source, region.start, ["@torch.no_grad()"])]
      : wrapInBlock([region], "with torch.no_grad():");
  return edits.length > 0 ? [...edits, ...ensureImport(region, "torch")] : [];
}

function getFunctionName(node: SyntaxNode): string {
  return (node.type === "function_definition" && node.getField("name")?.text) || "";
}

function isSimpleStatement({ type }: SyntaxNode): boolean {
  return type === "expression_statement" || type === "return_statement";
}

function isEvalCall(statement: SyntaxNode): boolean {
  return isSimpleStatement(statement) && statement.text.includes(".eval()");
}
