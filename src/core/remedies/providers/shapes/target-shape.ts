import { findOrigins } from "../../../resolve/flow/origins.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { canAlias, findDependencies, getCalleeName } from "../../../resolve/flow/queries.ts";
import { findArgument, getCalleeLastName } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { Edit } from "../../../text/text.ts";
import { findFailingCalls, hasMatchingFrame } from "../../analysis/failing-code.ts";
import { listModules } from "../../analysis/layers.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";
import { findReads } from "../tensor/references.ts";
import { appendSuffix } from "./module-input.ts";

const LOSS = /Loss$|_loss$|cross_entropy/;
const REGRESSION_LOSS = /^(?:(?:MSE|L1|SmoothL1|Huber)Loss|(?:mse|l1|smooth_l1|huber)_loss)$/;
const LIBRARY_FORWARD = /\/(?:transformers|torchvision)\/models\//;
const RESHAPING = /^(?:squeeze|unsqueeze|view|view_as|reshape|flatten)$/;
const DETAIL = "The loss then compares each prediction with its own target.";

export const targetShape: RemedyProvider = {
  id: "target-shape",
  description:
    "Adds or removes the dimension of size 1 by which a loss's target and output differ, as in `[N]` and `[N, 1]`",
  preconditions: { omitted: "The shapes differ in another way, or the targets are one-hot" },
  cost: "Other code that compares the two tensors still broadcasts them.",
  async propose(context) {
    const program = await context.getProgram();
    const isUnlocated = context.request.isBroadcast && context.placement.location?.basis !== "frame";
    const calls = isUnlocated
      ? findRegressionLosses(program)
      : await findFailingCalls(context, (call) => getTarget(call) !== undefined);
    const [loss, other] = calls.length > 1 ? calls.filter((call) => isLoss(call, program)) : calls;
    const target = loss && getTarget(loss);
    // A library's model or trainer may have raised the error, for a loss that it computes itself.
    if (!loss || !target || hasMatchingFrame(context, LIBRARY_FORWARD)) return undefined;
    if (/^(?:fit|train)$/.test(getCalleeLastName(loss))) return undefined;
    const shapes = context.request.lossShapes;
    const isOneHot = (node: SyntaxNode): boolean =>
      node.type === "call" && /^(?:one_hot|eye)$/.test(getCalleeLastName(node));
    if (!shapes && findDependencies(target, program).some(isOneHot)) return undefined;
    const [longer, shorter] = [shapes?.output ?? [], shapes?.target ?? []].sort((a, b) => b.length - a.length);
    const dimension = shapes
      ? (longer ?? []).findLastIndex(
          (size, index) => size === 1 && longer?.toSpliced(index, 1).join() === shorter?.join(),
        )
      : 1;
    if (dimension === -1) return undefined;

    const isOutputLonger = shapes !== undefined && longer === shapes.output;
    const losses = [
      loss,
      ...program.getNodes("call").filter((call) => call !== loss && isSameLoss(call, loss, program)),
    ];
    const suffix = `.${isOutputLonger ? "unsqueeze" : "squeeze"}(${dimension})`;
    const edits = losses.flatMap((call): Edit[] => {
      const output = isOutputLonger ? findComparedOutput(call, program) : undefined;
      return output ? appendSuffix(output, `.squeeze(${dimension})`) : appendSuffix(getTarget(call) ?? call, suffix);
    });
    const action = "Give the loss's target and output the same rank";
    return proposeEdits(
      shapes ? action : "Remove dimension 1 of the class indices",
      DETAIL,
      edits,
      other && "The log does not show which of several losses has these shapes.",
    );
  },
};

function getOutput(loss: SyntaxNode): SyntaxNode | undefined {
  return findArgument(loss, "input", 0);
}

function getTarget(loss: SyntaxNode): SyntaxNode | undefined {
  return findArgument(loss, "target", 1);
}

function isLoss(call: SyntaxNode, program: Program): boolean {
  const names = [call, ...listModules(call.getField("function"), program)].map((one) => getCalleeName(one, program));
  return (
    getTarget(call) !== undefined && names.some((name) => LOSS.test(name) || /^(?:criterion|loss_f\w+)$/.test(name))
  );
}

/** Returns the calls of losses that broadcast their arguments, without those that repeat the first. */
function findRegressionLosses(program: Program): SyntaxNode[] {
  const [first, ...others] = program.getNodes("call").filter((call) => {
    const callees = [call, ...listModules(call.getField("function"), program)];
    return getTarget(call) && callees.some((callee) => REGRESSION_LOSS.test(getCalleeName(callee, program)));
  });
  return first ? [first, ...others.filter((call) => !isSameLoss(call, first, program))] : [];
}

/** Returns whether `call` applies the function of `loss` to tensors that went through the same reshaping. */
function isSameLoss(call: SyntaxNode, loss: SyntaxNode, program: Program): boolean {
  const [callee, lossCallee] = [call.getField("function"), loss.getField("function")];
  const describeArguments = (one: SyntaxNode): string =>
    [getOutput(one), getTarget(one)].map((node) => listReshapes(node, program).join()).join(";");
  return (
    getTarget(call) !== undefined &&
    (callee?.text === lossCallee?.text || canAlias(callee, lossCallee, program)) &&
    describeArguments(call) === describeArguments(loss)
  );
}

function listReshapes(node: SyntaxNode | undefined, program: Program): string[] {
  const chain = findOrigins(node, program, { throughTensorOperations: true }).flatMap((origin) => origin.chain);
  const names = chain.map((one) => {
    if (one.type === "subscript") return one.getFields("subscript").length > 1 ? "index" : "";
    return one.type === "call" ? getCalleeLastName(one) : "";
  });
  return [...new Set(names.filter((name) => name === "index" || RESHAPING.test(name)))].sort();
}

/**
 * Returns the expression that is assigned to the output of `loss`, if a metric compares that variable as it is.
 * Reshaping only the loss's target would leave the metric to broadcast `[N, 1]` against `[N]`.
 */
function findComparedOutput(loss: SyntaxNode, program: Program): SyntaxNode | undefined {
  const output = getOutput(loss);
  const scope = loss.findAncestor("block") ?? loss.root;
  const assignment = scope
    .findDescendants("assignment")
    .findLast((node) => node.end < loss.start && node.getField("left")?.text === output?.text);
  const variable = assignment?.getField("left");
  const reads = variable ? findReads(variable, program).filter((read) => read !== output) : [];
  const isReshaped = /\.(?:squeeze|unsqueeze|view|view_as|reshape|flatten)\(|\[(?::|\.\.\.),/;
  const isCompared = reads.some((read) => read.findAncestor("comparison_operator"));
  return isCompared && !isReshaped.test(scope.source.text.slice(loss.end, scope.end))
    ? assignment?.getField("right")
    : undefined;
}
