import type { Line } from "../log/stream/line.ts";
import { learningBroadcastTargetRule } from "../rules/learning/broadcast-target.ts";
import { learningExplodingLossRule } from "../rules/learning/exploding-loss.ts";
import { learningFlatLossRule } from "../rules/learning/flat-loss.ts";
import { learningZeroLossRule } from "../rules/learning/zero-loss.ts";
import type { MatchContext, Rule } from "../rules/rule.ts";
import { buildExcerpt } from "./build-incident.ts";
import { toExcerpt } from "./context-lines.ts";
import type { Incident } from "./incident.ts";
import type { LossSample } from "./loss-samples.ts";
import { detectLossTrend } from "./loss-trend.ts";
import { buildLossChart } from "./nan-incident.ts";

const TREND_RULES = { exploding: learningExplodingLossRule, zero: learningZeroLossRule, flat: learningFlatLossRule };
/** The location at the start of a Python warning, which may directly follow a progress bar. */
const WARNING_LOCATION = /(?:^|\])([^\]]{1,500}\.py):(\d{1,9}): UserWarning: /;
const EXCERPT_SAMPLE_COUNT = 10;

/** Returns the warning for a run that does not learn, from its `contextLines` or the `series` of its loss. */
export function buildLearningIncident(
  contextLines: readonly Line[],
  series: LossSample[],
  runIndex: number,
): Incident | undefined {
  const broadcasts = contextLines.flatMap((line) => buildBroadcastIncident(line, runIndex) ?? []);
  return broadcasts[0] ?? buildTrendIncident(series, runIndex);
}

function buildBroadcastIncident(line: Line, runIndex: number): Incident | undefined {
  const error = toExcerpt(line);
  const incident = buildWarning(learningBroadcastTargetRule, { ...error, outer: [], contextLines: [] }, runIndex);
  const [, path, lineNumber] = (incident && WARNING_LOCATION.exec(error.text)) ?? [];
  if (!incident || !path) return incident;
  const frames = [{ path: path.trim(), line: Number(lineNumber), logLine: line.number }];
  return { ...incident, stacks: [{ label: "Warning", frames }] };
}

function buildTrendIncident(series: LossSample[], runIndex: number): Incident | undefined {
  const lossTrend = detectLossTrend(series);
  const last = lossTrend?.samples.at(-1);
  if (!lossTrend || !last) return undefined;
  const { type, samples, requiresCause } = lossTrend;
  const context = { text: last.text, logLine: last.logLine, outer: [], contextLines: [], lossTrend };
  const incident = buildWarning(TREND_RULES[type], context, runIndex);
  const excerpts = samples.slice(-EXCERPT_SAMPLE_COUNT).map(({ text, logLine }) => ({ text, logLine }));
  return (
    incident && {
      ...incident,
      reading: { ...incident.reading, picture: type === "exploding" ? buildLossChart(last.label, samples) : undefined },
      excerpt: buildExcerpt(excerpts, [incident.error]),
      causeSearch: { trend: type, isRequired: requiresCause },
    }
  );
}

function buildWarning(rule: Rule, context: MatchContext, runIndex: number): Incident | undefined {
  const reading = rule.match(context)?.explain();
  const error = { text: context.text, logLine: context.logLine };
  return (
    reading && {
      id: `learning-${error.logLine}`,
      kind: rule.kind,
      severity: "warning",
      count: 1,
      reading,
      error,
      stacks: [],
      symptoms: [],
      ranks: [],
      run: runIndex,
      usesFramework: true,
      excerpt: [error],
    }
  );
}
