/** Precedes the JSON of a probe's record. The number is the version of the format; other versions are ignored. */
export const RECORD_MARKER = "TRAIN_DOCTOR_RECORD/1 ";

/** One line of output, without escapes, redraws and line prefixes. */
export interface Line {
  text: string;
  /** The one-based line number in the raw log. Lines split from one raw line share it. */
  number: number;
  /** Identifies the process that wrote the line. Empty if no prefix identifies one. */
  processKey: string;
  /** The distributed rank, if a prefix states it. */
  rank?: number;
}

/** Replaces the lines of a stack that a terminal multiplexer may not have drawn. */
export const SKIPPED_LINES_MARKER = "[the terminal skipped lines here]";

/** Log text with its line number. */
export interface LogExcerpt {
  text: string;
  logLine: number;
}

/**
 * Returns the last `count` lines in [`from`, `before`) that match `pattern`, oldest first, including skipped lines. It
 * decodes every line that it visits, so call it only when a failure is found.
 */
export type ReadLineHistory = (before: number, count: number, pattern?: RegExp, from?: number) => Line[];
