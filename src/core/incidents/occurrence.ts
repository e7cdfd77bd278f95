import type { LoggedProgress } from "../log/observations/logged-progress.ts";
import type { Line, LogExcerpt } from "../log/stream/line.ts";
import type { ParsedException } from "../log/traceback/exception.ts";

/** One distinct failure of a run, including its duplicates from repeats and other ranks. */
export interface FailureOccurrence {
  /** The first duplicate. A log message that reports an exception has both `line` and `failure`. */
  line?: Line;
  failure?: ParsedException;
  /** The log lines at which the first duplicate starts and the last one ends. */
  firstLine: number;
  lastLine: number;
  /** The last log line that `RecoveryTracker` read for it. */
  trackedToLine: number;
  processKey: string;
  count: number;
  /** The duplicates with PyTorch's `[rankN]:` prefix. It may print one failure both with and without the prefix. */
  prefixedCount: number;
  ranks: Set<number>;
  /** The log lines of the first progress markers after the last duplicate, and of the last ones before the first. */
  progressAfter: number[];
  progressBefore: number[];
  /** The text around the last duplicate announces a retry or a fallback. */
  isRetried?: boolean;
  /** The preceding lines show a search for a size or for hyperparameters. */
  isInSearch?: boolean;
  /** A search has reported a result for the last duplicate, or after it. */
  hasSearchResult?: boolean;
  /** The text may be data that the program printed. */
  quotation?: "certain" | "likely" | "introduced" | "possible";
  /** The label of another sample closely follows the last duplicate. */
  hasSampleAfter?: boolean;
  /** The line says that the user pressed Ctrl-C. */
  isInterrupt?: boolean;
  showsFramework?: boolean;
  context: LogExcerpt[];
  progress?: LoggedProgress;
}

/** This many progress markers between two failures show that the run continued. */
export const MIN_PROGRESS_COUNT = 3;

export type FailureSource = Pick<FailureOccurrence, "line" | "failure">;

/** Returns an occurrence with no duplicates and no context yet. */
export function createOccurrence({ line, failure }: FailureSource): FailureOccurrence {
  const chain = failure ? getExceptionChain(failure) : [];
  const lastLine = line?.number ?? Math.max(...chain.map((exception) => exception.lastLine));
  return {
    line,
    failure,
    firstLine: line?.number ?? Math.min(...chain.map((exception) => exception.firstLine)),
    lastLine,
    trackedToLine: lastLine,
    processKey: line?.processKey ?? failure?.processKey ?? "",
    count: 0,
    prefixedCount: 0,
    ranks: new Set(),
    progressAfter: [],
    progressBefore: [],
    context: [],
  };
}

/** Returns true if training made no progress between `left` and `right`. */
export function areInSameEpisode(left: FailureOccurrence, right: FailureOccurrence): boolean {
  const [earlier, later] = left.firstLine <= right.firstLine ? [left, right] : [right, left];
  const continuedLine = earlier.progressAfter[MIN_PROGRESS_COUNT - 1] ?? Infinity;
  const progressStartLine = later.progressBefore.at(-MIN_PROGRESS_COUNT) ?? 0;
  return continuedLine > later.firstLine && progressStartLine <= earlier.lastLine;
}

/** Returns the number of log lines between `left` and `right`: zero or less if they overlap. */
export function getLineDistance(left: FailureOccurrence, right: FailureOccurrence): number {
  return Math.max(left.firstLine - right.lastLine, right.firstLine - left.lastLine);
}

/** Returns `failure` and its chained exceptions, earliest first. */
export function getExceptionChain(failure: ParsedException): ParsedException[] {
  const chain = [failure];
  for (let link = failure.earlier; link; link = link.failure.earlier) chain.push(link.failure);
  return chain.reverse();
}

export function formatException({ type, message }: ParsedException): string {
  return type && message ? `${type}: ${message}` : type || message;
}
