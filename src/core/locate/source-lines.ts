import type { Frame } from "../log/traceback/exception.ts";
import type { AnalysisContext } from "../workspace/analysis-context.ts";
import { getIndentation, splitLines } from "../text/text.ts";

export interface LineMatch {
  line: number;
  /** `moved`: the quoted source is on another line now. `changed`: it is gone, so the number was kept. */
  drift?: "moved" | "changed";
}

/** Returns the lines of `file`, or none if it cannot be read. */
export function readLines(file: string, context: AnalysisContext): Promise<string[]> {
  return context.memoize(`lines ${file}`, async () => {
    const source = await context.read(file);
    return source ? splitLines(source.text) : [];
  });
}

/**
 * Returns the current line of the frame's statement. Among equal lines, prefers the frame's function, then the nearest.
 */
export function findLine(frame: Frame, lines: readonly string[]): LineMatch {
  const quoted = normalizeSource(frame.source ?? "");
  if (lines.length === 0) return { line: frame.line };
  if (!quoted) return frame.line > lines.length ? { line: frame.line, drift: "changed" } : { line: frame.line };
  if (matchesSource(quoted, lines[frame.line - 1] ?? "", MIN_SOURCE_LENGTH)) return { line: frame.line };
  const getDistance = (line: number): number => Math.abs(line - frame.line);
  const word = getLongestWord(frame.source ?? "");
  const matches = lines
    .flatMap((text, index) =>
      text.includes(word) && matchesSource(quoted, text, 3 * DISTINCT_LENGTH) ? [index + 1] : [],
    )
    .sort((a, b) => getDistance(a) - getDistance(b))
    .slice(0, MAX_MATCHES);
  const inFunction = matches.find((line) => findEnclosingFunction(lines, line) === getFunctionName(frame));
  // Outside the frame's function, only an unambiguous match counts.
  const isUnambiguous = !getFunctionName(frame) || (matches.length === 1 && quoted.length >= DISTINCT_LENGTH);
  const line = quoted.length < MIN_SOURCE_LENGTH ? undefined : (inFunction ?? (isUnambiguous ? matches[0] : undefined));
  return line === undefined ? { line: frame.line, drift: "changed" } : { line, drift: "moved" };
}

/** Returns whether `lines` define the frame's function. Every file has top-level code. */
export function hasFunction(frame: Frame, lines: readonly string[]): boolean {
  const name = getFunctionName(frame);
  return !name || name === TOP_LEVEL || lines.some((text) => text.includes(name) && getDefinedName(text) === name);
}

const MAX_MATCHES = 50;
/** A closing bracket or `else:` could be any of many. */
const MIN_SOURCE_LENGTH = 6;
const DISTINCT_LENGTH = 12;
const TOP_LEVEL = "<module>";

/** Removes what formatters, Markdown and decoding change: whitespace, `*`, `_`, quotes, carets and Latin-1 letters. */
function normalizeSource(text: string): string {
  return text.replace(/[\s*_`'"‘’“”\\…^~\x80-\xff\ufffd]/g, "");
}

/** The quoted line may be truncated by a panel border or joined to the next line, and its comment may have changed. */
function matchesSource(quoted: string, text: string, minimumPrefixLength: number): boolean {
  const normalized = normalizeSource(text);
  if (normalized.startsWith(quoted))
    return normalized === quoted || normalized[quoted.length] === "#" || quoted.length >= minimumPrefixLength;
  if (normalized.length >= minimumPrefixLength && quoted.startsWith(normalized)) return true;
  const code = normalized.split("#", 1)[0] ?? "";
  return code !== "" && code === quoted.split("#", 1)[0];
}

function getLongestWord(source: string): string {
  const words = source.split("#", 1)[0]?.match(/[a-z]+/gi) ?? [];
  return words.reduce((longest, word) => (word.length > longest.length ? word : longest), "");
}

/** IPython qualifies a method with its class. Comprehensions and lambdas have no name of their own. */
function getFunctionName({ name }: Frame): string | undefined {
  return name === TOP_LEVEL ? name : /^\w+$/.exec(name?.split(".").at(-1) ?? "")?.[0];
}

function getDefinedName(text: string): string | undefined {
  return /^\s*(?:async )?(?:def|class) (\w+)/.exec(text)?.[1];
}

function findEnclosingFunction(lines: readonly string[], line: number): string {
  let indent = getIndentation(lines[line - 1] ?? "").length;
  for (let index = line - 2; index >= 0 && indent > 0; index -= 1) {
    const text = lines[index] ?? "";
    if (getIndentation(text).length >= indent || !/^\s*[a-z]/.test(text)) continue;
    const name = getDefinedName(text);
    if (name) return name;
    indent = getIndentation(text).length;
  }
  return TOP_LEVEL;
}
