import { changeDefinition } from "../../resolve/change-definition.ts";
import { findRelatedParameter } from "../../resolve/related-parameters.ts";
import { findMicroBatchCounter } from "../../resolve/micro-batches.ts";
import type { DataSplit } from "../../resolve/model/parameters.ts";
import { hasSameStart, type ValueDefinition } from "../../resolve/model/definition.ts";
import { findArgument } from "../../syntax/python.ts";
import {
  combineChanges,
  hasFileEdits,
  type Change,
  type RemedyCandidate,
  type RemedyContext,
} from "../model/provider.ts";
import {
  applyBatchLimits,
  findBatchLimits,
  computeSmallerBatch,
  estimateBatchDivisor,
  type BatchLimits,
} from "./batch-limits.ts";
import { EVALUATION_COST } from "./computed-batch.ts";
import { findDeepSpeedBatch } from "./deepspeed.ts";
import { hasMatchingFrame } from "../analysis/failing-code.ts";
import {
  findAccelerateDefinition,
  findTrainingArgument,
  isDeepSpeedFileMissing,
} from "../analysis/framework-definitions.ts";
import { getIntegerValue, findExpressionDefinitions } from "../analysis/definitions.ts";
import { addUnconfirmed, listUnconfirmedDefinitions, proposeValue } from "../propose/candidates.ts";
import { isSplitByAccumulation, isSplitByGpus } from "./split-batch.ts";

const DETAIL = "Activations, and the time that each kernel takes, grow in step with the batch.";
const SMALLER_BATCH_COST = "Each step sees fewer samples, so the learning rate and schedule may need adjusting.";
const ACCUMULATION_COST = "Steps take a little longer. BatchNorm and in-batch negatives still see the smaller batch.";

/** The settings that must agree with a training batch. */
interface BatchDependencies {
  /** The first is the one to name. Transformers and DeepSpeed may each have their own. */
  accumulation: ValueDefinition[];
  /** DeepSpeed's micro batch, where the batch itself is set somewhere else. */
  micro?: ValueDefinition;
  total?: ValueDefinition;
}

/** Proposes to lower `batch`, and to raise any gradient accumulation so that the effective batch size is preserved. */
export async function proposeSmallerBatch(
  batch: ValueDefinition,
  use: DataSplit | "other",
  context: RemedyContext,
): Promise<RemedyCandidate[]> {
  const limits = use === "train" ? await findBatchLimits(context) : { minimum: 1 };
  const dependencies: BatchDependencies =
    use === "train" ? await findBatchDependencies(batch, context) : { accumulation: [] };
  const [accumulation] = dependencies.accumulation;
  const from = getIntegerValue(batch);
  const isTotal = !!dependencies.total && hasSameStart(dependencies.total, batch);
  if (from && isTotal && accumulation) return proposeDoubledAccumulation(from, accumulation, limits, context);
  const unit = from && (await getBatchMultiple({ ...batch, isTotal: isTotal || batch.isTotal }, from, context));
  if (unit && accumulation && (await isSplitByAccumulation(batch, context)))
    return proposeMoreMicroBatches(batch, accumulation, unit, limits, context);
  const divisor = estimateBatchDivisor(context.request, !!accumulation || use === "eval");
  const to = from && unit && computeSmallerBatch(from, unit, !!accumulation, limits, divisor);
  if (!from || !unit || !to) return [];
  const [lowered] = await proposeBatchValue(batch, to, use === "eval" ? EVALUATION_COST : SMALLER_BATCH_COST, context);
  if (!lowered) return [];
  const isCopyUnread = use === "train" && (await isDeepSpeedFileMissing(context));
  const batchOnly = addUnconfirmed(
    await applyBatchLimits(lowered, to / unit, limits, context),
    isCopyUnread && "DeepSpeed's JSON file was not found, and its batch sizes must match.",
  );
  // Given a total and no accumulation, DeepSpeed accumulates as much as the total needs.
  if (!accumulation)
    return addDeepSpeedChanges(batchOnly, dependencies, to, isTotal || from % to === 0 ? 1 : to / from, context);

  const steps = getIntegerValue(accumulation) ?? 1;
  const newSteps = Math.round((steps * from) / to);
  const accumulationChange = await changeDefinitions(dependencies.accumulation, newSteps, context);
  // A value from the command line edits no file, and an edit must work without a changed command.
  if (!accumulationChange || !hasSameEditTarget(batchOnly, accumulationChange)) {
    const detail = `${batchOnly.detail} To keep the effective batch, raise \`${accumulation.name}\` to ${newSteps}.`;
    return addDeepSpeedChanges({ ...batchOnly, detail }, dependencies, to, to / from, context);
  }
  const ratio = (to * newSteps) / (from * steps);
  const outcome = `so the effective batch stays ${ratio === 1 ? "" : "about "}the same`;
  const detail = `${batchOnly.detail} \`${accumulation.name}\` goes from ${steps} to ${newSteps}, ${outcome}.`;
  const counter = await findMicroBatchCounter(context.query, context.project);
  const both = addUnconfirmed(
    { ...batchOnly, ...combineChanges(batchOnly, accumulationChange), detail, cost: ACCUMULATION_COST },
    ...listUnconfirmedDefinitions(...dependencies.accumulation),
    counter && `\`${counter}\` counts micro-batches, so scale its step counts by ${newSteps / steps} to train as long.`,
  );
  const candidates = await addDeepSpeedChanges(both, dependencies, to, ratio, context);
  if (dependencies.total || dependencies.micro || batchOnly.edits?.[0]?.file === accumulationChange.edits?.[0]?.file)
    return candidates;
  // A second file may serve other runs too.
  return [
    ...candidates,
    {
      ...batchOnly,
      action: `Lower only ${batchOnly.action.slice("Lower ".length)}`,
      subject: `${batchOnly.subject} alone`,
    },
  ];
}

