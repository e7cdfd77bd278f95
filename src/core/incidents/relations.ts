import { isCustomRule } from "../rules/custom-rule.ts";
import { Specificity } from "../rules/traits.ts";
import {
  hasFrames,
  hasRecovered,
  isCommandFailure,
  getScriptPath,
  type ClassifiedFailure,
} from "./classified-failure.ts";
import { computeLineFingerprint } from "./fingerprint.ts";
import { areInSameEpisode, getLineDistance } from "./occurrence.ts";

/** The maximum distances between a weak cause and its effect. */
const NEARBY_LINE_COUNT = 100;
const ADJACENT_LINE_COUNT = 10;

/** Returns true if `left` and `right` are two reports of one failure. */
export function areDuplicates(left: ClassifiedFailure, right: ClassifiedFailure): boolean {
  if (left.kind !== right.kind) return false;
  if (getMessageFingerprint(left) === getMessageFingerprint(right)) return true;
  if (left.isGeneric) return isSameRaise(left, right);
  if (!areInSameEpisode(left, right)) return !left.hasTraceback && !right.hasTraceback;
  // One process that raises two different messages, as under pytest, has two faults.
  const areBothRaised = left.hasTraceback && right.hasTraceback && left.specificity === Specificity.Definite;
  return !areBothRaised || left.processKey !== right.processKey || !left.isPerCallSite || isSameRaise(left, right);
}

/** Returns true if `left` is a better representative than its duplicate `right`. */
export function isPreferredDuplicate(left: ClassifiedFailure, right: ClassifiedFailure): boolean {
  const getSortKeys = (failure: ClassifiedFailure): number[] => [
    Number(!hasRecovered(failure)),
    Number(failure.confidence !== "low"),
    failure.specificity,
    Number(hasFrames(failure)),
    -failure.firstLine,
  ];
  const rightKeys = getSortKeys(right);
  const differences = getSortKeys(left).map((key, index) => key - (rightKeys[index] ?? 0));
  return (differences.find((difference) => difference !== 0) ?? 0) > 0;
}

/** Returns true if `cause` explains `effect`. */
export function isCauseOf(cause: ClassifiedFailure, effect: ClassifiedFailure): boolean {
  if (hasRecovered(cause) || isCustomRule(effect.rule)) return false;
  if (isAnnouncementOf(effect, cause) || isAnnouncementOf(cause, effect)) return cause.hasTraceback;
  if (cause.kind === effect.kind && effect.specificity >= Specificity.Symptom) return false;
  const isBefore = cause.firstLine <= effect.firstLine;
  const isSameEpisode = areInSameEpisode(cause, effect);
  const isNearby = getLineDistance(cause, effect) <= NEARBY_LINE_COUNT;
  if (cause.confidence === "low") return isBefore && isSameEpisode && isNearby && isLowConfidenceCause(cause, effect);
  if (
    cause.confidence === "medium" &&
    cause.specificity === Specificity.Definite &&
    effect.specificity >= Specificity.Symptom
  ) {
    return isSameEpisode && isNearby && cause.isEnvironment && effect.specificity === Specificity.Opaque;
  }
  if (isNearby && (isDuplicateStatus(effect, cause) || isDuplicateStatus(cause, effect))) return !isBefore;
  // The subkind wins, as a kernel's assertion does over a bare device-side assert.
  if (cause.kind.startsWith(`${effect.kind}.`)) return true;
  if (effect.kind.startsWith(`${cause.kind}.`)) return false;
  if (cause.reading.sticky && isBefore) return followsStickyError(cause, effect, isSameEpisode);
  if (effect.confidence === "low" && isBefore) return isSameEpisode;
  if (isSameEpisode && (followsTimeout(effect, cause) || followsTimeout(cause, effect))) return isBefore;
  if (effect.specificity >= Specificity.Opaque) return isSameEpisode && explainsError(cause, effect, isBefore);
  // An exception that was caught long before does not explain how the run ended.
  const isPlausible = cause.isFatal || isNearby || cause.specificity < Specificity.Opaque || !cause.hasTraceback;
  const isRelated = isSameEpisode
    ? isPlausible
    : isBefore && (cause.isFatal || isNearby) && isAfterBufferedOutput(cause, effect);
  return isRelated && explainsTermination(cause, effect, isBefore);
}

/** After a sticky error, every GPU call of that process fails. */
function followsStickyError(sticky: ClassifiedFailure, effect: ClassifiedFailure, isSameEpisode: boolean): boolean {
  if (!isCommandFailure(sticky)) return isSameEpisode || effect.usesGpu || effect.specificity < Specificity.Termination;
  return isSameEpisode
    ? effect.specificity < Specificity.Definite || !isCommandFailure(effect)
    : isAfterBufferedOutput(sticky, effect);
}

/** A failed rank's buffered output can appear between its failure and the errors of its peers and launcher. */
function isAfterBufferedOutput(cause: ClassifiedFailure, effect: ClassifiedFailure): boolean {
  if (effect.specificity < Specificity.Symptom) return true;
  if (effect.specificity > Specificity.Symptom || !effect.isDistributed) return false;
  return cause.ranks.size > 0 || (effect.ranks.size === 0 && getScriptPath(cause) === getScriptPath(effect));
}

