import { SKIPPED_LINES_MARKER, type Line } from "../../stream/line.ts";
import {
  addFrame,
  getIndentWidth,
  updateLastFrame,
  normalizeSource,
  TracebackBuilder,
  startMessage,
} from "../builder.ts";
import type { TracebackFormat, LineResult } from "../builder.ts";
import { findExceptionLine, isClassName, isExceptionName, parseExceptionLine } from "../exception-line.ts";
import type { ExceptionLine } from "../exception-line.ts";
import type { Frame } from "../exception.ts";
import { createFrame, parseFrameLine } from "../frame-line.ts";
import { MAX_SKIPPED_WITHOUT_HEADER } from "../limits.ts";
import { isOtherOutput } from "../other-output.ts";

/** CPython's own traceback, from 2.7 on. It also covers loguru's, which adds values, and pastes that lost indentation. */
export const python: TracebackFormat = {
  triggers: ["most recent call last", "Exception ignored", 'File "', "File “"],
  open(line) {
    if (isHeader(line.text)) return new TracebackBuilder(python, line);
    if (/Exception ignored (?:in|on|while|when)\b/.test(line.text))
      return new TracebackBuilder(python, line, {
        ending: "ignored",
        precedingLine: line.text.trim(),
        awaitsHeader: true,
      });
    if (!FRAME_START.test(line.text) || OTHER_LOCATION.test(line.text)) return undefined;
    const builder = new TracebackBuilder(python, line, { hasHeader: false });
    readStackLine(builder, line);
    return builder;
  },
  read(builder, line) {
    if (isHeader(line.text)) {
      if (!builder.awaitsHeader || builder.skippedLineCount > MAX_SKIPPED_WITHOUT_HEADER) return "ended";
      builder.awaitsHeader = false;
      return "consumed";
    }
    if (line.text.includes(IGNORED)) return builder.ending === "ignored" ? "consumed" : "ended";
    const exception = readException(builder, line.text);
    return exception ? startMessage(builder, line, exception.type, exception.message) : readStackLine(builder, line);
  },
};

export function isHeader(text: string): boolean {
  return HEADER.test(text);
}

/** Reads a frame, its source or its carets into `frames`. */
export function readStackLine(builder: TracebackBuilder, line: Line, frames = builder.frames): LineResult {
  if (line.text.endsWith(SKIPPED_LINES_MARKER)) {
    // The innermost user frame may be among the skipped lines, so an earlier frame must not locate the failure.
    frames.length = 0;
    return "consumed";
  }
  const text = joinWrappedFrame(builder, line.text, frames);
  const frame = parseFrameLine(text, line.number) ?? parseAutographFrame(text, line.number);
  if (frame) {
    builder.indent = text.startsWith("> ") ? 2 : getIndentWidth(text);
    builder.pending = frame.name === undefined ? text : "";
    addFrame(builder, frame, frames);
    return "consumed";
  }
  builder.pending = FRAME_START.test(text) && text.length < MAX_WRAPPED_LENGTH ? text : "";
  return builder.pending || readSource(builder, text, frames) ? "consumed" : "skipped";
}

