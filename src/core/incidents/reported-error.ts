import { isQuotedError } from "../rules/quoted-error.ts";
import type { Line } from "../log/stream/line.ts";
import type { ParsedException } from "../log/traceback/exception.ts";

/** Hydra prints this for any exception, and may leave the traceback out. */
const HYDRA_FAILED = "Error executing job with overrides";

export const REPORT_TRIGGERS = [
  "ERROR",
  "CRITICAL",
  "Error: ",
  " error: ",
  "Error('",
  'Error("',
  "Exception: ",
  "rror occurred",
  " failed: ",
  " failed with",
  "Error during ",
  "Error in ",
  HYDRA_FAILED,
];

const EXCEPTION_NAME = /\b([A-Z]\w{1,40}Error|Exception)(?:: |\(["'])(?=\S)/;
const ERROR_PREFIX = /\b(?:failed|crashed|error|exception|critical)\b[^:\n]{0,120}[:|-] (?=\S)/i;
const RUN_FAILED =
  /\b(?:training|run|experiment|fine-?tuning|job) (?:has )?(?:failed|crashed)|(?:error|exception) (?:occurred )?(?:during|in) training|fatal error|\brun \S{1,40} errored/i;
const MAX_SCANNED_LENGTH = 4000;

/** Parses an exception that the program caught and printed in its own message, such as `Training failed: <message>`. */
export function parseReportedError({ text: fullText, number, processKey, rank }: Line): ParsedException | undefined {
  const text = fullText.slice(0, MAX_SCANNED_LENGTH);
  const nameMatch = EXCEPTION_NAME.exec(text);
  const isHydraError = text.includes(HYDRA_FAILED);
  const prefixMatch = nameMatch ?? ERROR_PREFIX.exec(text);
  if (!prefixMatch || isQuotedError(text)) return undefined;
  const message = text.slice(isHydraError ? text.indexOf(HYDRA_FAILED) : prefixMatch.index + prefixMatch[0].length);
  return {
    type: nameMatch?.[1] ?? "",
    // Hydra and executors print only the `repr`.
    hasNoStack: nameMatch?.index === 0,
    message: prefixMatch[0].endsWith(" ") || isHydraError ? message : message.replace(/["']\)\s*$/, ""),
    frames: [],
    ending: "raised",
    precedingLine: text.slice(0, nameMatch ? prefixMatch.index : prefixMatch.index + prefixMatch[0].length),
    complete: true,
    processKey,
    rank,
    firstLine: number,
    messageLine: number,
    lastLine: number,
  };
}

/** An error of no known kind counts only if the line states that the run failed. */
export function reportsRunFailure({ precedingLine: prefixMatch = "" }: ParsedException): boolean {
  return RUN_FAILED.test(prefixMatch) || prefixMatch.includes(HYDRA_FAILED);
}

const DATA_LABEL =
  /\b(?:prompt|question|answer|completion|response|instruction|input|output|text|sample|example|prediction|reference|generated|generation|user|assistant|title|content|query|note|notes|tip|hint|description|comment|help|pattern|patterns)(?: ?\d{1,9})?["'\]*]{0,2} ?[:=]/i;
const COMMENTARY =
  /\b(?:if|unless|in case|avoids?|prevents?|may|might|such as|fix(?:es|ed)?|workaround|troubleshooting|previous(?:ly)?|last time|known issue|how|why|no more|without|watch(?:ing)? for|grep|echo)\b/i;
/** A month or a directory name may match `COMMENTARY`. */
const DATE_OR_PATH = /\bMay(?=[ ,/-]{1,2}\d)|[/\\][^\s/\\]{1,100}|(?<=[\w.])[-_][\w.]{1,60}/g;
/** A progress bar's text is unrelated to the message printed after it. */
const PROGRESS_BAR = /^.{0,200}(?:it\/s|s\/it)[^\]]{0,200}\]/;
const ERROR_KEYWORD = /\b(?:error|exception|failed|failure(?=:)|fatal|caught|critical)\b/i;

/** Returns true if `index` is within the parameters of a pytest id, as in `test_retry[CUDA out of memory]`. */
export function isInTestId(text: string, index: number): boolean {
  return /\btest\w{0,200}\[(?:(?!\] )[^\n]){0,400}$/.test(text.slice(Math.max(0, index - 600), index));
}

/** Returns true if the error message at `index` in `text` is quoted, discussed or part of the data. */
export function isQuoted(text: string, index: number): boolean {
  if (isInTestId(text, index)) return true;
  // The exception's own name belongs to the quotation.
  const prefix = text
    .slice(Math.max(0, index - 200), index)
    .replace(PROGRESS_BAR, "")
    .replace(/[\w.]{0,60}Error: $|[A-Z][\w.]{0,40}$|torch\.[\w.]{0,40}$/, "");
  if (ERROR_KEYWORD.test(prefix) && !/\b(?:if|tip|hint|fix(?:es|ed)?)\b/i.test(prefix)) return false;
  const opensQuote =
    /(?:^|[\s([=])["'`“][\w. :]{0,30}$/.test(prefix) &&
    !/(?:["'](?:message|msg|event)["']: ?|\b(?:message|msg|event|err|reason|details)=)["'][^"']{0,200}$/.test(prefix);
  return opensQuote || DATA_LABEL.test(prefix) || COMMENTARY.test(prefix.replace(DATE_OR_PATH, ""));
}
