import { isOnStack } from "../../../resolve/flow/names.ts";
import { findCallees } from "../../../resolve/flow/origins.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { canAlias, findOriginNodes, findReachableCalls } from "../../../resolve/flow/queries.ts";
import { getArguments } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { isEvaluating } from "../../analysis/evaluation.ts";
import { getEnclosingStatement, hasMatchingFrame } from "../../analysis/failing-code.ts";
import { findLayers } from "../../autograd/layers.ts";
import {
  hasFrozenPart,
  isModeCall,
  listLoops,
  restoreTrainingMode,
  runsBackward,
} from "../../autograd/training-steps.ts";
import { insertLinesAbove, startsLine } from "../../edit/splice.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";
import { isGradientDisabled, reachesLoss } from "../tensor/gradient-flow.ts";

const TRAINER_STEP = / (?:training_step|_inner_training_loop) /;

export const evalMode: RemedyProvider = {
  id: "eval-mode",
  description: "Calls `model.eval()` before evaluation, and `model.train()` before training resumes",
  preconditions: {
    omitted: "The failing call is part of a training step",
    unsafe: "Nothing shows that the call evaluates, or a part of the model has its own mode",
  },
  cost: "Evaluation results change: BatchNorm uses its running statistics, and dropout is disabled.",
  async propose(context) {
    const program = await context.getProgram();
    const stack = listStackCalls(program);
    const modelIndex = stack.findLastIndex((call) => isModelCall(call, program));
    const model = stack[modelIndex]?.getField("function");
    const path = stack.slice(modelIndex);
    if (!model || hasMatchingFrame(context, TRAINER_STEP)) return undefined;

    // The outermost call that runs no backward pass belongs to evaluation alone, whereas a helper may serve training too.
    const trainingIndex = path.findIndex((call) => runsBackward(call, program));
    const evaluationPath = path.slice(0, trainingIndex === -1 ? undefined : trainingIndex);
    const hasOwnLoop = evaluationPath.some((call) => listLoops(call).some((loop) => !runsBackward(loop, program)));
    if (evaluationPath.some((call) => feedsTrainingStep(call, hasOwnLoop, program))) return undefined;
    const isMarked = (call: SyntaxNode): boolean =>
      isGradientDisabled(call) || listLoops(call).some((loop) => !runsBackward(loop, program));
    const call = evaluationPath.find(isMarked) ?? evaluationPath.at(-1);
    if (call && !isGradientDisabled(call) && reachesLoss(call, program)) return undefined;
    const reference = call && findModelReference(call, model, program);
    const anchor = call && findEvaluationStatement(call, program);
    if (!reference || !anchor || !startsLine(anchor)) return undefined;
    const earlierCalls = (anchor.parent?.children ?? []).filter(
      ({ end, type }) => end <= anchor.start && type === "expression_statement",
    );
    if (
      earlierCalls
        .flatMap((node) => findReachableCalls(node, program))
        .some((node) => isModeCall(node, "eval", model, program))
    )
      return undefined;

    const restored = restoreTrainingMode(model, anchor, program);
    const isConfirmed =
      evaluationPath.some(isGradientDisabled) ||
      path.some((step) => reachesLoss(step, program) === false) ||
      (await isEvaluating(context));
    return proposeEdits(
      `Call ${reference.text}.eval() before evaluation`,
      "In evaluation mode, BatchNorm accepts a single sample and stops updating its statistics from evaluation data.",
      restored && [insertLinesAbove(anchor.source, anchor.start, [`${reference.text}.eval()`]), ...restored],
      !isConfirmed && "The source does not show that this call evaluates the model.",
      !!restored?.length &&
        hasFrozenPart(model, program) &&
        "`train()` also resets the layers that the code keeps in evaluation mode.",
    );
  },
};

/** Returns the calls on the traceback that run the project's code or a layer, innermost first. */
function listStackCalls(program: Program): SyntaxNode[] {
  return program.frames.toReversed().flatMap((frame) => {
    const calls = program.getNodes("call").filter((call) => isOnStack(call, { ...program, frames: [frame] }));
    const leadsToFrame = (call: SyntaxNode): boolean =>
      findCallees(call, program).some((callee) => isOnStack(callee, program));
    return calls.find((call) => isModelCall(call, program)) ?? calls.find(leadsToFrame) ?? [];
  });
}

function isModelCall(call: SyntaxNode, program: Program): boolean {
  const callee = call.getField("function");
  if (findLayers(callee, program).length > 0) return true;
  if (findCallees(call, program).some((method) => method.getField("name")?.text === "forward"))
    return !callee?.text.endsWith(".forward");
  // A library's model, such as `resnet18()`, is the result of a call, and its parameters are optimized or loaded.
  const isInstance = findOriginNodes(callee, program).some(({ type }) => type === "call");
  const isModuleMethod = (node: SyntaxNode): boolean =>
    /\.(?:parameters|load_state_dict)$/.test(node.text) && canAlias(node.getField("object"), callee, program);
  return isInstance && program.getNodes("attribute").some(isModuleMethod);
}

/** Returns whether a backward pass follows `call` on the same batch. */
function feedsTrainingStep(call: SyntaxNode, hasOwnLoop: boolean, program: Program): boolean {
  const scope = call.findAncestor("function_definition");
  const [loop] = listLoops(call);
  const backwardCalls = (loop ?? scope ?? call.root)
    .findDescendants("call")
    .filter(
      (node) =>
        node.findAncestor("function_definition") === scope &&
        listLoops(node)[0] === loop &&
        runsBackward(node, program),
    );
  return !hasOwnLoop && backwardCalls.some((node) => node.end >= call.end);
}

function findModelReference(call: SyntaxNode, model: SyntaxNode, program: Program): SyntaxNode | undefined {
  const operands = [call.getField("function"), ...getArguments(call).map((node) => node.getField("value") ?? node)];
  const passed = operands.find((node) => node === model || canAlias(node, model, program));
  const isSameObject = model.text.startsWith("self.") && call.findAncestor("class_definition")?.contains(model);
  return passed ?? (isSameObject ? model : undefined);
}

/** Returns the outermost statement around `call`, in its function, that only evaluates. */
function findEvaluationStatement(call: SyntaxNode, program: Program): SyntaxNode | undefined {
  const scope = call.findAncestor("function_definition");
  const regions = call
    .getAncestors()
    .filter(
      (node) => /^(?:for|while|with)_statement$/.test(node.type) && node.findAncestor("function_definition") === scope,
    );
  const definesModel = (region: SyntaxNode): boolean =>
    findOriginNodes(call.getField("function"), program).some((origin) => region.contains(origin)) ||
    region
      .getField("left")
      ?.findDescendants("identifier")
      .some(({ text }) => text === call.getField("function")?.text) === true;
  return (
    regions.findLast((region) => !runsBackward(region, program) && !definesModel(region)) ?? getEnclosingStatement(call)
  );
}