const HEADER = /^[\s*`]*(?:Original )?Traceback (?:of TorchScript[\w, ]* )?\(most recent call last\)/;
const IGNORED = "Exception ignored";
const FRAME_START = /^[\s>*`]*File ["“]/;
/** The location syntax of faulthandler and Numba. */
const OTHER_LOCATION = /", line \d+(?: in |:\s*$)/;
const MAX_WRAPPED_LENGTH = 1000;

function readException(builder: TracebackBuilder, text: string): ExceptionLine | undefined {
  const indent = getIndentWidth(text);
  if (builder.indent > 0 && indent > builder.indent && !builder.isInterleaved) {
    // A paste may have lost the line break between the last source line and the exception.
    return text.includes("Error: ") && /^[^"'#]*[)\]] ?[\w.]+Error: /.test(text) ? findExceptionLine(text) : undefined;
  }
  const exception = parseExceptionLine(text);
  if (exception && isExceptionName(exception.type)) return exception;
  const last = builder.frames.at(-1);
  if (!last) return undefined;
  // Without indentation, the line under a frame is its source.
  const afterSource = builder.indent > 0 ? indent < builder.indent : builder.sourceLineCount > 0;
  if (exception && afterSource && builder.skippedLineCount === 0 && !isOtherOutput(text)) {
    const raised = last.source?.startsWith("raise ") && /^(?:[A-Z]|error$)/.test(exception.type);
    if (raised || (isClassName(exception.type) && (builder.hasHeader || exception.type.includes("."))))
      return exception;
  }
  // A frame that was cut out of a longer line has no indentation, and its exception may have text in front too.
  const mayHaveText =
    builder.indent === 0
      ? builder.sourceLineCount + builder.skippedLineCount > 0
      : builder.isInterleaved && !isOtherOutput(text);
  return mayHaveText ? findExceptionLine(text) : undefined;
}

/** Joins the halves of a frame that the terminal wrapped, in its path or in its line number. */
function joinWrappedFrame(builder: TracebackBuilder, text: string, frames: Frame[]): string {
  if (!builder.pending || FRAME_START.test(text)) return text;
  if (!parseFrameLine(builder.pending, 0)) {
    return builder.pending + (/(?:,|line)$/.test(builder.pending) && !text.startsWith(" ") ? ` ${text}` : text);
  }
  if (!/^\d*,? ?in \S+\s*$/.test(text)) return text;
  frames.pop();
  return builder.pending + text.replace(/^in/, " in");
}

/** Older TensorFlow lists the frames of a traced function as `path:12 name  *`. */
function parseAutographFrame(text: string, logLine: number): Frame | undefined {
  if (!text.includes(":")) return undefined;
  const match =
    /^(?: {4})?(\S[^:]{0,500}(?::\\[^:]{1,500})?\.py|<ipython-input-\S+>):(\d+) ([\w<>]+)(?: +\*+)?\s*$/.exec(text);
  return match ? createFrame(match[1] ?? "", Number(match[2]), match[3], logLine) : undefined;
}

function readSource(builder: TracebackBuilder, text: string, frames: Frame[]): boolean {
  const last = frames.at(-1);
  if (!last) return false;
  const indent = getIndentWidth(text);
  const isFirst = builder.sourceLineCount === 0 && builder.skippedLineCount === 0;
  if (/^[\s~^]+$/.test(text)) {
    if (builder.sourceLineCount === 1 && builder.indent > 0 && !builder.isInterleaved)
      readCarets(frames, text, builder.indent + 2);
  } else if (indent > builder.indent || (isFirst && builder.indent === 0)) {
    // Source is indented by two more than its frame. Anything else may be a progress bar.
    const exact = builder.indent > 0 && indent === builder.indent + 2;
    if (exact ? text.includes("%|") : !/[│└]/.test(text) && isOtherOutput(text)) return false;
    if (isFirst && !builder.isInterleaved && (exact || builder.indent === 0))
      updateLastFrame(frames, { source: normalizeSource(text) });
  } else if (!/^\s*(?:[│└]|\[Previous line repeated|\.\.\.)/.test(text)) {
    return false;
  }
  builder.sourceLineCount += 1;
  return true;
}

function readCarets(frames: Frame[], text: string, margin: number): void {
  const source = frames.at(-1)?.source ?? "";
  const start = getIndentWidth(text) - margin;
  const end = text.trimEnd().length - margin;
  // Python counts columns on the screen, which match offsets only where each letter is one column wide.
  if (start >= 0 && end <= source.length && /^[\x20-\u02ff\u0370-\u0482]*$/.test(source.slice(0, end))) {
    updateLastFrame(frames, { carets: { start, end } });
  }
}
