import type { ProbeRecord } from "../../log/observations/probe-record.ts";
import type { Phase } from "../remedy-request.ts";

export interface MemoryBudget {
  /** Parameters, gradients and optimizer state, including those that were not yet allocated. */
  modelBytes: number;
  /** `modelBytes`, and the tensors that were allocated outside the forward and backward passes. */
  fixedBytes: number;
  /** The activations that the batch had allocated or requested when it failed. */
  batchBytes: number;
  /** The factor by which the batch must shrink. Undefined if `fixedBytes` leaves no memory for it. */
  batchDivisor?: number;
}

/** The remainder is left for fragmentation and for cuDNN's workspace. */
const USABLE_FRACTION = 0.9;
/** The backward pass allocates temporary gradients in addition to all activations. */
const BACKWARD_FACTOR = 1.25;
/** An interrupted forward pass has allocated an unknown part of its activations. It is assumed to be a quarter. */
const FORWARD_FACTOR = 4;
const TWO_MOMENT_OPTIMIZER = /^(?:Adam|AdamW|Adamax|NAdam|RAdam|FusedAdam)$/;

/** Splits the memory of `record` into the part that depends on the batch size and the part that does not. */
export function computeMemoryBudget(record: ProbeRecord<"memory">, phase: Phase | undefined): MemoryBudget {
  const { categories, step, trainableBytes, optimizers, capacityBytes, requestedBytes, peakBytes } = record;
  const { parameters, gradients, optimizer, activations, other } = categories;
  // The first step creates the optimizer's state, and `zero_grad` frees the gradients until the next backward pass.
  const hasMoments = optimizers.length > 0 && optimizers.every((name) => TWO_MOMENT_OPTIMIZER.test(name));
  const stateBytes = Math.max(optimizer, step === 0 && hasMoments ? 2 * trainableBytes : 0);
  const modelBytes = parameters + (phase === "evaluation" ? gradients : trainableBytes) + stateBytes;
  const fixedBytes = modelBytes + other;
  const batchBytes = activations + requestedBytes;

  // A completed step limits the size of a whole forward pass.
  const completedBytes = step > 0 && phase !== "evaluation" ? peakBytes - parameters - other : Infinity;
  const forwardBytes = phase === "backward" ? 0 : Math.min(FORWARD_FACTOR * batchBytes, completedBytes);
  const demandBytes = Math.max(BACKWARD_FACTOR * batchBytes, forwardBytes);
  const availableBytes = USABLE_FRACTION * capacityBytes - fixedBytes;
  const batchDivisor = availableBytes > 0 ? Math.max(2, demandBytes / availableBytes) : undefined;
  return { modelBytes, fixedBytes, batchBytes, batchDivisor };
}

/** Growth below this fraction of the capacity does not explain the failure. */
const MIN_GROWTH_FRACTION = 0.1;

/** Returns the growth per step of the memory that is retained between steps, if it is large and sustained. */
export function computeGrowthPerStep({ samples, capacityBytes }: ProbeRecord<"memory">): number | undefined {
  const [first, middle, last] = [samples[0], samples[Math.floor((samples.length - 1) / 2)], samples.at(-1)];
  if (!first || !middle || !last || last.step <= first.step) return undefined;
  const growthBytes = last.bytes - first.bytes;
  // A single increase is a cache or a second optimizer, and a decrease shows inputs of varying size.
  const growsInBothHalves = Math.min(middle.bytes - first.bytes, last.bytes - middle.bytes) >= growthBytes / 5;
  const hasDecrease = samples.some(({ bytes }, index) => (samples[index - 1]?.bytes ?? 0) - bytes > growthBytes / 4);
  const isLeak = growthBytes > MIN_GROWTH_FRACTION * capacityBytes && growsInBothHalves && !hasDecrease;
  return isLeak ? growthBytes / (last.step - first.step) : undefined;
}
