import type { ObservedIndexRange } from "../../../rules/remedy-request.ts";
import type { ValueRange } from "./value-range.ts";

/** With fewer classes, -1 can be a class of its own, as in labels of -1, 0 and 1. */
const MIN_CLASS_COUNT_BESIDE_SENTINEL = 3;

/** Returns `traced` if the source shows every value that the probe saw, and else the `observed` range. */
export function applyObservedRange(traced: ValueRange, observed: ObservedIndexRange): ValueRange {
  const { minimum, maximum, isComplete } = observed;
  const isTraced = (value: number): boolean =>
    traced.some((interval) => interval && interval.minimum <= value && value <= interval.maximum);
  if (!traced.includes(undefined) && isTraced(minimum) && isTraced(maximum)) return traced;
  const fills = traced.filter((interval) => interval?.fill && [minimum, maximum].includes(interval.minimum));
  return [...fills, ...separateOutlier(observed), ...(isComplete ? [] : [undefined])];
}

/** A single value out of range gets an interval of its own, since it may mark unlabeled positions. */
function separateOutlier({ minimum, maximum, limit, invalidCount }: ObservedIndexRange): ValueRange {
  if (invalidCount > 1 || minimum === maximum) return [{ minimum, maximum }];
  return minimum < 0
    ? [
        { minimum, maximum: minimum },
        { minimum: 0, maximum },
      ]
    : [
        { minimum, maximum: limit - 1 },
        { minimum: maximum, maximum },
      ];
}

/** Returns whether every output has a label of its own, and the one further value is negative or far beyond them. */
export function isObservedSentinel(observed: ObservedIndexRange | undefined): boolean {
  if (observed?.invalidCount !== 1 || observed.distinctCount !== observed.limit + 1) return false;
  return observed.minimum < 0 ? observed.limit >= MIN_CLASS_COUNT_BESIDE_SENTINEL : observed.maximum > observed.limit;
}

/** Returns whether fewer than half of the values from 0 to the largest label occur. */
export function hasSparseLabels(observed: ObservedIndexRange | undefined): boolean {
  return observed?.isComplete === true && 2 * observed.distinctCount <= observed.maximum;
}