function proposeBatchValue(
  batch: ValueDefinition,
  to: number,
  cost: string,
  context: RemedyContext,
): Promise<RemedyCandidate[]> {
  const action = `Lower ${batch.name} from ${getIntegerValue(batch)} to ${to}`;
  return proposeValue(batch, to, { action, detail: DETAIL, cost }, context);
}

/** Proposes smaller micro-batches where accumulation splits `batch`, which is then the effective batch size. */
async function proposeMoreMicroBatches(
  batch: ValueDefinition,
  accumulation: ValueDefinition,
  unit: number,
  limits: BatchLimits,
  context: RemedyContext,
): Promise<RemedyCandidate[]> {
  const [size, steps] = [getIntegerValue(batch) ?? 0, getIntegerValue(accumulation) ?? 1];
  const part = computeSmallerBatch(size / steps, unit, true, limits, estimateBatchDivisor(context.request, true));
  if (!part) return [];
  const smaller = await proposeBatchValue(batch, part * steps, SMALLER_BATCH_COST, context);
  const action = `Raise ${accumulation.name} from ${steps} to ${size / part}`;
  const detail = `This project cuts each batch into that many parts, so the effective batch stays the same. ${DETAIL}`;
  const accumulationChange =
    size % part === 0
      ? await proposeValue(accumulation, size / part, { action, detail, cost: ACCUMULATION_COST }, context)
      : [];
  const candidates = [
    ...accumulationChange.filter((candidate) => smaller.every((other) => hasSameEditTarget(other, candidate))),
    ...smaller,
  ];
  return Promise.all(candidates.map((candidate) => applyBatchLimits(candidate, part / unit, limits, context)));
}

