import { isOnStack } from "../../../resolve/flow/names.ts";
import { findCallers, findOrigins } from "../../../resolve/flow/origins.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { evaluateNumber, findDependencies } from "../../../resolve/flow/queries.ts";
import { isRead } from "../../../resolve/python/reads.ts";
import { getCalleeLastName } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { getEnclosingStatement } from "../../analysis/failing-code.ts";
import { listUpstreamOperations, parseLayer } from "../../analysis/layers.ts";
import { appendMethodCall } from "../../edit/splice.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";
import { isGradientDisabled } from "../tensor/gradient-flow.ts";
import { findOccurrences, findReads } from "../tensor/references.ts";
import { isAlwaysTensor } from "../tensor/tensor-values.ts";
import { findAccumulations, isModelCall, type Accumulation } from "./retained-graphs.ts";

const DETAIL = "The loop keeps the output of every batch on the GPU, so memory grows with the dataset.";
/** The outputs of a narrower linear layer, such as class scores, are too small to fill a GPU. */
const MIN_OUTPUT_SIZE = 256;
/** Above this ratio, the failed allocation itself is a large part of the demand. */
const MAX_DEMAND_RATIO = 1.25;
const MAX_CONSUMER_COUNT = 100;
const REDUCTION = /^(?:arg\w+|max|min|sum|mean|topk|norm|eq|\w*loss|\w*Loss|cross_entropy)$/;

export const offloadOutputs: RemedyProvider = {
  id: "offload-outputs",
  description: "Calls `.cpu()` on the tensors that the failing loop collects with gradients disabled",
  preconditions: {
    omitted: "The collected values are reduced, or are the scores of few classes",
    unsafe: "They are later combined with another tensor or passed to a model, or one batch needs much of the memory",
  },
  cost: "Each copy waits for the GPU, and all outputs must fit in RAM. The values stay the same.",
  async propose(context) {
    const program = await context.getProgram();
    for (const loop of program.getNodes("for_statement")) {
      const scope = loop.findAncestor("function_definition") ?? loop.root;
      if (!isOnStack(scope, program)) continue;
      const stored = findAccumulations(loop, program).filter((one) => isKeptOnDevice(one, loop, program));
      const reads = stored.flatMap(({ accumulator }) => findLaterReads(accumulator, loop, scope));
      const failsAfterLoop = reads.some((read) => isOnStack(read, program));
      if (!failsAfterLoop && !isOnStack(loop, program)) continue;
      if (!stored.some(({ value }) => isLargeOutput(value, program))) continue;
      return proposeEdits(
        "Move the collected outputs to the CPU",
        DETAIL,
        stored.map(({ value }) => appendMethodCall(value, ".cpu()")),
        mayNeedDevice(reads, program) && "Later code may need the collected tensors on the GPU.",
        !failsAfterLoop &&
          (context.request.demandRatio ?? 1) > MAX_DEMAND_RATIO &&
          "The failed allocation is large, so the batch itself may not fit.",
      );
    }
    return undefined;
  },
};

function isKeptOnDevice({ value, isStored }: Accumulation, loop: SyntaxNode, program: Program): boolean {
  if (!isStored || value.findAncestor("for_statement") !== loop || !isGradientDisabled(value)) return false;
  // A loop inside a model, or over generation steps, feeds its outputs back.
  if (loop.findAncestor("function_definition")?.getField("name")?.text === "forward") return false;
  const holders = findOrigins(value, program).flatMap(({ chain }) => chain);
  return !holders.some(({ text }) => /\.cpu\(\)|["']cpu["']\)$/.test(text)) && isAlwaysTensor(value, program);
}

function isLargeOutput(value: SyntaxNode, program: Program): boolean {
  for (const operation of listUpstreamOperations(value, program)) {
    if (REDUCTION.test(getCalleeLastName(operation))) return false;
    const layer = parseLayer(operation, program);
    if (layer)
      return layer.type !== "linear" || (evaluateNumber(layer.outputSize, program) ?? Infinity) >= MIN_OUTPUT_SIZE;
  }
  return findDependencies(value, program).some((node) => isModelCall(node, program));
}

/** Returns the reads of the collection `accumulator` other than those that fill it in `loop`. */
function findLaterReads(accumulator: SyntaxNode, loop: SyntaxNode, scope: SyntaxNode): SyntaxNode[] {
  return findOccurrences(accumulator).filter(
    (node) =>
      node !== accumulator &&
      isRead(node) &&
      (node.type !== "identifier" || (scope.contains(node) && node.start > loop.start)),
  );
}

/** Returns whether a statement that depends on `reads` runs a model, or has a tensor operand that does not. */
function mayNeedDevice(reads: SyntaxNode[], program: Program): boolean {
  const derived = new Set(reads);
  const statements = new Set<SyntaxNode>();
  for (const node of derived) {
    const statement = getEnclosingStatement(node);
    if (derived.size > MAX_CONSUMER_COUNT || !statement) return true;
    statements.add(statement);
    const owner = statement.type === "return_statement" ? statement.findAncestor("function_definition") : undefined;
    const left = node.findAncestor("assignment")?.getField("left");
    const targets = left?.type.includes("pattern") ? left.children : left ? [left] : [];
    const successors = owner ? findCallers(owner, program) : targets.flatMap((target) => findReads(target, program));
    for (const successor of successors) derived.add(successor);
  }
  const operands = [...statements].flatMap((statement) => statement.findDescendants("identifier", "attribute", "call"));
  return operands.some((node) => {
    if ([...derived].some((other) => other.contains(node))) return false;
    if (node.type === "call") return isModelCall(node, program) || /\bdevice=/.test(node.text);
    const isIndependent = ![...derived].some((other) => node.contains(other));
    return isIndependent && isRead(node) && isAlwaysTensor(node, program);
  });
}
