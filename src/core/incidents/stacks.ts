import { Specificity } from "../rules/traits.ts";
import type { ParsedException } from "../log/traceback/exception.ts";
import { hasFrames, hasRecovered, type ClassifiedFailure } from "./classified-failure.ts";
import type { CausalGroup } from "./groups.ts";
import { LATER_REPORT, type Stack } from "./incident.ts";

const MAX_TRACEBACK_COUNT = 4;

/** Returns the members whose tracebacks can locate the diagnostic, best first. */
export function findStackSources({ root, members }: CausalGroup): ClassifiedFailure[] {
  const withFrames = members.filter(hasFrames);
  // A GPU fault is located where it was first detected, which may be under a less specific kind.
  const detectors = withFrames.filter((member) => member.kind === root.kind || detectedRootCause(member, root));
  const primary = detectors.filter((member) => isPrimarySource(member, root));
  const reporters = withFrames.filter((member) => !detectors.includes(member) && isParentReport(member, root));
  return [...new Set([...primary, ...detectors, ...reporters])].slice(0, MAX_TRACEBACK_COUNT);
}

export function buildStacks(stackSources: readonly ClassifiedFailure[]): Stack[] {
  return stackSources.flatMap(({ chain }, sourceIndex) => {
    const forwardStacks = chain.flatMap(({ forwardFrames }) =>
      forwardFrames?.length ? [{ label: "Forward call", frames: forwardFrames }] : [],
    );
    const exceptionStacks = chain.map((exception, index) => ({
      label: sourceIndex > 0 ? LATER_REPORT : getStackLabel(exception, chain, index),
      frames: exception.frames,
    }));
    return [...forwardStacks, ...exceptionStacks].filter(({ frames }) => frames.length > 0);
  });
}

function getStackLabel(exception: ParsedException, chain: readonly ParsedException[], index: number): string {
  if (index === 0) return "Traceback";
  if (exception.earlier?.failure !== chain[index - 1] && !exception.members) return "Raised while handling";
  return exception.earlier?.link === "context" ? "Then, in its handler" : "Re-raised by";
}

function detectedRootCause({ isCommunicatorError, specificity }: ClassifiedFailure, root: ClassifiedFailure): boolean {
  // An NCCL error beside another rank's own traceback is a peer's.
  if (isCommunicatorError && root.hasTraceback) return false;
  return (
    root.specificity >= Specificity.Opaque &&
    (specificity === Specificity.Opaque || specificity === Specificity.Ambiguous)
  );
}

function isPrimarySource(member: ClassifiedFailure, root: ClassifiedFailure): boolean {
  const isRecovered = hasRecovered(member) && member !== root;
  return (
    !isRecovered && member.confidence !== "low" && member.specificity >= Math.min(root.specificity, Specificity.Opaque)
  );
}

/** Returns true if `member` is from a parent of the failed process. A peer's frames are unrelated to the failure. */
function isParentReport(member: ClassifiedFailure, root: ClassifiedFailure): boolean {
  if (root.isExternalStop || member.confidence === "low") return false;
  return (
    !member.isDistributed || member.specificity < Specificity.Symptom || (root.isHang && member.isCommunicatorError)
  );
}
