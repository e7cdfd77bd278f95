import type { Line } from "../../stream/line.ts";
import { addFrame, addMessageLine, updateLastFrame, normalizeSource, TracebackBuilder } from "../builder.ts";
import type { TracebackFormat, LineResult } from "../builder.ts";
import { isClassName, isExceptionName, parseExceptionLine } from "../exception-line.ts";
import { createFrame } from "../frame-line.ts";

/** pytest's failure report. In the long style a frame's location follows its source and the message. */
export const pytest: TracebackFormat = {
  triggers: ["__ test", "__ Test", "__ ERROR ", ...[..."0123456789"].map((digit) => `${digit}: in `)],
  open(line) {
    if (TITLE.test(line.text)) return new TracebackBuilder(pytest, line, { hasHeader: false });
    if (!LOCATION.exec(line.text)?.[3]) return undefined;
    const builder = new TracebackBuilder(pytest, line, { hasHeader: false });
    read(builder, line);
    return builder;
  },
  read,
};

const TITLE = /^_+ (?:test|Test|ERROR ).* _+$/;
/** The function follows in the short style, and the exception's type in the last entry of the long one. */
const LOCATION = /^(\S.{0,1000}?\.py):(\d+):(?: in (\S+)| ([A-Za-z_]\w*))?\s*$/;

function read(builder: TracebackBuilder, line: Line): LineResult {
  const { text } = line;
  const location = LOCATION.exec(text);
  if (location) {
    const [, path = "", number, name, type] = location;
    addFrame(builder, {
      ...createFrame(path, Number(number), name, line.number),
      source: name ? undefined : normalizeSource(builder.pending),
    });
    builder.pending = "";
    if (type) Object.assign(builder, { type: builder.type || type, stage: "closed" });
    return "consumed";
  }
  if (/^E(?: {3}|$)/.test(text)) {
    readMessageLine(builder, line);
    return "consumed";
  }
  if (/^(?:={3}|-{3}|_{3})/.test(text)) return "ended";
  if (text.startsWith("> ")) builder.pending = text.slice(1);
  else if (text.startsWith("    ") && builder.sourceLineCount === 0 && builder.frames.at(-1)?.name) {
    updateLastFrame(builder.frames, { source: normalizeSource(text) });
  }
  builder.sourceLineCount += 1;
  // The rest is source, separators and the values of arguments.
  return /^(?:[\s>]|_ _|\w+ += )/.test(text) ? "consumed" : "skipped";
}

function readMessageLine(builder: TracebackBuilder, line: Line): void {
  const text = line.text.slice(1).trim();
  if (builder.messageLine !== undefined) return addMessageLine(builder, text);
  const exception = parseExceptionLine(text);
  const named = exception && (isExceptionName(exception.type) || isClassName(exception.type));
  builder.messageLine = line.number;
  builder.type = named ? exception.type : text.startsWith("assert") ? "AssertionError" : "";
  addMessageLine(builder, named ? exception.message : text);
}