async function findBatchDependencies(batch: ValueDefinition, context: RemedyContext): Promise<BatchDependencies> {
  const deepSpeed = await findDeepSpeedBatch(batch, context);
  const passed = batch.consumer && findArgument(batch.consumer, "gradient_accumulation_steps");
  const launched = await findAccelerateDefinition("gradient_accumulation_steps", context);
  // Transformers compares its own value with these copies, even where it is the default.
  const trainer =
    (deepSpeed.accumulation ?? launched) && (await findTrainingArgument("gradient_accumulation_steps", context));
  const found = [
    trainer,
    await findRelatedParameter(batch, "accumulation", context.query, context.project),
    ...(passed ? await findExpressionDefinitions(passed, context) : []),
    deepSpeed.accumulation,
    launched,
  ].filter((other): other is ValueDefinition => !!getIntegerValue(other));
  const sameValued = found.filter((other) => getIntegerValue(other) === getIntegerValue(found[0]));
  const accumulation = sameValued.filter(
    (other, index) => sameValued.findIndex((one) => hasSameStart(one, other)) === index,
  );
  const { micro, total } = deepSpeed;
  if (micro && getIntegerValue(micro) !== getIntegerValue(batch)) return { accumulation };
  return { accumulation, micro: micro && !hasSameStart(micro, batch) ? micro : undefined, total };
}

/** With only a total, DeepSpeed divides it by the accumulation and the GPUs. */
async function proposeDoubledAccumulation(
  total: number,
  accumulation: ValueDefinition,
  limits: BatchLimits,
  context: RemedyContext,
): Promise<RemedyCandidate[]> {
  const from = getIntegerValue(accumulation) ?? 1;
  const micro = total / from / (context.launch.gpuCount ?? 1);
  if (micro % 2 !== 0 || micro / 2 < limits.minimum) return [];
  const action = `Raise ${accumulation.name} from ${from} to ${from * 2}`;
  const detail = `DeepSpeed then halves each GPU's batch, and the effective batch stays the same. ${DETAIL}`;
  const candidates = await proposeValue(accumulation, from * 2, { action, detail, cost: ACCUMULATION_COST }, context);
  return Promise.all(candidates.map((candidate) => applyBatchLimits(candidate, micro / 2, limits, context)));
}

/** `ratio` is how the effective batch changes. */
async function addDeepSpeedChanges(
  candidate: RemedyCandidate,
  { micro, total }: BatchDependencies,
  size: number,
  ratio: number,
  context: RemedyContext,
): Promise<RemedyCandidate[]> {
  const totals = total && ratio !== 1 ? [total] : [];
  const changed = [...(micro ? [micro] : []), ...totals];
  if (changed.length === 0) return [candidate];
  const newTotal = Math.round((getIntegerValue(total) ?? 0) * ratio);
  const changes = [
    await changeDefinitions(micro ? [micro] : [], size, context),
    await changeDefinitions(totals, newTotal, context),
  ];
  const names = changed.map(({ name }) => `\`${name}\``).join(" and ");
  const detail = `${candidate.detail} DeepSpeed needs ${names} to match.`;
  if (changes.includes(undefined)) return [addUnconfirmed({ ...candidate, detail }, `${names} could not be edited.`)];
  const combined = {
    ...candidate,
    ...combineChanges(candidate, ...changes),
    detail: `${detail} The edit includes that.`,
  };
  return [addUnconfirmed(combined, ...listUnconfirmedDefinitions(...changed))];
}

async function changeDefinitions(
  definitions: ValueDefinition[],
  value: number,
  { project }: RemedyContext,
): Promise<Change | undefined> {
  const changes = await Promise.all(definitions.map((definition) => changeDefinition(definition, value, project)));
  return changes.includes(undefined) ? undefined : combineChanges(...changes);
}

/** A batch that is divided among the GPUs must stay a multiple of their number. */
async function getBatchMultiple(batch: ValueDefinition, size: number, context: RemedyContext): Promise<number> {
  const gpuCount = context.launch.gpuCount ?? 1;
  if (gpuCount === 1 || size % gpuCount !== 0) return 1;
  const divided = batch.isTotal ?? hasMatchingFrame(context, /nn\/parallel\/data_parallel\.py/);
  return divided || (await isSplitByGpus(batch, context)) ? gpuCount : 1;
}

function hasSameEditTarget(candidate: Change, change: Change): boolean {
  // A flag's copy in a DeepSpeed or Accelerate file has to change together with the flag.
  return candidate.words?.length
    ? hasFileEdits(candidate) || !hasFileEdits(change) || !!change.words?.length
    : !change.words?.length;
}
