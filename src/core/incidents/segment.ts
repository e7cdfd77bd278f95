import type { Rule } from "../rules/rule.ts";
import { Specificity } from "../rules/traits.ts";
import { buildIncident } from "./build-incident.ts";
import { endsCommand } from "./error-confidence.ts";
import { classifyOccurrence, type ClassifiedFailure } from "./classified-failure.ts";
import { groupFailures } from "./groups.ts";
import type { Incident } from "./incident.ts";
import { buildNanIncident } from "./nan-incident.ts";
import type { NanDetector } from "./nan-detector.ts";
import { sortByPriority } from "./order.ts";
import { isConfirmedQuotation, isUnverifiedTraceback } from "./quotation.ts";
import { isInterrupt } from "./root-exception.ts";
import type { SegmentFailures } from "./segment-failures.ts";
import { getSeverity, type RunEnd } from "./severity.ts";
import { getExceptionChain, type FailureOccurrence } from "./occurrence.ts";

/** One run's part of the stream. */
export interface LogSegment {
  failures: SegmentFailures;
  nanDetector: NanDetector;
}

/** Returns the incidents of the run that consists of `segments`, by priority. */
export function buildIncidents(segments: readonly LogSegment[], rules: readonly Rule[], end: RunEnd): Incident[] {
  const [first] = segments;
  const last = segments.at(-1);
  if (!first || !last) return [];
  const { index } = first.failures.start;
  const interrupts = segments.flatMap(({ failures }) => [...failures.occurrences.values()].filter(isInterruption));
  const failures = segments.flatMap((segment) => classifySegment(segment, rules, end.exitCode));
  const ratedGroups = groupFailures(failures).flatMap((group) => {
    const severity = getSeverity(group, end, interrupts);
    return severity ? [{ ...group, severity }] : [];
  });
  const ordered = sortByPriority(ratedGroups);
  const incidents = ordered.map((group): Incident => {
    const incident = buildIncident(group, index);
    const mayBeQuotation = end.exitCode === 0 && group.members.every(isUnverifiedTraceback);
    return mayBeQuotation ? { ...incident, mayBeQuotation } : incident;
  });
  const sequences = last.nanDetector.sequences.values();
  const nanIncident = buildNanIncident(sequences, last.failures.contextLines, end.hasEnded, index);
  if (!nanIncident) return incidents;
  const raised = incidents[ordered.findIndex(({ root }) => root.isNonFinite)];
  if (!raised || (raised.severity === "warning" && nanIncident.severity === "error")) {
    const others = incidents.filter((other) => other !== raised);
    // The run made progress after every other failure, before its loss became non-finite.
    const members = ordered.flatMap((group) => group.members);
    const isLatest = members.every(({ progressAfter }) => (progressAfter[0] ?? Infinity) < nanIncident.error.logLine);
    return isLatest ? [nanIncident, ...others] : [...others, nanIncident];
  }
  const id = nanIncident.error.logLine < raised.error.logLine ? nanIncident.id : raised.id;
  const reading = { ...raised.reading, picture: nanIncident.reading.picture };
  return incidents.with(incidents.indexOf(raised), { ...raised, id, reading });
}

/** Merges a segment with an inferred start into the previous one if it contains only secondary failures. */
export function mergeSecondarySegments(segments: readonly LogSegment[], rules: readonly Rule[]): LogSegment[][] {
  const joined: LogSegment[][] = [];
  for (const segment of segments) {
    const previous = joined.at(-1);
    const failures = previous && segment.failures.start.command === undefined ? classifySegment(segment, rules) : [];
    const confident = failures.filter(({ confidence }) => confidence !== "low");
    if (previous && confident.length > 0 && confident.every((failure) => isSecondaryFailure(failure, previous)))
      previous.push(segment);
    else joined.push([segment]);
  }
  return joined;
}

function isSecondaryFailure(classified: ClassifiedFailure, previous: readonly LogSegment[]): boolean {
  const { failure, progressBefore } = classified;
  if (progressBefore.length > 0) return false;
  if (classified.isMissingInput) {
    // Another script lacks the output of the failed one.
    const scripts = previous.flatMap(({ failures }) =>
      [...failures.occurrences.values()].map((other) => other.failure?.frames[0]?.path),
    );
    return !scripts.includes(failure?.frames[0]?.path);
  }
  return (
    classified.specificity < Specificity.Symptom ||
    classified.isPeerExit ||
    (classified.isWorkerExit && failure !== undefined && !endsCommand(failure))
  );
}

function classifySegment({ failures }: LogSegment, rules: readonly Rule[], exitCode?: number): ClassifiedFailure[] {
  return [...failures.occurrences.values()].flatMap((occurrence) =>
    occurrence.isInterrupt || isConfirmedQuotation(occurrence, exitCode)
      ? []
      : (classifyOccurrence(occurrence, failures.contextLines, rules) ?? []),
  );
}

function isInterruption({ isInterrupt: interrupt, failure }: FailureOccurrence): boolean {
  return interrupt === true || (failure !== undefined && getExceptionChain(failure).some(isInterrupt));
}
