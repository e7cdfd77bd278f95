/** Lines and columns start at 1, count UTF-16 units and ignore a byte order mark. */
export interface Position {
  line: number;
  column: number;
}

/** `end` is exclusive. */
export interface SourceRange {
  file: string;
  start: Position;
  end: Position;
}

export interface Edit extends SourceRange {
  text: string;
}

export function getPosition(text: string, offset: number): Position {
  let line = 1;
  let lineStart = 0;
  for (
    let newlineOffset = text.indexOf("\n");
    newlineOffset !== -1 && newlineOffset < offset;
    newlineOffset = text.indexOf("\n", newlineOffset + 1)
  ) {
    line += 1;
    lineStart = newlineOffset + 1;
  }
  return { line, column: offset - lineStart + 1 };
}

export function getOffset(text: string, { line, column }: Position): number {
  let lineStart = 0;
  for (let lineNumber = 1; lineNumber < line; lineNumber += 1) {
    const end = text.indexOf("\n", lineStart);
    if (end === -1) return text.length;
    lineStart = end + 1;
  }
  return Math.min(text.length, lineStart + column - 1);
}

export function createSourceRange(file: string, text: string, start: number, end: number): SourceRange {
  return { file, start: getPosition(text, start), end: getPosition(text, end) };
}

/** Applies the edits of one file. Insertions at the same offset keep their order. */
export function applyEdits(text: string, edits: readonly Edit[]): string {
  return edits
    .map((edit) => ({ start: getOffset(text, edit.start), end: getOffset(text, edit.end), text: edit.text }))
    .sort((a, b) => a.start - b.start)
    .reduceRight((result, edit) => result.slice(0, edit.start) + edit.text + result.slice(edit.end), text);
}

export function splitLines(text: string): string[] {
  return text.split(/\r?\n/);
}

export function getIndentation(line: string): string {
  return line.slice(0, line.length - line.trimStart().length);
}

/** Truncates `text` to `maxLength`, including the ellipsis. */
export function truncateText(text: string, maxLength: number): string {
  return text.length <= maxLength ? text : `${text.slice(0, maxLength - 1)}…`;
}

/** Returns the source of a pattern that matches `text` literally. */
export function escapeRegExp(text: string): string {
  return text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
}
