import type { Line } from "../../stream/line.ts";
import { addFrame, updateLastFrame, normalizeSource, TracebackBuilder, startMessage } from "../builder.ts";
import type { TracebackFormat, LineResult } from "../builder.ts";
import { isClassName, isExceptionName, parseExceptionLine } from "../exception-line.ts";
import { createFrame } from "../frame-line.ts";

/** The box that `rich` draws, in which long paths wrap and locals may follow each frame. */
export const rich: TracebackFormat = {
  triggers: ["most recent call last", "│ /", "│ C:", "│ D:", "│ ❱"],
  open(line) {
    if (TOP.test(line.text)) return new TracebackBuilder(rich, line);
    if (!/^\s*│ (?:❱|\S[^│]{0,500}\.py:\d+ )/.test(line.text)) return undefined;
    const builder = new TracebackBuilder(rich, line, { hasHeader: false });
    read(builder, line);
    return builder;
  },
  read,
};

const TOP = /[─-] Traceback \(most recent call last\) [─-]/;
const BOTTOM = /^\s*(?:[╰└]─|\+-)/;
/** A rich box is no wider than a screen. */
const MAX_WIDTH = 1000;

function read(builder: TracebackBuilder, line: Line): LineResult {
  const text = line.text.trim();
  if (/^[│|]/.test(text)) {
    readRow(builder, text.slice(2, MAX_WIDTH).replace(/ ?[│|]$/, ""), line.number);
    return "consumed";
  }
  if (BOTTOM.test(text)) {
    builder.section = "below";
    return "consumed";
  }
  const exception = parseExceptionLine(text);
  if (!exception) return "skipped";
  const { type, message } = exception;
  const expected =
    builder.section === "below" && builder.skippedLineCount === 0 && (isClassName(type) || /^[A-Z][a-z]+$/.test(type));
  if (!expected && !isExceptionName(type)) return "skipped";
  return startMessage(builder, line, type, message);
}

function readRow(builder: TracebackBuilder, row: string, logLine: number): void {
  const marked = /^\s*[❱>?] +\d+ (.*)/.exec(row);
  if (marked) {
    // Guides stand in the indentation, and a wide box has the locals to the right.
    const source = (marked[1] ?? "").replace(/^[\s│|]+/, "").split(/[│╭╰]/, 1)[0] ?? "";
    updateLastFrame(builder.frames, { source: normalizeSource(source) });
  }
  if (marked || !/^[^\s│╭╰]/.test(row) || (!builder.pending && /^\d+(?: |$)/.test(row))) builder.pending = "";
  else readHeading(builder, row, logLine);
}

/** A heading is `path:line in name`. A row that is filled to the edge broke inside a word. */
function readHeading(builder: TracebackBuilder, row: string, logLine: number): void {
  const last = builder.frames.at(-1);
  if (!builder.pending && last && last.logLine >= logLine - 1 && /^[\w<>]+\s*$/.test(row)) {
    updateLastFrame(builder.frames, { name: (last.name ?? "") + row.trim() });
    return;
  }
  const heading = builder.pending + row.trimEnd();
  const match = /^(.+):(\d+) ?in(?: (\S+))?$/.exec(heading);
  if (match) addFrame(builder, createFrame(match[1] ?? "", Number(match[2]), match[3], logLine));
  const whole = match !== null || /^in \S+:\d+$/.test(heading) || heading.length > MAX_WIDTH;
  builder.pending = whole ? "" : heading + (row.endsWith(" ") ? " " : "");
}
