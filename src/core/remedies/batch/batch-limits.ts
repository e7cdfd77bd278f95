import { BATCH_NORM_ARCHITECTURE, BATCH_NORM_LAYER } from "../../frameworks/pytorch.ts";
import type { RemedyRequest } from "../../rules/remedy-request.ts";
import { findPathsContaining, parseFilesContaining } from "../../resolve/model/source-files.ts";
import { findLoaders } from "../../resolve/call-sites.ts";
import { findArgument, getCalleeLastName, getLastName } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { setArgument } from "../edit/arguments.ts";
import { combineChanges, hasFileEdits, type RemedyCandidate, type RemedyContext } from "../model/provider.ts";
import { isEvaluating } from "../analysis/evaluation.ts";
import { hasMatchingFrame } from "../analysis/failing-code.ts";
import { findFailingLoader } from "../analysis/loaders.ts";
import { getIntegerValue, findDefinitions, parseBoolean } from "../analysis/definitions.ts";
import { addUnconfirmed } from "../propose/candidates.ts";

/** What the model and the loss require of the training batch on one device. */
export interface BatchLimits {
  /** The smallest batch size to offer. */
  minimum: number;
  /** Why a batch size of 1 may not train, where that is likely but not shown by the source. */
  singleSampleRisk?: string;
  /** A last batch with one sample raises an error. */
  rejectsSingleSample?: boolean;
}

const MAX_DIVISORS_TRIED = 4096;
const IN_BATCH_NEGATIVES = /contrastive_?loss|info_?nce|nt_?xent|MultipleNegatives|ClipLoss|clip_loss|SupCon/i;

export async function findBatchLimits(context: RemedyContext): Promise<BatchLimits> {
  const { query, project, run } = context;
  const trees = await parseFilesContaining(BATCH_NORM_LAYER, run);
  const dimensions = trees
    .flatMap((tree) => tree.findDescendants("attribute", "identifier"))
    .filter(isLayerConstructor)
    .flatMap((node) => BATCH_NORM_LAYER.exec(getLastName(node))?.[1] ?? []);
  if (dimensions.length > 0 || hasMatchingFrame(context, /nn\/modules\/batchnorm\.py/))
    return { minimum: 2, rejectsSingleSample: dimensions.includes("1") };
  if ((await findPathsContaining(BATCH_NORM_ARCHITECTURE, query, project)).length > 0)
    return {
      minimum: 1,
      singleSampleRisk: "The model probably has BatchNorm layers, which need more than one sample.",
    };
  if ((await findPathsContaining(IN_BATCH_NEGATIVES, query, project)).length > 0)
    return {
      minimum: 1,
      singleSampleRisk: "The loss may take its negatives from the batch, and a batch of 1 has none.",
    };
  return { minimum: 1 };
}

/**
 * Completes `candidate`, which lowers the batch on each device to `deviceBatchSize`. The new size can leave one sample in
 * the last batch of an epoch, so for a model that rejects such a batch the candidate also drops it.
 */
export async function applyBatchLimits(
  candidate: RemedyCandidate,
  deviceBatchSize: number,
  { singleSampleRisk, rejectsSingleSample }: BatchLimits,
  context: RemedyContext,
): Promise<RemedyCandidate> {
  if (!rejectsSingleSample) return addUnconfirmed(candidate, deviceBatchSize === 1 && singleSampleRisk);
  const [dropLast] = await findDefinitions("drop-last", context);
  if (dropLast?.isCertain && parseBoolean(dropLast.value)) return candidate;
  const loader = await findFailingLoader(context);
  const canEdit =
    loader &&
    hasFileEdits(candidate) &&
    !findArgument(loader, "batch_sampler", 4) &&
    (await isTrainingOnly(loader, context));
  const edits = canEdit ? setArgument(loader, "drop_last", "True") : [];
  if (edits.length === 0)
    return addUnconfirmed(
      candidate,
      "The last batch may now have one sample, which `BatchNorm1d` rejects: set `drop_last=True`.",
    );
  const detail = `${candidate.detail} \`drop_last=True\` keeps a last batch of one sample from reaching \`BatchNorm1d\`.`;
  return { ...candidate, ...combineChanges(candidate, { edits }), detail };
}

/**
 * Returns at most half of `size`. If the run `accumulates`, a nearby divisor is preferred, since it preserves the
 * effective batch size.
 */
export function computeSmallerBatch(
  size: number,
  unit: number,
  accumulates: boolean,
  { minimum }: BatchLimits,
  shrink = 2,
): number | undefined {
  const units = size / unit;
  if (units <= minimum) return undefined;
  const upperBound = Math.max(minimum, Math.floor(units / roundUpToPowerOfTwo(shrink)));
  const lowerBound = accumulates ? Math.max(minimum, upperBound / 2, upperBound - MAX_DIVISORS_TRIED) : upperBound;
  for (let divisor = upperBound; divisor >= lowerBound; divisor -= 1) {
    if (units % divisor === 0) return divisor * unit;
  }
  return upperBound * unit;
}

/**
 * Returns the factor by which to divide the batch so that one change is enough. The allocator's statistics only give a
 * lower bound: a failure before the backward pass leaves the remaining activations uncounted. `isLossless` is true where
 * a smaller batch does not change the results, so that a larger margin costs only time.
 */
export function estimateBatchDivisor(request: RemedyRequest, isLossless: boolean): number {
  const { phase, shrink = 1, demandRatio, batchDivisor } = request;
  if (batchDivisor !== undefined) return batchDivisor;
  if (demandRatio === undefined) return shrink;
  const estimate = phase === "backward" ? Math.max(2, 1.5 * demandRatio) : Math.max(4, 2 * demandRatio);
  return isLossless ? 2 * estimate : estimate;
}

/** Returns at least 2. */
export function roundUpToPowerOfTwo(factor: number): number {
  return factor > 2 ? 2 ** Math.ceil(Math.log2(factor)) : 2;
}

/** Returns advice in place of the default, which is to halve the batch, where BatchNorm forbids that. */
export async function adviseOnBatchNorm(context: RemedyContext): Promise<RemedyCandidate[]> {
  const batchSize = getIntegerValue((await findDefinitions("train-batch", context))[0]);
  const { minimum } = await findBatchLimits(context);
  if (minimum === 1 || batchSize !== minimum || (await isEvaluating(context))) return [];
  const detail = `The batch size is ${batchSize}, and the model's BatchNorm layers need more than one sample. Use smaller inputs or mixed precision, or replace BatchNorm with \`GroupNorm\` before lowering the batch size.`;
  return [{ action: "Lower the input size, not the batch size", detail }];
}

/** Returns whether the `DataLoader` call `loader` builds no evaluation loader. */
export async function isTrainingOnly(loader: SyntaxNode, { query, project }: RemedyContext): Promise<boolean> {
  const purpose = (await findLoaders(query, project)).find(({ call }) => call === loader)?.split;
  if (purpose !== "both") return purpose === "train";
  return (
    findArgument(loader, "shuffle", 2)?.type === "true" ||
    !loader.findAncestor("function_definition", "dictionary_comprehension")
  );
}

/** Returns whether `node` is called or stored as a layer class. An import or an `isinstance` check only mentions one. */
function isLayerConstructor(node: SyntaxNode): boolean {
  if (node.fieldName === "function") return true;
  const call = node.findAncestor("call");
  return (
    (node.fieldName === "value" || node.fieldName === "right") && (!call || getCalleeLastName(call) !== "isinstance")
  );
}
