import { quoteError } from "../rules/evidence.ts";
import { numericsNanRule } from "../rules/numerics/nan.ts";
import type { RemedyRequest } from "../rules/remedy-request.ts";
import type { LossChart } from "../rules/result.ts";
import type { Line } from "../log/stream/line.ts";
import { buildExcerpt } from "./build-incident.ts";
import type { Incident } from "./incident.ts";
import type { NanSequence } from "./nan-detector.ts";
import { toExcerpt } from "./context-lines.ts";

const MIN_CONSECUTIVE_REPORT_COUNT = 3;
/** Mixed precision starts with consecutive skipped steps, whose gradient norm is NaN beside a finite loss. */
const MAX_SKIPPED_STEP_COUNT = 20;
/** The factor by which a search raises the learning rate over the second half of its steps. */
const MIN_SEARCH_GROWTH = 10;
const MIN_DIVERGENCE_GROWTH = 100;
const EXCERPT_HISTORY_COUNT = 5;
const ROLES: NanSequence["role"][] = ["total", "part", "gradient", "validation"];

/** Returns the incident for non-finite losses that were printed and raised no exception. */
export function buildNanIncident(
  sequences: Iterable<NanSequence>,
  contextLines: readonly Line[],
  hasEnded: boolean,
  runIndex: number,
): Incident | undefined {
  const candidates = [...sequences]
    .filter((sequence) => !isLearningRateSearch(listReports(sequence).map(({ text }) => text)))
    .sort((a, b) => ROLES.indexOf(a.role) - ROLES.indexOf(b.role))
    .map((sequence) => ({ sequence, severity: getNanSeverity(sequence, hasEnded) }));
  const { sequence, severity } =
    candidates.find((entry) => entry.severity === "error") ?? candidates.find((entry) => entry.severity) ?? {};
  const firstReport = sequence?.lines[0];
  if (!sequence || !severity || !firstReport) return undefined;
  const context = [...sequence.history.slice(-EXCERPT_HISTORY_COUNT).map(({ line }) => line), ...sequence.lines];
  // A table's row does not name its columns.
  const evidence = {
    text: `${firstReport.text}\n${sequence.label}: nan`,
    logLine: firstReport.number,
    outer: [],
    contextLines: [...sequence.lines, ...contextLines],
  };
  const reading = numericsNanRule.match(evidence)?.explain();
  if (!reading) return undefined;
  const error = quoteError(evidence);
  return {
    id: `nan-${Math.min(...candidates.map((entry) => entry.sequence.lines[0]?.number ?? Infinity))}`,
    kind: numericsNanRule.kind,
    severity,
    count: sequence.count,
    reading: {
      ...reading,
      remedies: [...requestDivergenceRemedies(sequence), ...reading.remedies],
      picture: sequence.history.length < 2 ? undefined : buildLossChart(sequence.label, listReports(sequence)),
    },
    error,
    stacks: [],
    symptoms: [],
    ranks: firstReport.rank === undefined ? [] : [firstReport.rank],
    run: runIndex,
    usesFramework: true,
    excerpt: buildExcerpt(context.map(toExcerpt), [error, ...reading.causes.flatMap((cause) => cause.evidence)]),
  };
}

function getNanSeverity(
  { role, count, isTrainingLossFinite, isInTable }: NanSequence,
  hasEnded: boolean,
): Incident["severity"] | undefined {
  const isPersistent = count >= MIN_CONSECUTIVE_REPORT_COUNT;
  if (role === "gradient")
    return isPersistent && (!isTrainingLossFinite || hasEnded || count >= MAX_SKIPPED_STEP_COUNT) ? "error" : undefined;
  // Beside a finite training loss, a validation loss is only a metric.
  if (role === "validation" && isTrainingLossFinite) return isPersistent ? "warning" : undefined;
  if (role === "part" && isTrainingLossFinite && !isPersistent) return undefined;
  // Tables of results leave single cells empty as NaN.
  const isFinalReport = hasEnded && (count > 1 || (!isInTable && role !== "validation"));
  return isPersistent || isFinalReport ? "error" : undefined;
}

/** A range test raises the learning rate exponentially until the loss diverges. A warm-up is linear. */
export function isLearningRateSearch(texts: readonly string[]): boolean {
  if (texts.some((text) => /Finding best initial lr|\b(?:lr|learning[ _-]rate).(?:find|range.test)/i.test(text)))
    return true;
  const rates = texts.map((text) =>
    Number(/\b(?:lr|learning[ _-]rate)["']?[ :=]{1,4}(\d[\d.]{0,24}(?:e[+-]?\d{1,3})?)/i.exec(text)?.[1]),
  );
  const isRising = rates.every((rate, index) => rate > (rates[index - 1] ?? 0));
  return isRising && (rates.at(-1) ?? 0) >= MIN_SEARCH_GROWTH * (rates[rates.length >> 1] ?? Infinity);
}

/** Returns the remedies for a loss that became non-finite after the finite values in `history`. */
function requestDivergenceRemedies({ history, role }: NanSequence): RemedyRequest[] {
  if (role === "validation") return [];
  const [first = 0, last = 0] = [history[0]?.value, history.at(-1)?.value];
  const hasLossGrown = first > 0 && last >= MIN_DIVERGENCE_GROWTH * first;
  return [{ id: "zero-gradients" }, { id: "lower-learning-rate", hasLossGrown }];
}

function listReports({ history, lines }: NanSequence): { text: string; value: number | null }[] {
  return [
    ...history.map(({ line, value }) => ({ ...line, value })),
    ...lines.map((line) => ({ ...line, value: null })),
  ];
}

/** Returns the chart of `reports`, whose value is null where it was not finite. */
export function buildLossChart(label: string, reports: { text: string; value: number | null }[]): LossChart {
  const steps = reports.map(({ text }) => Number(/(?:step|iter(?:ation)?)["']?[ :=[]{1,4}(\d{1,12})/i.exec(text)?.[1]));
  const hasIncreasingSteps = steps.every((step, index) => step > (steps[index - 1] ?? -1));
  return {
    type: "loss",
    label,
    points: reports.map(({ value }, index) => ({
      step: (hasIncreasingSteps ? steps[index] : undefined) ?? index + 1,
      value,
    })),
  };
}
