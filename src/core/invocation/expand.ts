import { getBaseName, getDirectoryName, resolve } from "../workspace/paths.ts";
import type { ShellState } from "./shell-state.ts";
import { MAX_WORDS, readToken, splitCommands, type Part, type Token } from "../syntax/shell-tokens.ts";
import { sliceWord, createWord, type WordSegment, type ShellWord } from "./word.ts";

/** Shell source text: a script, or the command line if `file` is undefined. */
export interface ShellText {
  file?: string;
  text: string;
  /** Maps a range of generated text, such as an expanded recipe, to its source. */
  mapToSource?: (start: number, end: number) => ShellWord;
}

/** A variable that is built from itself doubles at each step. */
const MAX_WORD_LENGTH = 16 * 1024;
const MAX_SEGMENT_COUNT = 500;

const MAX_NESTING = 8;

/** Returns the words that `token` expands to. `split: false` disables field splitting, as in an assignment. */
export function expandToken(source: ShellText, token: Token, state: ShellState, split = true, depth = 0): ShellWord[] {
  const { range } = getSourceWord(source, token);
  const words: ShellWord[] = [];
  let segments: WordSegment[] = [];
  const flushWord = (): void => {
    if (segments.length > 0) words.push(createWord(segments, range));
    segments = [];
  };
  for (const part of token.parts.slice(0, MAX_SEGMENT_COUNT)) {
    const text = source.text.slice(part.start, part.end);
    if (!part.isExpansion) {
      if (text || token.parts.length === 1)
        segments.push(...(text || !source.mapToSource ? getSourceWord(source, part).segments : [{ text }]));
      continue;
    }
    const values = (depth < MAX_NESTING ? evaluateExpansion(source, part, state, depth + 1) : undefined) ?? [
      createWord([{ text }], range),
    ];
    const fields = split && !part.quoted ? values.flatMap(splitFields) : values;
    if (part.quoted && !text.includes("@") && fields.every((field) => field.text === "")) segments.push({ text: "" });
    const isWhole = !source.mapToSource && fields.length === 1 && fields[0]?.segments.length === 1;
    const reference = { range: { file: source.file, start: part.start, end: part.end }, sourceText: text };
    for (const [position, field] of fields.slice(0, MAX_WORDS - words.length).entries()) {
      if (position > 0 && split) flushWord();
      else if (position > 0) segments.push({ text: " " });
      if (field.text.length < MAX_WORD_LENGTH && segments.length + field.segments.length < MAX_SEGMENT_COUNT)
        segments.push(...field.segments.map((segment) => (isWhole ? { ...segment, reference } : segment)));
    }
    // Fields of a multi-word variable keep their range in its assignment, so options can be inserted there.
    if (split && fields.length > 1 && token.parts.every((other) => other === part || other.start === other.end)) {
      return fields.slice(0, MAX_WORDS).map((field) => ({ ...field, range: getLiteralRange(field) ?? range }));
    }
  }
  flushWord();
  return words;
}

function getSourceWord({ file, text, mapToSource: origin }: ShellText, { start, end }: Part | Token): ShellWord {
  const range = { file, start, end };
  return origin?.(start, end) ?? createWord([{ text: text.slice(start, end), range }], range);
}

