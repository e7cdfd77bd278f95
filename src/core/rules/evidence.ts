import type { LogExcerpt } from "../log/stream/line.ts";
import type { Frame } from "../log/traceback/exception.ts";
import { truncateText } from "../text/text.ts";
import { getMessage } from "./message.ts";
import type { Cause } from "./result.ts";
import type { MatchContext } from "./rule.ts";

const MAX_QUOTE_LENGTH = 600;

/** Returns the first line of the error that matches `pattern`, or else its first line. */
export function quoteError({ text, logLine }: MatchContext, pattern?: RegExp): LogExcerpt {
  const lines = text.split("\n");
  const matchIndex = pattern ? lines.findIndex((line) => pattern.test(line)) : 0;
  const index = Math.max(0, matchIndex);
  return createExcerpt(lines[index] ?? "", logLine + index, pattern);
}

/** Returns the first line that matches `pattern`, searching the error and then `context.contextLines`. */
export function findContextLine(context: MatchContext, pattern: RegExp): LogExcerpt | undefined {
  if (pattern.test(context.text)) return quoteError(context, pattern);
  const line = context.contextLines.find(({ text }) => pattern.test(text));
  return line && createExcerpt(line.text, line.number, pattern);
}

/** Returns the frames of `failure` and of its outer exceptions, outermost first. */
export function getFrames({ failure, outer }: MatchContext): Frame[] {
  return failure ? [failure, ...outer].reverse().flatMap(({ frames }) => frames) : [];
}

/**
 * Returns the innermost frame that matches `pattern`, formatted as `path:line in name: source` with forward slashes.
 */
export function findFrame(context: MatchContext, pattern: RegExp): LogExcerpt | undefined {
  return getFrames(context)
    .map(quoteFrame)
    .findLast(({ text }) => pattern.test(text));
}

function quoteFrame({ path, line, name, source, logLine }: Frame): LogExcerpt {
  const location = `${path.replaceAll("\\", "/")}:${line}${name ? ` in ${name}` : ""}`;
  return createExcerpt(source ? `${location}: ${source}` : location, logLine);
}

/** In a long line, such as one concatenated with progress bars, the excerpt starts shortly before the match. */
function createExcerpt(text: string, logLine: number, pattern?: RegExp): LogExcerpt {
  const match = pattern && text.length > MAX_QUOTE_LENGTH ? text.search(pattern) : 0;
  const start = Math.max(0, match - MAX_QUOTE_LENGTH / 2);
  return { text: truncateText((start > 0 ? "…" : "") + text.slice(start).trim(), MAX_QUOTE_LENGTH), logLine };
}

export function createCause(text: string, ...excerpts: (LogExcerpt | undefined)[]): Cause {
  return { text, evidence: filterTruthy(excerpts) };
}

/** A list in which a conditional entry is written as `condition && entry`. */
export type ConditionalList<T> = readonly (T | false | undefined | "" | 0)[];

export function filterTruthy<T>(entries: ConditionalList<T>): T[] {
  return entries.filter((entry): entry is T => Boolean(entry));
}

/** Exceptions without a reason, which native code logs on a separate line. */
const OPAQUE_EXCEPTION =
  /Failed to get convolution algorithm|DNN library (?:is not found|initialization failed)|Fail to find the dnn implementation|Blas \w{1,12} launch failed|without BLAS support|No blas support for stream|Failed to (?:create|initialize) (?:cublas|BLAS|session)|cuDNN launch failure|cudnn \w{1,20} launch failed|dnn != nullptr|No algorithm worked|Failed to call (?:Then|Do)Rnn|Dst tensor is not initialized|GPU sync failed|Unexpected Event status|unhandled (?:cuda|system) error|nccl(?:UnhandledCuda|System)Error/i;

/** These statuses can be asynchronous errors from any earlier kernel. */
const LIBRARY_STATUS =
  /(?:CUBLAS|CUDNN|CUSPARSE|CUSOLVER|HIPBLAS)_STATUS_|cublas runtime error|miopenStatus|valid cuDNN algorithm|unable to find an engine/;

/** Finds `pattern` in the error, or in the context lines if the error is an `OPAQUE_EXCEPTION`. */
export function findErrorMessage(context: MatchContext, pattern: RegExp): LogExcerpt | undefined {
  return findInErrorOrLog(context, pattern, OPAQUE_EXCEPTION);
}

/** Like `findErrorMessage`, for device faults that also explain a cuDNN or cuBLAS status in the same run. */
export function findDeviceFault(context: MatchContext, pattern: RegExp): LogExcerpt | undefined {
  return findErrorMessage(context, pattern) ?? findInErrorOrLog(context, pattern, LIBRARY_STATUS);
}

function findInErrorOrLog(context: MatchContext, pattern: RegExp, secondaryPattern: RegExp): LogExcerpt | undefined {
  const message = getMessage(context);
  if (pattern.test(message)) return quoteError(context, pattern);
  return context.contextLines.length > 0 && secondaryPattern.test(message)
    ? findContextLine(context, pattern)
    : undefined;
}
