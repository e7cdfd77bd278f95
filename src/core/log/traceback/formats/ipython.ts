import type { Line } from "../../stream/line.ts";
import {
  addFrame,
  getIndentWidth,
  updateLastFrame,
  normalizeSource,
  TracebackBuilder,
  startMessage,
} from "../builder.ts";
import type { TracebackFormat, LineResult } from "../builder.ts";
import { isClassName, isExceptionName, parseExceptionLine } from "../exception-line.ts";
import type { Frame } from "../exception.ts";
import { createFrame } from "../frame-line.ts";
import { isOtherOutput } from "../other-output.ts";

/** IPython from 5 to 9, also as copied from Colab and VS Code, which add links. */
export const ipython: TracebackFormat = {
  triggers: [
    "most recent call last",
    ".py in ",
    "<ipython-input-",
    "Cell In",
    ...["~", "/", "c:", "C:", "d:", "D:"].map((root) => `File ${root}`),
  ],
  open(line) {
    const header = HEADER.exec(line.text);
    if (header) return new TracebackBuilder(ipython, line, { type: header[1] });
    const frame = parseHeading(stripLinks(line.text), line.number);
    return frame && new TracebackBuilder(ipython, line, { hasHeader: false, frames: [frame] });
  },
  read,
};

const HEADER = /^[\s-]*([A-Z_a-z][\w.]*(?:\(\w+\))?) *Traceback \(most recent call last\)\s*$/;
/** Forums turn the hyphens into dashes, or the whole into one sign. */
const ARROW = /^\s*[-–—]*[>→] *(\d+)(?: (.*))?$/;

const HEADINGS = [
  /^File (?<path>\S.{0,1000}?):(?<line>\d+)(?:, in (?<name>[\w.<>]+)|\s*$)/,
  /^(?<path>(?:Cell|Input) In ?\[\d+\])(?:, line (?<line>\d+))?(?:, in (?<name>[\w.<>]+))?/,
  /^(?<path>\S.{0,1000}?\.ipynb) Cell \d/,
  /^(?<path><[\w -]+>|\S.{0,1000}?\.py[cx]?) in(?: (?<name>[\w.<>]+)(?:\(|$| line)|\s*$| ?\()/,
];

function read(builder: TracebackBuilder, line: Line): LineResult {
  const text = stripLinks(line.text);
  const arrow = ARROW.exec(text);
  if (arrow) {
    // An arrow whose heading was lost, as `<ipython-input-3>` is in Markdown, must not change the frame above it.
    if (builder.sourceLineCount === 0)
      updateLastFrame(builder.frames, { line: Number(arrow[1]), source: normalizeSource(arrow[2] ?? "") });
    builder.sourceLineCount += 1;
    return "consumed";
  }
  if (/^\s*(?:\d+(?:\s|$)|\(\.\.\.\)|\[\.\.\. skipping)/.test(text) && !text.includes("%|")) return "consumed";
  const exception = parseExceptionLine(text);
  if (exception && isTheException(builder, exception.type))
    return startMessage(builder, line, exception.type, exception.message);
  const frame = parseHeading(text, line.number);
  if (frame) {
    addFrame(builder, frame);
    builder.pending = frame.cell && getIndentWidth(text) > 0 ? "source" : "";
    return "consumed";
  }
  // A syntax error quotes its line as CPython does, with no number.
  if (builder.pending) updateLastFrame(builder.frames, { source: normalizeSource(text) });
  builder.pending = "";
  return getIndentWidth(text) > 0 && !isOtherOutput(text) ? "consumed" : "skipped";
}

function isTheException(builder: TracebackBuilder, type: string): boolean {
  if (builder.type) return type === builder.type || isExceptionName(type);
  return isExceptionName(type) || (builder.sourceLineCount > 0 && isClassName(type));
}

function parseHeading(text: string, logLine: number): Frame | undefined {
  const heading = text.trim();
  for (const pattern of HEADINGS) {
    const { path, line = "", name } = pattern.exec(heading)?.groups ?? {};
    if (path !== undefined) return createFrame(path, Number(line), name, logLine);
  }
  return undefined;
}

function stripLinks(text: string): string {
  if (!text.includes("](") && !text.includes("<a href")) return text;
  return text.replace(
    /\[([^[\]]{1,1000})\]\((?:https?|file|vscode[\w-]*):[^\s)]{0,2000}\)|<a href=[^<>]{1,2000}>|<\/a>/g,
    "$1",
  );
}
