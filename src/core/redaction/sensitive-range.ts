/** The offsets of sensitive text, `end` exclusive. */
export interface SensitiveRange {
  start: number;
  end: number;
}

/** One class of sensitive text. `find` must take time linear in the length of `text`. */
export interface RedactionRule {
  placeholder: string;
  find: (text: string) => SensitiveRange[];
  /** Returns the strings to replace in all other text too, once `value` has been found. */
  getPropagatedValues?: (value: string) => string[];
}

/** Returns the range of each match of `pattern` (flags `dg`) in `text`: its group `value`, or else the whole match. */
export function findRanges(
  text: string,
  pattern: RegExp,
  predicate: (value: string, match: RegExpExecArray) => boolean = () => true,
): SensitiveRange[] {
  return [...text.matchAll(pattern)].flatMap((match) => {
    const [start, end] = match.indices?.groups?.value ?? [match.index, match.index + match[0].length];
    return predicate(text.slice(start, end), match) ? [{ start, end }] : [];
  });
}

/** Returns the match of the sticky `pattern` at `offset` in `text`. */
export function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

/** Replaces each of `ranges`, which may overlap, by `placeholder`. Line breaks and indentation are preserved. */
export function replaceRanges(text: string, ranges: readonly SensitiveRange[], placeholder: string): string {
  let result = "";
  let offset = 0;
  for (const { start, end } of ranges.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    if (end <= offset) continue;
    const lineStart = Math.max(start, offset);
    result += text.slice(offset, lineStart) + text.slice(lineStart, end).replaceAll(/\S.*/g, placeholder);
    offset = end;
  }
  return result + text.slice(offset);
}
