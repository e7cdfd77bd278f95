import { ATTENTION, proposeDimension } from "../../batch/input-sizes.ts";
import { hasSameStart, type ValueDefinition } from "../../../resolve/model/definition.ts";
import { hasFileEdits, type RemedyProvider, type RemedyCandidate, type RemedyContext } from "../../model/provider.ts";
import { proposeSmallerBatch } from "../../batch/smaller-batch.ts";
import { adviseOnBatchNorm } from "../../batch/batch-limits.ts";
import { proposeComputedBatch } from "../../batch/computed-batch.ts";
import { isEvaluating } from "../../analysis/evaluation.ts";
import { hasMatchingFrame } from "../../analysis/failing-code.ts";
import { findLoopBatch, violatesDivisibility } from "../../batch/loop-batch.ts";
import { adviseOnSampling } from "../../batch/sampling.ts";
import { getIntegerValue, findDefinitions, findUnknownReason } from "../../analysis/definitions.ts";
import { addUnconfirmedToAll, proposeForEach } from "../../propose/candidates.ts";
import { proposeFewerGenerations, proposeVllmUtilization } from "../../batch/generation.ts";
import { proposeTokenBudget } from "../../batch/token-budget.ts";

const DETECTOR = /proposal|quer(?:y|ies)|rcnn|detr/i;
/** Detectors are published with 100 to 900 proposals or queries. */
const UNUSUAL_PROPOSALS = 1000;
/** The threshold for a failure in the detector's own attention. */
const MANY_PROPOSALS = 300;
const UNBLAMED_PROPOSALS = "The traceback does not show that the proposals exhausted the memory.";

export const lowerSize: RemedyProvider = {
  id: "lower-size",
  description:
    "Lowers the batch size, proposals or queries, sequence length, image size, `num_generations` or vLLM's reservation. [See below](#which-size)",
  preconditions: {
    unsafe: "It changes the sequence length or the image size, or the model may reject the new batch size",
  },
  cost: "A smaller batch or input changes what the model learns from each step.",
  getAdvice(context) {
    if (isBatchIndependent(context)) {
      const detail = `Weights and optimizer state do not depend on the batch, so a smaller batch will not help here. Train fewer parameters, load them in a smaller type, or shard them across GPUs.`;
      return { title: "Make the model or its optimizer state smaller", detail };
    }
    const batch = context.request.phase === "evaluation" ? "evaluation batch" : "batch";
    const detail = `Halve the ${batch} size. If it is 1 already, lower the sequence length or the image size.`;
    return { title: `Lower the ${batch} size or the input size`, detail, parameter: "train-batch" };
  },
  async propose(context) {
    if (context.request.vllmReservation) return proposeVllmUtilization(context);
    if (isBatchIndependent(context)) return [];
    const sampling = await adviseOnSampling(context);
    if (sampling.length > 0) return sampling;
    const { offers: batch, suffices } = await proposeBatchSize(context);
    // The run used a batch size that is not in the workspace, so no smaller input is a better guess.
    if (batch.length === 0 && (await findUnknownReason("train-batch", context)) === "contradicts-run") return [];
    const [proposals, length, image, pixels] = await Promise.all([
      proposeDimension("proposals", context),
      proposeDimension("sequence-length", context),
      proposeDimension("image-size", context),
      proposeDimension("max-pixels", context),
    ]);
    const isInAttention = hasMatchingFrame(context, ATTENTION);
    const [queries] = await findDefinitions("proposals", context);
    const count = getIntegerValue(queries) ?? 0;
    const isInDetector = hasMatchingFrame(context, DETECTOR);
    // A sequence that is cut short can lose image tokens, which a vision-language model refuses.
    const inputs = isInAttention ? [pixels, length, image] : [pixels, image, length];
    const generations = await proposeFewerGenerations(context);
    const others = suffices ? [batch, generations, ...inputs] : [generations, ...inputs, batch];
    const hasExcessiveProposals =
      isInAttention && isInDetector
        ? count >= MANY_PROPOSALS
        : count >= UNUSUAL_PROPOSALS && (isInAttention || isInDetector);
    // A default in the code may be that of a model which this run does not build.
    const last = isInDetector || queries?.syntax !== "python" || queries.name.startsWith("-") ? proposals : [];
    const [first = [], ...rest] = (
      hasExcessiveProposals ? [proposals, ...others] : [...others, addUnconfirmedToAll(last, UNBLAMED_PROPOSALS)]
    ).filter((group) => group.length > 0);
    // Only a few candidates are shown, so each other size has its best one before any has a second.
    const candidates = [
      ...first,
      ...rest.flatMap((group) => group.slice(0, 1)),
      ...rest.flatMap((group) => group.slice(1)),
    ];
    if (candidates.length === 0) return adviseOnBatchNorm(context);
    // Where the command line chooses the size that matters, no file is touched.
    return hasFileEdits(candidates[0]) ? candidates : candidates.filter((candidate) => !hasFileEdits(candidate));
  },
};

function isBatchIndependent({ request }: RemedyContext): boolean {
  return request.phase === "optimizer" || request.phase === "loading";
}

async function proposeBatchSize(context: RemedyContext): Promise<{ offers: RemedyCandidate[]; suffices: boolean }> {
  const budget = await proposeTokenBudget(context);
  if (budget) return { offers: budget, suffices: true };
  const isEvaluation = await isEvaluating(context);
  const training = await findDefinitions("train-batch", context);
  const computed = isEvaluation ? await proposeComputedBatch(training[0], context) : [];
  if (computed.length > 0) return { offers: computed, suffices: true };
  const evaluationBatches = isEvaluation ? await findDefinitions("eval-batch", context) : [];
  const loopBatches = evaluationBatches.length > 0 ? [] : await findLoopBatch(training[0], context);
  const batches = [evaluationBatches, loopBatches].find((group) => group.length > 0) ?? training;
  const isTrainingBatch = (batch: ValueDefinition): boolean => training.some((other) => hasSameStart(other, batch));
  if (
    loopBatches[0] &&
    training[0] &&
    !isTrainingBatch(loopBatches[0]) &&
    (await violatesDivisibility(loopBatches[0], training[0], context))
  )
    return { offers: [], suffices: false };
  const other = isEvaluation ? "eval" : "other";
  const candidates = await proposeForEach(batches, (batch) =>
    proposeSmallerBatch(batch, isTrainingBatch(batch) ? "train" : other, context),
  );
  return { offers: candidates, suffices: (getIntegerValue(batches[0]) ?? 0) >= (context.request.shrink ?? 1) };
}
