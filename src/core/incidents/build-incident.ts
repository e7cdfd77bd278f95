import { quoteError } from "../rules/evidence.ts";
import type { RuleResult } from "../rules/result.ts";
import { Specificity } from "../rules/traits.ts";
import type { LogExcerpt } from "../log/stream/line.ts";
import { haveSameStack, countOccurrences } from "./count.ts";
import type { ClassifiedFailure } from "./classified-failure.ts";
import type { RatedGroup } from "./groups.ts";
import type { Incident, Symptom } from "./incident.ts";
import { buildRanksChart } from "./ranks-chart.ts";
import { buildStacks, findStackSources } from "./stacks.ts";

const MAX_SYMPTOM_COUNT = 20;

export function buildIncident(group: RatedGroup, runIndex: number): Incident {
  const { root, members, severity } = group;
  const stackSources = findStackSources(group);
  const [stackSource] = stackSources;
  const duplicates = members.filter(
    (member) => member.kind === root.kind && member.specificity >= Math.min(root.specificity, Specificity.Opaque),
  );
  const reading = getRuleResult(root, stackSource);
  const error = getErrorExcerpt(root);
  // A duplicate with no distinct stack only adds to the count.
  const repeats = duplicates.filter(
    (member) => !stackSource || !member.hasTraceback || haveSameStack(member, stackSource),
  );
  const symptoms = buildSymptoms(members.filter((member) => member !== root && !repeats.includes(member)));
  const failedMembers =
    stackSource && stackSource.specificity >= Specificity.Opaque
      ? members.filter((member) => member === stackSource || duplicates.includes(member))
      : duplicates;
  const incident: Incident = {
    // The id comes from the earliest member, so it is stable when a later cause becomes the root.
    id: `line-${(members.find(({ confidence }) => confidence !== "low") ?? root).firstLine}`,
    kind: root.kind,
    severity,
    count: countOccurrences(root, duplicates),
    reading,
    error,
    stacks: buildStacks(stackSources),
    symptoms,
    ranks: [...new Set(failedMembers.flatMap(({ ranks }) => [...ranks]))],
    run: runIndex,
    ...(root.progress && { progress: root.progress }),
    usesFramework:
      !root.isFrameworkIndependent ||
      members.some(({ showsFramework, isDistributed }) => showsFramework || isDistributed),
    excerpt: buildExcerpt(
      [...root.context, ...(stackSource?.context ?? [])],
      [error, ...symptoms, ...reading.causes.flatMap(({ evidence }) => evidence)],
    ),
  };
  const chart = buildRanksChart(incident, (kind) => members.find((member) => member.kind === kind)?.rule.name ?? kind);
  return chart ? { ...incident, ranksPicture: chart } : incident;
}

/** Merges `context` and `excerpts` in log order, with one entry for each log line. */
export function buildExcerpt(context: readonly LogExcerpt[], excerpts: readonly LogExcerpt[]): LogExcerpt[] {
  const lines = new Map<number, LogExcerpt>();
  // The last redraw of a line is kept, unless `excerpts` contains another one.
  for (const line of context) lines.set(line.logLine, line);
  const missingExcerpts = excerpts.filter(({ text, logLine }) => !lines.get(logLine)?.text.includes(text.slice(0, 80)));
  for (const { text, logLine } of missingExcerpts) {
    const contextLine = context.findLast((line) => line.logLine === logLine && line.text.includes(text.slice(0, 80)));
    lines.set(logLine, contextLine ?? lines.get(logLine) ?? { text, logLine });
  }
  return [...lines.values()].sort((a, b) => a.logLine - b.logLine);
}

/** A native error line names the cause, but only the resulting exception has the phase and the frames. */
function getRuleResult(root: ClassifiedFailure, stackSource: ClassifiedFailure | undefined): RuleResult {
  if (!stackSource || root.hasTraceback) return root.reading;
  return root.rule.match({ ...root.evidence, outer: stackSource.chain })?.explain() ?? root.reading;
}

function getErrorExcerpt({ evidence }: ClassifiedFailure): LogExcerpt {
  // Some messages start on the line after the exception's name.
  const startsOnNextLine = /^\S{1,200}: ?\n/.test(evidence.text);
  const isLauncherSummary = /ChildFailedError/.test(evidence.text);
  return quoteError(evidence, startsOnNextLine && !isLauncherSummary ? /\S \S/ : undefined);
}

function buildSymptoms(members: readonly ClassifiedFailure[]): Symptom[] {
  const symptoms = members.map((member) => ({
    ...getErrorExcerpt(member),
    kind: member.kind,
    count: member.count,
    ranks: [...member.ranks],
    frames: member.failure?.frames ?? [],
  }));
  return symptoms.length > MAX_SYMPTOM_COUNT
    ? [...symptoms.slice(0, MAX_SYMPTOM_COUNT / 2), ...symptoms.slice(-MAX_SYMPTOM_COUNT / 2)]
    : symptoms;
}
