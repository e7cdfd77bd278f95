import { Specificity } from "../rules/traits.ts";
import { isInInstaller } from "./error-confidence.ts";
import { hasFrames, hasRecovered, isCommandFailure, isRetried, type ClassifiedFailure } from "./classified-failure.ts";
import type { CausalGroup } from "./groups.ts";
import type { Incident } from "./incident.ts";
import { areInSameEpisode, getLineDistance, type FailureOccurrence } from "./occurrence.ts";
import { CTRL_C } from "./progress-markers.ts";
import { getPrecedingText } from "./context-lines.ts";

/** The known state of a run's end. */
export interface RunEnd {
  hasEnded: boolean;
  exitCode?: number;
}

/** The maximum number of lines after a low- or medium-confidence failure that ended the run. */
const MAX_TRAILING_LINE_COUNT = 25;
const MAX_TRAILING_EXCEPTION_LINE_COUNT = 3;
const MAX_INTERRUPT_DISTANCE = 300;

/** Returns undefined if `group` is not a failure of the run. */
export function getSeverity(
  group: CausalGroup,
  runEnd: RunEnd,
  interrupts: readonly FailureOccurrence[],
): Incident["severity"] | undefined {
  const { root, members } = group;
  if (!runEnd.hasEnded && members.every(({ quotation }) => quotation === "likely")) return "warning";
  if (root.reading.sticky) return "error";
  if (followsInterrupt(root, interrupts, runEnd)) return undefined;
  if (root.isCancellation) return "warning";
  // A search that exits with an error directly after a failed probe did not handle it.
  const isUnhandled = (member: ClassifiedFailure): boolean =>
    Boolean(runEnd.exitCode) && member.trackedToLine <= member.lastLine;
  if (members.some((member) => (!hasRecovered(member) || isUnhandled(member)) && isError(member, runEnd)))
    return "error";
  return isWarning(group) ? "warning" : undefined;
}

function isError(classified: ClassifiedFailure, { hasEnded, exitCode }: RunEnd): boolean {
  const { confidence, isFatal, chain, hasTraceback, specificity, progressAfter } = classified;
  const trailingLineCount = classified.trackedToLine - Math.max(classified.lastLine, classified.failure?.lastLine ?? 0);
  const hasContinued =
    progressAfter.length > 1 ||
    trailingLineCount > (classified.isUnclassified ? MAX_TRAILING_EXCEPTION_LINE_COUNT : MAX_TRAILING_LINE_COUNT);
  if (confidence === "low") {
    const hasFailed = classified.isRetried ? classified.count > 1 : Boolean(exitCode);
    return hasEnded && hasFailed && !hasContinued && !hasTraceback && !classified.isOptional;
  }
  // A traceback without its exception line may still be a `KeyboardInterrupt`.
  if (specificity < Specificity.Teardown)
    return hasEnded && exitCode !== 0 && trailingLineCount <= 1 && hasFrames(classified);
  // An announced retry is not an error while the run continues.
  if (confidence === "high") return isFatal || !isRetried(classified) || hasEnded;
  // An installer prints many lines after a failed build, and they are no progress.
  if (classified.isEnvironment && chain.some(isInInstaller)) return progressAfter.length === 0;
  if (hasTraceback) return !hasContinued && !classified.isRetried;
  return !hasContinued && (trailingLineCount <= 0 || (exitCode !== 0 && !isInWordList(classified)));
}

function isWarning({ root, members }: CausalGroup): boolean {
  const retried = members.some((member) => isRetried(member) && (member.confidence !== "low" || !member.hasTraceback));
  if (root.isSlowFallback && root.hasTraceback) return true;
  if (retried) return root.confidence === "high" || !root.isOptional;
  // Without later progress, a traceback remains a warning.
  const isRaised = root.hasTraceback && root.specificity > Specificity.Teardown;
  return isRaised && root.confidence === "medium" && root.progressAfter.length === 0;
}

/** `Killed` can be a label or a token. */
function isInWordList(occurrence: FailureOccurrence): boolean {
  return [getPrecedingText(occurrence), occurrence.line?.text ?? ""].every((text) => /^\s*\p{L}+$/u.test(text));
}

/** Workers, peers and launchers report errors after Ctrl-C. */
function followsInterrupt(
  root: ClassifiedFailure,
  interrupts: readonly FailureOccurrence[],
  { exitCode }: RunEnd,
): boolean {
  const [earliest] = interrupts;
  // The user interrupts a run that hangs after its failure.
  const isLater = earliest !== undefined && root.lastLine < earliest.firstLine;
  if (isLater && showsKeypress(earliest) && !showsKeypress(root)) return false;
  const isSecondary = root.specificity <= Specificity.Signal && !root.isHang;
  if (isSecondary && exitCode === 130 && root.progressAfter.length === 0) return true;
  return interrupts.some((interrupt) => {
    if (!areInSameEpisode(interrupt, root) || getLineDistance(interrupt, root) > MAX_INTERRUPT_DISTANCE) return false;
    const isAfter = interrupt.firstLine <= root.firstLine;
    const isOwnProcess = isCommandFailure(root);
    if (isOwnProcess && getLineDistance(interrupt, root) > MAX_TRAILING_EXCEPTION_LINE_COUNT && !root.isPeerExit)
      return false;
    if (!isAfter) return root.specificity <= Specificity.Symptom && isSecondary;
    return isSecondary || (!isOwnProcess && (root.specificity === Specificity.Opaque || root.isGeneric));
  });
}

function showsKeypress({ context, firstLine, failure }: FailureOccurrence): boolean {
  const nearbyTexts = context
    .filter(({ logLine }) => logLine >= firstLine - 2 && logLine <= firstLine)
    .map(({ text }) => text);
  return [failure?.precedingLine ?? "", ...nearbyTexts].some((text) => CTRL_C.test(text));
}
