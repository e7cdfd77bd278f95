import { getPositionalArguments } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { evaluateSize } from "./size-sources.ts";
import { parseLayer } from "../../analysis/layers.ts";
import type { RemedyContext } from "../../model/provider.ts";
import { findBatchSize, findOperation, type FailingLayer } from "./failing-layer.ts";

/** A fault in the arrangement of a layer's input. Resizing the layer would hide it. */
export type LayoutFault =
  | { type: "channels-last" | "no-channel-dimension" | "no-feature-dimension" | "not-flattened" | "other" }
  /** `call` merges samples, or splits them. */
  | { type: "mixed-samples"; call: SyntaxNode };

/** The operations that decide the rank of the tensor that reaches a linear layer. */
const RANK_OPERATION =
  /^(?:[Ff]latten|view|reshape|mean|a?max|sum|squeeze|rearrange|Linear|LSTM|GRU|RNN|Conv[23]d|\w*[Pp]ool[23]d)$/;

/** The operations after which a tensor can have more features than the preceding layer's output size. */
const RESIZING_OPERATION = /^(?:[Ff]latten|view|reshape|rearrange|cat|concat\w*|h?stack|chunk|split|glu|LSTM|GRU|RNN)$/;

/** Returns why the input in `request.layer` has the wrong layout, or undefined if only its size differs. */
export async function findLayoutFault(
  layer: FailingLayer | undefined,
  context: RemedyContext,
): Promise<LayoutFault | undefined> {
  const { type, expected = 0, actual = 0, inputShape = [] } = context.request.layer ?? {};
  const upstream = layer?.upstream ?? [];
  const batchSize = await findBatchSize(context);
  const [rowCount = 0] = inputShape;
  if (type === "convolution") {
    // The input of a block that is constructed several times cannot be traced. An image has at most 4 channels.
    const isInnerBlock = layer !== undefined && layer.source !== layer.inputSize && expected > 4;
    if (isInnerBlock || (await findOperation(upstream, /^Conv/, context))) return undefined;
    if (inputShape.at(-1) === expected) return { type: "channels-last" };
    // PyTorch reads a batch without a channel dimension as one sample whose channels are the batch.
    const isUnbatched = rowCount === 1 && batchSize !== 1 && (actual === batchSize || actual > 4);
    if (isUnbatched) return { type: expected === 1 ? "no-channel-dimension" : "other" };
    return inputShape.length === 4 && actual > 4 && (inputShape[3] ?? 0) <= 4 ? { type: "other" } : undefined;
  }
  const permutation = (await hasFittingProducer(upstream, expected, context))
    ? ({ type: "other" } as const)
    : undefined;
  if (type !== "linear") return permutation;

  const call = await findOperation(upstream, RANK_OPERATION, context);
  if (call && (await mixesSamples(call, rowCount, batchSize, context))) return { type: "mixed-samples", call };
  if (rowCount === batchSize) return permutation;
  if (rowCount === 1 && expected === 1) return { type: "no-feature-dimension" };
  const sampleCount = (rowCount * actual) / expected;
  const isImage = call
    ? (await findOperation([call], /[23]d$/, context)) !== undefined
    : sampleCount === batchSize || [1, 3].includes(expected / actual ** 2);
  if (isImage) return { type: Number.isInteger(sampleCount) ? "not-flattened" : "other" };
  return rowCount === 1 && batchSize !== undefined ? { type: "other" } : permutation;
}

/** Returns whether the preceding layer outputs `size` features, so that the layer was given another of its dimensions. */
async function hasFittingProducer(upstream: SyntaxNode[], size: number, context: RemedyContext): Promise<boolean> {
  const program = await context.getProgram();
  const layers = upstream.map((call) => parseLayer(call, program));
  const index = layers.findIndex((layer) => layer !== undefined);
  if (index === -1 || (await findOperation(upstream.slice(0, index + 1), RESIZING_OPERATION, context))) return false;
  return (await evaluateSize(layers[index]?.outputSize, context)) === size;
}

async function mixesSamples(
  call: SyntaxNode,
  rowCount: number,
  batchSize: number | undefined,
  context: RemedyContext,
): Promise<boolean> {
  const { expected = 0, actual = 0 } = context.request.layer ?? {};
  if (await findOperation([call], /^flatten$/, context)) return rowCount === 1 && actual % expected === 0;
  if (!(await findOperation([call], /^(?:view|reshape)$/, context))) return false;
  const [first, second] = getPositionalArguments(call);
  if (first?.text === "-1") return !second || (batchSize !== undefined && rowCount * actual === batchSize * expected);
  // `view(BATCH_SIZE, -1)` spreads a smaller batch over `BATCH_SIZE` rows.
  const isConstant = second?.text === "-1" && (await evaluateSize(first, context)) === rowCount;
  return isConstant && actual < expected && (rowCount * actual) % expected === 0;
}
