import type { Line } from "../log/stream/line.ts";
import type { ParsedException } from "../log/traceback/exception.ts";
import { compareSeverity, type Incident, type Snapshot } from "./incident.ts";
import { matchesKind } from "./kind-pattern.ts";
import { buildLearningIncident } from "./learning-incident.ts";
import type { LossSampleCollector } from "./loss-samples.ts";
import { buildIncidents, mergeSecondarySegments } from "./segment.ts";
import { MAX_RANK_COUNT, MAX_OCCURRENCE_COUNT } from "./segment-failures.ts";
import { MAX_MEMBER_COUNT, MAX_RUN_COUNT, type RunSplitter } from "./run-splitter.ts";
import type { RunEnd } from "./severity.ts";

const MAX_INCIDENT_COUNT = 50;

/** Text that has been read but not yet passed to the `RunSplitter`. */
export interface PendingText {
  failures: ParsedException[];
  lines: Line[];
}

/** Returns the incidents of `source`, treating the `pending` text as complete. Changes no state. */
export function createSnapshot(
  source: RunSplitter,
  lossSamples: LossSampleCollector,
  pending: PendingText,
  mutedKinds: readonly string[],
  end: RunEnd,
): Snapshot {
  const splitter = applyPendingText(source, pending, end.exitCode);
  const { rules } = splitter.ruleSet;
  const runs = mergeSecondarySegments([...splitter.earlier, splitter.current], rules);
  const candidates = runs
    .map((parts, index) => {
      const failures = buildIncidents(parts, rules, index === runs.length - 1 ? end : { hasEnded: true });
      const { start, contextLines } = (parts[0] ?? splitter.current).failures;
      if (failures.some(({ severity }) => severity === "error")) return failures;
      // Runs without a failure may have been discarded, so the next start is a bound only if it is consecutive.
      const next = runs[index + 1]?.[0]?.failures.start;
      const endLine = next && next.index > start.index + parts.length ? start.logLine : next?.logLine;
      const series = lossSamples.selectSeries(start.logLine, endLine ?? Infinity);
      const warning = buildLearningIncident(contextLines, series, start.index);
      return warning ? [warning, ...failures] : failures;
    })
    .reverse()
    .flat()
    .filter(({ kind }) => !matchesKind(kind, mutedKinds))
    .sort(compareSeverity);
  const incidents = candidates.filter(({ causeSearch }) => !causeSearch?.isRequired);
  const suspectedIncidents = candidates.filter(({ causeSearch }) => causeSearch?.isRequired);
  return {
    ...(suspectedIncidents.length > 0 && { suspectedIncidents }),
    incidents: assignUniqueIds(incidents.slice(0, MAX_INCIDENT_COUNT)),
    runs: runs.flatMap(([first]) => first?.failures.start ?? []),
    dropped: getLimitWarnings(splitter, incidents.length),
  };
}

function applyPendingText(source: RunSplitter, { failures, lines }: PendingText, exitCode = 0): RunSplitter {
  if (failures.length === 0 && lines.length === 0 && exitCode === 0) return source;
  const splitter = source.clone();
  const { lastLineNumber } = splitter.recoveryTracker;
  for (const line of lines) if (line.number > lastLineNumber) splitter.observeLine(line);
  const getLineNumber = (item: ParsedException | Line): number => ("text" in item ? item.number : item.firstLine);
  for (const item of [...failures, ...lines].sort((a, b) => getLineNumber(a) - getLineNumber(b))) {
    if ("text" in item) splitter.pushLine(item);
    else splitter.pushException(item);
  }
  if (exitCode !== 0) splitter.addExitCode(exitCode);
  return splitter;
}

/** Several failures can start on one line of the log. */
function assignUniqueIds(incidents: readonly Incident[]): Incident[] {
  const usedIds = new Set<string>();
  return incidents.map((incident) => {
    let { id } = incident;
    while (usedIds.has(id)) id += "+";
    usedIds.add(id);
    return { ...incident, id };
  });
}

function getLimitWarnings(splitter: RunSplitter, incidentCount: number): string[] {
  const segments = [...splitter.earlier, splitter.current].map(({ failures }) => failures);
  const occurrences = segments.flatMap((segment) => [...segment.occurrences.values()]);
  const hasTooManyRanks = occurrences.some(({ ranks }) => ranks.size >= MAX_RANK_COUNT);
  const limits: [reached: boolean, warning: string][] = [
    [
      segments.some(({ hasOverflowed }) => hasOverflowed),
      `A run had more than ${MAX_OCCURRENCE_COUNT} distinct failures. Its first and its latest were kept.`,
    ],
    [hasTooManyRanks, `Only the first ${MAX_RANK_COUNT} ranks of a failure are listed.`],
    [splitter.hasDroppedMembers, `Only the first ${MAX_MEMBER_COUNT} members of an exception group are reported.`],
    [splitter.hasDroppedRuns, `Only the failures of the last ${MAX_RUN_COUNT} runs were kept.`],
    [incidentCount > MAX_INCIDENT_COUNT, `Only the first ${MAX_INCIDENT_COUNT} incidents are reported.`],
  ];
  return limits.filter(([reached]) => reached).map(([, warning]) => warning);
}
