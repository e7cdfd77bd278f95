import type { Diagnosis } from "../core/report/diagnosis.ts";
import type { Remedy } from "../core/remedies/model/remedy.ts";
import { getCompletion, type Termination } from "./completion.ts";

export interface Outcome {
  /** `located`: a diagnostic remedy revealed or confirmed the failing line, which is its purpose. */
  type: "passed" | "located" | "submitted" | "same" | "different" | "unknown";
  /** Whole sentences for the user. */
  text: string;
}

export interface RerunResult extends Termination {
  /** The first error in the rerun's output. */
  failure?: Diagnosis;
  /** Set if the rerun was started with the probe, and printed none of its records. */
  missingProbeReason?: string;
}

/** Returns what `result` shows about `remedy`, which was chosen for the failure `before`. */
export function evaluateRerun(before: Diagnosis, remedy: Remedy, result: RerunResult): Outcome {
  if (result.failure && result.missingProbeReason) return { type: "unknown", text: result.missingProbeReason };
  if (result.failure) return evaluateFailure(before, remedy, result.failure);
  const completion = getCompletion(result);
  switch (completion.state) {
    case "finished": {
      const note = remedy.diagnostic && "The change was only for debugging, so the failure may return.";
      return { type: "passed", text: ["The rerun passed.", note, result.missingProbeReason].filter(Boolean).join(" ") };
    }
    case "submitted":
      return { type: "submitted", text: "The job was submitted." };
    case "background":
      return { type: "submitted", text: "The run was started in the background." };
    case "unknown":
      return {
        type: "unknown",
        text: `The result of the rerun is unknown: ${completion.reason}. No failure was found in its output.`,
      };
  }
}

function evaluateFailure(before: Diagnosis, remedy: Remedy, after: Diagnosis): Outcome {
  const { location } = after.placement;
  const position = location && `${location.label}:${location.start.line}`;
  const suffix = position ? `, at ${position}` : "";
  const hasFindings = after.incident.records?.some(({ type }) => !["start", "run", "disabled"].includes(type));
  if (remedy.rerun?.inspect && hasFindings)
    return { type: "located", text: `The inspection finished${suffix}: ${after.incident.reading.title}.` };
  if (remedy.diagnostic && location?.basis !== "inferred" && position && isSameFault(before, after)) {
    const hasMoved =
      location.file !== before.placement.location?.file || getFailingLine(before) !== getFailingLine(after);
    if (hasMoved) return { type: "located", text: `The rerun found the line that causes the failure: ${position}.` };
    if (isLocationUncertain(before) && !isLocationUncertain(after)) {
      return { type: "located", text: `The rerun confirmed the line that causes the failure: ${position}.` };
    }
  }
  // A fix of one expression has worked when the same kind of error comes from another expression.
  const failsElsewhere =
    !remedy.setting && changesFailingLine(remedy, "-", before) && !changesFailingLine(remedy, "+", after);
  if (after.incident.kind !== before.incident.kind || failsElsewhere) {
    return { type: "different", text: `The rerun failed differently${suffix}: ${after.incident.reading.title}.` };
  }
  return { type: "same", text: `The rerun failed in the same way${suffix}.` };
}

/** With blocking launches, an asynchronous fault can be reported by another GPU library, under another kind. */
function isSameFault(before: Diagnosis, after: Diagnosis): boolean {
  const { kind, reading } = after.incident;
  if (kind === before.incident.kind) return true;
  if (isLocationUncertain(before)) return reading.asynchronous !== undefined;
  return [before.incident.kind, kind].every((each) => each.startsWith("numerics."));
}

function isLocationUncertain({ incident, placement }: Diagnosis): boolean {
  return incident.reading.asynchronous === true && !placement.synchronous;
}

/** Returns whether the remedy removed (`side` is `-`) or wrote (`+`) the line of the failing frame. */
export function changesFailingLine({ diff, diagnostic }: Remedy, side: "-" | "+", diagnosis: Diagnosis): boolean {
  if (diagnosis.placement.location?.basis === "inferred" || diagnostic) return false;
  const failingLine = getFailingLine(diagnosis);
  return diff.some(({ lines }) => lines.some(({ change, text }) => change === side && text === failingLine));
}

/** Lines are compared by text, because a remedy's edits shift their numbers. */
export function getFailingLine({ placement: { location } }: Diagnosis): string | undefined {
  return location?.source.lines[location.start.line - location.source.firstLine];
}
