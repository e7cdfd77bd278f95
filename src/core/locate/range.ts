import type { Frame } from "../log/traceback/exception.ts";
import { getIndentation, type Position } from "../text/text.ts";

/** Returns the range that Python's carets underline, or else of the statement at `line` without its comment. */
export function getFrameRange(
  frame: Frame,
  line: number,
  lines: readonly string[],
): { start: Position; end: Position } {
  const text = lines[line - 1] ?? "";
  const margin = text.trim() ? getIndentation(text).length : 0;
  const { carets, source = "" } = frame;
  const exact = carets && text.startsWith(source.slice(0, carets.end), margin) ? carets : undefined;
  const start = { line, column: margin + (exact?.start ?? 0) + 1 };
  // Carets that stop at an open bracket belong to an expression that goes on below.
  return { start, end: findStatementEnd(lines, start, exact ? margin + exact.end : text.length) };
}

const MAX_STATEMENT_LINES = 20;
const MAX_SCANNED_LENGTH = 2000;
const STRING_OR_DELIMITER = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[#()[\]{}]/g;

/** Returns the end of the code that begins at `start`: column `stop`, or a later line if brackets are open there. */
function findStatementEnd(lines: readonly string[], start: Position, stop: number): Position {
  let depth = 0;
  let first: Position | undefined;
  for (let line = start.line; line < start.line + MAX_STATEMENT_LINES; line += 1) {
    const from = first ? 0 : start.column - 1;
    let code = (lines[line - 1] ?? "").slice(from, first ? undefined : stop);
    for (const { 0: token, index } of code.slice(0, MAX_SCANNED_LENGTH).matchAll(STRING_OR_DELIMITER)) {
      if (token === "#") {
        code = code.slice(0, index);
        break;
      }
      if ("([{".includes(token)) depth += 1;
      else if (")]}".includes(token)) depth -= 1;
    }
    const end = { line, column: from + code.trimEnd().length + 1 };
    first ??= end;
    if (depth <= 0 && !code.endsWith("\\")) return end;
  }
  return first ?? start;
}
