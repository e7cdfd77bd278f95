import { selectRecords, type ProbeFrame, type ProbeRecord } from "../../log/observations/probe-record.ts";
import type { Frame } from "../../log/traceback/exception.ts";
import { formatBytes } from "../../text/bytes.ts";
import { getBaseName, normalize } from "../../workspace/paths.ts";
import { createCause } from "../evidence.ts";
import type { RemedyRequest } from "../remedy-request.ts";
import type { RuleResult } from "../result.ts";
import { computeGrowthPerStep, computeMemoryBudget } from "./memory-budget.ts";

/** The error message rounds the requested size to two decimals. */
const SIZE_TOLERANCE = 0.01;
/** The chart omits lines with a smaller fraction of the allocated memory. */
const MIN_LINE_FRACTION = 0.005;

/**
 * Revises the `reading` of an out-of-memory error with the probe's `records`. `leakFrame` is the line that allocates the
 * memory that grows. Returns undefined if no record belongs to this error.
 */
export function explainMemory(
  reading: RuleResult,
  records: ProbeRecord[],
): { reading: RuleResult; leakFrame?: Frame } | undefined {
  const chart = reading.picture?.type === "memory" ? reading.picture : undefined;
  const record = selectRecords(records, "memory").findLast(
    ({ requestedBytes }) => chart && Math.abs(requestedBytes - chart.requested) <= SIZE_TOLERANCE * requestedBytes,
  );
  if (!chart || !record) return undefined;
  const growthPerStep = computeGrowthPerStep(record);
  const breakdown = {
    categories: record.categories,
    lines: record.lines
      .filter(({ bytes }) => bytes >= MIN_LINE_FRACTION * chart.allocated)
      .map((line) => ({
        label: formatLocation(line) + (line.function === "<module>" ? "" : ` in ${line.function}`),
        bytes: line.bytes,
      })),
    growth: growthPerStep ? record.samples : [],
  };
  const charted = { ...reading, picture: { ...chart, breakdown } };
  if (!growthPerStep) return { reading: explainBudget(charted, record, findBatchSize(records)) };
  const [leak] = record.growingLines;
  return {
    reading: explainLeak(charted, record, growthPerStep),
    leakFrame: leak && { path: leak.path, line: leak.line, name: leak.function, logLine: record.logLine },
  };
}

function explainLeak(reading: RuleResult, record: ProbeRecord<"memory">, growthPerStep: number): RuleResult {
  const [leak] = record.growingLines;
  const subject = leak ? `Tensors that \`${formatLocation(leak)}\` allocates` : "Tensors";
  return {
    ...reading,
    title: `GPU out of memory: ${formatBytes(growthPerStep)} leaks per step${leak ? `, allocated at ${formatLocation(leak)}` : ""}`,
    verdict: `${subject} stay referenced after their step, and exhausted the memory after ${record.step} steps.`,
    causes: [
      createCause("A list, a running sum or a cache keeps these tensors, or a result whose autograd graph saved them."),
    ],
    advice: [
      "Store `.item()` or `.detach().cpu()` of each result that outlives its step. A smaller batch only delays the failure.",
    ],
    remedies: reading.remedies
      .filter(({ id }) => id !== "lower-size" && id !== "gradient-checkpointing")
      .map((request) => (request.id === "detach-accumulated" ? { ...request, hasMeasuredGrowth: true } : request)),
  };
}

function explainBudget(reading: RuleResult, record: ProbeRecord<"memory">, batchSize: number | undefined): RuleResult {
  const sizeRequest = reading.remedies.find(({ id }) => id === "lower-size");
  if (!sizeRequest) return reading;
  const { modelBytes, fixedBytes, batchBytes, batchDivisor } = computeMemoryBudget(record, sizeRequest.phase);
  const capacity = formatBytes(record.capacityBytes);
  // Where another process occupies the GPU, the rule's own cause stands.
  if (modelBytes > record.capacityBytes && reading.confidence === "certain") {
    const remedies: RemedyRequest[] = [
      { id: "smaller-optimizer-state", phase: "optimizer" },
      { id: "lower-size", phase: "optimizer" },
    ];
    const text = `Parameters, gradients and optimizer state need ${formatBytes(modelBytes)} of ${capacity}, so no batch size fits.`;
    return { ...reading, causes: [createCause(text)], remedies };
  }
  const perSample =
    batchSize && sizeRequest.phase !== "evaluation"
      ? `, or ${formatBytes(batchBytes / batchSize)} for each of its ${batchSize} samples`
      : "";
  const text = `Of ${capacity}, ${formatBytes(fixedBytes)} is needed at any batch size. The batch needs at least ${formatBytes(batchBytes)}${perSample}.`;
  return {
    ...reading,
    causes: reading.causes.toSpliced(1, 0, createCause(text)),
    remedies: reading.remedies.map((request) => (request === sizeRequest ? { ...request, batchDivisor } : request)),
  };
}

/** Returns the batch size of the training loaders, if they all have the same. */
function findBatchSize(records: ProbeRecord[]): number | undefined {
  const sizes = selectRecords(records, "run").flatMap(({ loader }) => (loader?.isShuffled ? [loader.batchSize] : []));
  return new Set(sizes).size === 1 ? sizes[0] : undefined;
}

function formatLocation({ path, line }: ProbeFrame): string {
  return `${getBaseName(normalize(path))}:${line}`;
}
