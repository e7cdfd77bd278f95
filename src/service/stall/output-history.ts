import { stripVTControlCharacters } from "node:util";
import { findProgressMarker } from "../../core/incidents/progress-markers.ts";

/** The timing of a run's output. Times are in milliseconds, on a monotonic clock. */
export interface OutputHistory {
  /** The number of samples that showed progress. */
  progressCount: number;
  firstProgressTime: number;
  lastSampleTime: number;
  lastOutputTime: number;
  /** The longest silence since the first progress. */
  longestSilenceMs: number;
  /** The end of the output. */
  tail: string;
}

export const EMPTY_HISTORY: OutputHistory = {
  progressCount: 0,
  firstProgressTime: 0,
  lastSampleTime: -Infinity,
  lastOutputTime: 0,
  longestSilenceMs: 0,
  tail: "",
};

const SAMPLE_INTERVAL_MS = 250;
const TAIL_LENGTH = 400;
const MIN_PROGRESS_COUNT = 5;
const MIN_SILENCE_MS = 60_000;
const MIN_PHASE_SILENCE_MS = 30 * 60_000;
const MEAN_INTERVAL_FACTOR = 10;
const LONGEST_SILENCE_FACTOR = 3;
/** A metric such as `eval_loss` or `validation loss: 0.3` announces no phase. */
const SILENT_PHASE =
  /\b(?:evaluat(?:e|ing|ion)|validat(?:e|ing|ion)|eval|testing|(?:re)?compil\w{1,5}|autotun\w{1,3}|saving|uploading|generating|sampling)\b(?![ /](?:loss|acc))|torch[./]_(?:dynamo|inductor)|\(Pdb\)/i;

/** Returns `history` after `chunk` arrived at `time`. At most one chunk in each sample interval is searched. */
export function addOutput(history: OutputHistory, chunk: string | Uint8Array, time: number): OutputHistory {
  const end = chunk.slice(-TAIL_LENGTH);
  const text = typeof end === "string" ? end : Buffer.from(end).toString();
  const tail = (history.tail + text).slice(-TAIL_LENGTH);
  const hasStarted = history.progressCount > 0;
  const isSampled = time - history.lastSampleTime >= SAMPLE_INTERVAL_MS && text.trim() !== "";
  const isProgress = isSampled && splitLines(text).some((line) => findProgressMarker(line) === "progress");
  return {
    progressCount: history.progressCount + Number(isProgress),
    firstProgressTime: hasStarted ? history.firstProgressTime : time,
    lastSampleTime: isSampled ? time : history.lastSampleTime,
    lastOutputTime: time,
    longestSilenceMs: hasStarted ? Math.max(history.longestSilenceMs, time - history.lastOutputTime) : 0,
    tail,
  };
}

/** Returns whether a run that made steady progress has, at `time`, been silent far longer than is usual for it. */
export function isStalled(history: OutputHistory, time: number): boolean {
  const { progressCount, firstProgressTime, lastOutputTime, longestSilenceMs, tail } = history;
  if (progressCount < MIN_PROGRESS_COUNT) return false;
  const meanIntervalMs = (lastOutputTime - firstProgressTime) / (progressCount - 1);
  const isInPhase = splitLines(tail)
    .slice(-3)
    .some((line) => SILENT_PHASE.test(line));
  const thresholdMs = Math.max(
    isInPhase ? MIN_PHASE_SILENCE_MS : MIN_SILENCE_MS,
    MEAN_INTERVAL_FACTOR * meanIntervalMs,
    LONGEST_SILENCE_FACTOR * longestSilenceMs,
  );
  return time - lastOutputTime >= thresholdMs;
}

function splitLines(text: string): string[] {
  return stripVTControlCharacters(text)
    .split(/[\r\n]/)
    .filter((line) => line.trim() !== "");
}