/** A logger's `Training failed` adds nothing to the adjacent traceback. */
function isAnnouncementOf(message: ClassifiedFailure, raised: ClassifiedFailure): boolean {
  const isPlainMessage = message.isUnclassified && !message.hasTraceback && !message.failure?.hasNoStack;
  return (
    isPlainMessage &&
    raised.hasTraceback &&
    raised.confidence === "high" &&
    raised.specificity >= Specificity.Symptom &&
    getLineDistance(message, raised) <= ADJACENT_LINE_COUNT
  );
}

/** Old PyTorch prints a failed call's status just before it raises it. */
function isDuplicateStatus({ line, firstLine }: ClassifiedFailure, raised: ClassifiedFailure): boolean {
  const status = /THCudaCheck FAIL .{0,400} : (.{1,200})/.exec(line?.text ?? "")?.[1];
  return (
    status !== undefined && raised.hasTraceback && firstLine < raised.firstLine && raised.evidence.text.includes(status)
  );
}

/** Aborting a collective breaks the communicator. */
function followsTimeout({ isCommunicatorError, firstLine }: ClassifiedFailure, timeout: ClassifiedFailure): boolean {
  return isCommunicatorError && timeout.isHang && timeout.firstLine < firstLine;
}

function isLowConfidenceCause(cause: ClassifiedFailure, effect: ClassifiedFailure): boolean {
  if (cause.hasTraceback || cause.specificity < Specificity.Opaque) return false;
  if (effect.specificity < Specificity.Symptom) return getLineDistance(cause, effect) <= ADJACENT_LINE_COUNT;
  if (effect.specificity === Specificity.Ambiguous)
    return cause.specificity === Specificity.Definite && !cause.isEnvironment && !effect.reading.sticky;
  return effect.specificity === Specificity.Opaque && cause.specificity > Specificity.Opaque;
}

/** `effect` is an error in its own right. */
function explainsError(cause: ClassifiedFailure, effect: ClassifiedFailure, isBefore: boolean): boolean {
  if (cause.specificity <= Specificity.Termination) {
    // Processes that are being terminated raise errors in their cleanup.
    const isTerminated = cause.specificity === Specificity.Termination || cause.isExternalStop;
    const isIncidental = effect.isUnclassified || effect.specificity === Specificity.Opaque;
    return isTerminated && ((isBefore && isIncidental) || (cause.isMemoryExhaustion && effect.isCommunicatorError));
  }
  if (effect.specificity === Specificity.Definite) return false;
  if (cause.reading.sticky) return !effect.reading.sticky;
  if (effect.reading.sticky || cause.specificity < effect.specificity) return false;
  const isNative = !cause.hasTraceback && !cause.isGeneric;
  if (cause.specificity === effect.specificity)
    return isBefore && effect.specificity === Specificity.Ambiguous && cause.chain.length >= effect.chain.length;
  return isNative || (isBefore && (effect.isCommunicatorError || cause.usesGpu));
}

/** `effect` only says that a process or the job ended. */
function explainsTermination(cause: ClassifiedFailure, effect: ClassifiedFailure, isBefore: boolean): boolean {
  if (causesTermination(cause, effect) || causesTermination(effect, cause)) return isBefore;
  if (effect.specificity < Specificity.Symptom) return cause.specificity > effect.specificity;
  if (cause.specificity >= Specificity.Opaque) return isBefore || effect.specificity === Specificity.Symptom;
  return cause.specificity > effect.specificity || (cause.specificity === effect.specificity && isBefore);
}

/** When a rank fails or hangs, the launcher or the scheduler ends the rest, and that signal explains nothing. */
function causesTermination(failure: ClassifiedFailure, termination: ClassifiedFailure): boolean {
  if (failure.firstLine >= termination.firstLine) return false;
  // The scheduler gives its reason before it kills, so a worker that was killed earlier left the job hanging.
  if (termination.isExternalStop && failure.isMemoryExhaustion && failure.isFatal) return true;
  if (failure.specificity > Specificity.Symptom) return false;
  if (termination.specificity !== Specificity.Signal) return failure.isHang && termination.isExternalStop;
  // Lightning kills its other ranks and then itself.
  return termination.isExternalStop || failure.isHang || failure.evidence.text.includes("Forcefully terminating");
}

function getMessageFingerprint({ evidence }: ClassifiedFailure): string {
  return computeLineFingerprint(evidence.text.slice(0, 400).split("\n", 1)[0] ?? "");
}

function isSameRaise(left: ClassifiedFailure, right: ClassifiedFailure): boolean {
  const [first, second] = [left, right].map(({ evidence }) => evidence.failure);
  if (!first || !second) return false;
  const [leftFrame, rightFrame] = [first.frames.at(-1), second.frames.at(-1)];
  // A logger's message often accompanies the traceback of the same exception.
  if (!leftFrame || !rightFrame)
    return first.message !== "" && first.message.split("\n", 1)[0] === second.message.split("\n", 1)[0];
  return (
    first.type === second.type &&
    leftFrame.path === rightFrame.path &&
    leftFrame.line === rightFrame.line &&
    first.frames.length === second.frames.length
  );
}
