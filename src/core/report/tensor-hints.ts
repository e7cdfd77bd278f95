import { selectRecords, type ProbeFrame, type ProbeTensor } from "../log/observations/probe-record.ts";
import type { LocatedFrame } from "../locate/locations.ts";
import type { Diagnosis } from "./diagnosis.ts";

/** A label for the position after a tensor's name. `line` and `column` are one-based. */
export interface TensorHint {
  line: number;
  column: number;
  label: string;
  tooltip: string;
}

const MAX_STATEMENT_LINE_COUNT = 40;
const MAX_LINE_LENGTH = 2000;
const STRING_OR_COMMENT = /"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|#.*/g;

/**
 * Returns the hints for the tensors that the probe saw in the statements of `file` on the failing stack. `getLine`
 * returns the current text of a one-based line.
 */
export function findTensorHints(
  { incident, placement }: Diagnosis,
  file: string,
  getLine: (line: number) => string | undefined,
): TensorHint[] {
  const record = selectRecords(incident.records, "tensors").at(-1);
  if (!record || placement.location?.drift === "changed") return [];
  const stackFrames = placement.stacks.flatMap(({ frames }) => frames.toReversed());
  const hintedLines = new Set<number>();
  return record.frames.flatMap((frame) => {
    const local = stackFrames.find((candidate) => candidate.local && isSameFrame(candidate, frame))?.local;
    // In a recursion, the innermost call supplies the values.
    if (local?.file !== file || hintedLines.has(local.line)) return [];
    hintedLines.add(local.line);
    const source = readStatement(local.line, getLine);
    return frame.tensors.flatMap((tensor) => {
      const end = findReferenceEnd(source, tensor.name);
      if (end === undefined) return [];
      const lines = source.slice(0, end).split("\n");
      return {
        line: local.line + lines.length - 1,
        column: (lines.at(-1)?.length ?? 0) + 1,
        label: `: ${formatTensor(tensor)}`,
        tooltip: `Shape, dtype and device of ${tensor.name} when the inspected run failed`,
      };
    });
  });
}

function formatTensor({ shape, dtype, device }: ProbeTensor): string {
  return `[${shape.join(", ")}] ${dtype} ${device}`;
}

/** A notebook's traceback names a cell, or abbreviates the home directory, where the probe has the real path. */
function isSameFrame({ path, line, name, cell }: LocatedFrame, frame: ProbeFrame): boolean {
  if (line !== frame.line) return false;
  if (!cell) return frame.path.endsWith(path.replace(/^~/, ""));
  return (name === undefined || name.startsWith("<") ? "<module>" : name) === frame.function;
}

/** Returns the text from `firstLine` up to the first line that closes all of its brackets. */
function readStatement(firstLine: number, getLine: (line: number) => string | undefined): string {
  const lines: string[] = [];
  let depth = 0;
  let isContinued = true;
  while (isContinued && lines.length < MAX_STATEMENT_LINE_COUNT) {
    const text = (getLine(firstLine + lines.length) ?? "").slice(0, MAX_LINE_LENGTH);
    const code = maskLiterals(text);
    lines.push(text);
    for (const character of code) depth += getDepthChange(character);
    isContinued = depth > 0 || code.endsWith("\\");
  }
  return lines.join("\n");
}

/** Returns the offset after the first occurrence of `name` in `source` that reads it. */
function findReferenceEnd(source: string, name: string): number | undefined {
  const code = maskLiterals(source);
  const isIdentifierPart = (character = ""): boolean => /[\p{L}\p{N}_]/u.test(character);
  let start = name ? source.indexOf(name, findValueStart(code)) : -1;
  for (; start !== -1; start = source.indexOf(name, start + 1)) {
    const end = start + name.length;
    const isWholeName = !isIdentifierPart(code[start - 1]) && code[start - 1] !== "." && !isIdentifierPart(code[end]);
    const isKeyword = /^ *=(?!=)/.test(code.slice(end));
    if (code[start] === name[0] && isWholeName && !isKeyword) return end;
  }
  return undefined;
}

/** Returns the offset after an assignment's targets, or 0. */
function findValueStart(code: string): number {
  let depth = 0;
  for (const { 0: token, index } of code.matchAll(/[-+*/%@&|^<>=!:]?=|[()[\]{}]/g)) {
    depth += getDepthChange(token);
    if (token === "=" && depth === 0) return index + 1;
  }
  return 0;
}

/** Replaces strings and comments with spaces, so that offsets are preserved. */
function maskLiterals(source: string): string {
  return source.replace(STRING_OR_COMMENT, (literal) => " ".repeat(literal.length));
}

function getDepthChange(token: string): number {
  return Number("([{".includes(token)) - Number(")]}".includes(token));
}
