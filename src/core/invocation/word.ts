import type { OffsetRange } from "../syntax/offset-range.ts";

/** One word of a command, after expansion and quote removal. */
export interface ShellWord {
  /** An unknown expansion, such as `$(date)`, stays as written. */
  text: string;
  /** The whole word in its command, with any quotes. */
  range: OffsetRange;
  /** Their concatenation is `text`. */
  segments: WordSegment[];
  /** The word that this one was sliced from. */
  parent?: ShellWord;
}

export interface WordSegment {
  text: string;
  /** The source range of this text. For a variable it is in the assignment. Undefined if unknown. */
  range?: OffsetRange;
  /** The shell variable that supplied it. Empty if that variable contains several words. */
  variable?: string;
  /** The expansion, such as `$SIZE`, that produced exactly this text. */
  reference?: { range: OffsetRange; sourceText: string };
  /** It was assigned in a branch or loop that may not be the one that ran. */
  isUncertain?: boolean;
  /** The value that arithmetic scaled to give this text. */
  basis?: ShellWord;
  /** The variables that this arithmetic divides by. */
  divisors?: string[];
}

export function createWord(segments: WordSegment[], range: OffsetRange): ShellWord {
  return { text: segments.map((segment) => segment.text).join(""), range, segments };
}

/**
 * Returns the part of `word` from `start` to `end`, such as the value of `--name=value`. It keeps the range of `word`.
 */
export function sliceWord(word: ShellWord, start: number, end = word.text.length): ShellWord {
  let offset = 0;
  const segments = word.segments.flatMap((segment): WordSegment[] => {
    const from = Math.max(0, start - offset);
    const to = Math.min(segment.text.length, end - offset);
    offset += segment.text.length;
    if (from >= to) return [];
    const range = segment.range && {
      ...segment.range,
      start: segment.range.start + from,
      end: segment.range.start + to,
    };
    const reference = to - from === segment.text.length ? segment.reference : undefined;
    return [{ ...segment, text: segment.text.slice(from, to), range, reference }];
  });
  return { ...createWord(segments, word.range), parent: word.parent ?? word };
}

/** Returns the value of the last option in `names`, written as `--name value` or `--name=value`. `_` matches `-`. */
export function getOptionValue(words: readonly ShellWord[], ...names: string[]): ShellWord | undefined {
  const expectedNames = names.map(toDashCase);
  const index = words.findLastIndex((word) => expectedNames.includes(toDashCase(word.text.split("=", 1)[0] ?? "")));
  const word = words[index];
  return word?.text.includes("=") ? sliceWord(word, word.text.indexOf("=") + 1) : word && words[index + 1];
}

export function toDashCase(name: string): string {
  return name.replaceAll("_", "-");
}