/** Returns false if `word` contains an expansion with an unknown value. */
export function isFullyExpanded(word: ShellWord): boolean {
  return word.segments.every((segment) => segment.range !== undefined || !/[$`]/.test(segment.text));
}

function getLiteralRange({ segments }: ShellWord): ShellWord["range"] | undefined {
  return segments.length === 1 ? segments[0]?.range : undefined;
}

function splitFields(word: ShellWord): ShellWord[] {
  if (!isFullyExpanded(word) && word.segments.length === 1) return [word];
  return [...word.text.matchAll(/\S+/g)].map((match) => sliceWord(word, match.index, match.index + match[0].length));
}

function evaluateExpansion(source: ShellText, part: Part, state: ShellState, depth: number): ShellWord[] | undefined {
  const text = source.text.slice(part.start, part.end);
  const { range } = getSourceWord(source, part);
  if (text.startsWith("$((")) return evaluateArithmetic(text.slice(3, -2), state, range, getFirstFactor(source, part));
  if (/^(?:\$\(|`)/.test(text)) {
    const output = evaluateSubstitution(
      source,
      part.start + (text.startsWith("`") ? 1 : 2),
      part.end - 1,
      state,
      depth,
    );
    return output === undefined ? undefined : [createWord([{ text: output }], range)];
  }
  const [head = "", name = "", index, operator = ""] =
    /^\$\{?(?:env:)?(\w+|[@*#])(?:\[(\w+|[@*])\])?(:?[-=?+]|[:%])?/.exec(text) ?? [];
  const values = getVariable(name, index, state, range);
  const rest = text.slice(head.length, -1);
  const isSet = values?.some((word) => word.text !== "") ?? false;
  const operand = (): ShellWord[] =>
    expandToken(source, readToken(source.text, part.start + head.length, part.end - 1, true), state, false, depth);
  if (/[-=]/.test(operator) && !isSet) {
    const fallback = operand().map((word) => tagWithVariable(name, word));
    if (operator.endsWith("=")) state.variables.set(name, fallback);
    return fallback;
  }
  if (operator.endsWith("+")) return isSet ? operand() : [];
  if (operator === ":") return /^[@*]$/.test(name) ? state.positional.slice(Number(rest) || 1) : undefined;
  if (operator === "%")
    return rest === "/*" && values?.[0] ? [createWord([{ text: getDirectoryName(values[0].text) }], range)] : undefined;
  return operator || !rest ? values : undefined;
}

function getVariable(
  name: string,
  index: string | undefined,
  state: ShellState,
  range: ShellWord["range"],
): ShellWord[] | undefined {
  const createComputedWords = (text: string): ShellWord[] => [createWord([{ text }], range)];
  if (name === "@" || name === "*") return state.positional.slice(1);
  if (name === "#") return createComputedWords(String(Math.max(0, state.positional.length - 1)));
  if (/^\d+$/.test(name)) return state.positional.slice(Number(name), Number(name) + 1);
  if (name === "BASH_SOURCE") return state.positional.slice(0, 1);
  if (name === "PWD") return createComputedWords(state.cwd);
  const members = state.variables.get(name);
  const words = members?.map((word) =>
    tagWithVariable(members.length > 1 && /[@*]/.test(index ?? "") ? "" : name, word),
  );
  if (index === "@" || index === "*") return words;
  const position = Number(index ?? 0);
  return Number.isNaN(position) ? undefined : words?.slice(position, position + 1);
}

export function tagWithVariable(name: string, word: ShellWord): ShellWord {
  if (/^\d/.test(name)) return word;
  const getVariable = /\s/.test(word.text.trim()) ? "" : name;
  return {
    ...word,
    segments: word.segments.map((segment) => ({ ...segment, variable: segment.variable ?? getVariable })),
  };
}

/** Returns the first factor of a product of literals. Editing it scales the product and preserves the expression. */
function getFirstFactor(source: ShellText, part: Part): ShellWord | undefined {
  const [, opening = "", digits] =
    /^(\$\(\( *)(\d+)[ *][\d *]*\)\)$/.exec(source.text.slice(part.start, part.end)) ?? [];
  const start = part.start + opening.length;
  return digits === undefined ? undefined : getSourceWord(source, { ...part, start, end: start + digits.length });
}

/** Evaluates products and quotients, which scripts use to derive one batch size from another. */
function evaluateArithmetic(
  expression: string,
  state: ShellState,
  range: ShellWord["range"],
  factor?: ShellWord,
): ShellWord[] | undefined {
  const [first = "", ...rest] = expression.replace(/[\s${}]/g, "").split(/([*/])/);
  const getTermWord = (term: string): ShellWord | undefined => getVariable(term, undefined, state, range)?.[0];
  const getTermValue = (term: string): number => Number(/^\d/.test(term) ? term : getTermWord(term)?.text);
  let value = getTermValue(first);
  for (let position = 0; position < rest.length; position += 2) {
    const operand = getTermValue(rest[position + 1] ?? "");
    value = rest[position] === "*" ? value * operand : Math.floor(value / operand);
  }
  const basis = /^\d/.test(first) ? factor : getTermWord(first);
  const divisors = rest.filter((_, index) => rest[index - 1] === "/");
  return Number.isFinite(value) ? [createWord([{ text: String(value), basis, divisors }], range)] : undefined;
}

/** Returns the output of a command substitution that computes a path, such as `$(dirname "$0")`. */
function evaluateSubstitution(
  source: ShellText,
  start: number,
  end: number,
  state: ShellState,
  depth: number,
): string | undefined {
  let { cwd } = state;
  let output: string | undefined;
  for (const { tokens } of splitCommands(source.text, start, end)) {
    const words = tokens.flatMap((token) => expandToken(source, token, state, false, depth));
    const [program, argument = ""] = words.map(({ text }) => text).filter((text) => !text.startsWith("-"));
    if (!words.every(isFullyExpanded)) return undefined;
    if (program === "cd") cwd = resolve(cwd, argument);
    else if (program === "pwd") output = cwd;
    else if (program === "dirname") output = getDirectoryName(argument);
    else if (program === "basename") output = getBaseName(argument);
    else if (program === "realpath" || program === "readlink") output = resolve(cwd, argument);
    else return undefined;
  }
  return output;
}
