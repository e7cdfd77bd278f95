import type { OffsetRange } from "../syntax/offset-range.ts";
import { tagWithVariable, type ShellText } from "./expand.ts";
import { sliceWord, createWord, type WordSegment, type ShellWord } from "./word.ts";

/** A segment of Makefile text after expansion. For a reference such as `$(NAME)`, `range` is that of the reference. */
export interface MakeTextSegment extends ShellWord {
  /** The expansion of a reference. Undefined for literal text. */
  inner?: MakeTextSegment[];
}

/** Returns a variable's value: undefined if it is unknown, empty if it is unset. */
export type VariableLookup = (name: string, depth: number) => MakeTextSegment[] | undefined;

const MAX_NESTING = 8;
const MAX_SEGMENT_COUNT = 500;
/** A variable that is built from itself doubles at each step. */
const MAX_LENGTH = 8 * 1024;

/** Replaces the references in a range of a Makefile. A function such as `$(shell …)` is unknown. */
export function expandMake(
  { file, text }: ShellText,
  textRange: OffsetRange,
  lookUpVariable: VariableLookup,
  depth = 0,
): MakeTextSegment[] {
  const textSegments: MakeTextSegment[] = [];
  let length = 0;
  let segments = 0;
  for (let start = textRange.start; start < textRange.end;) {
    const end = findSegmentEnd(text, start, textRange.end);
    const written = text.slice(start, end);
    const range = { file, start, end };
    const name = /^\$(?:[({]([\w.-]+)[)}]|([^$({]))$/.exec(written)?.slice(1).join("");
    const inner = name !== undefined && depth < MAX_NESTING ? lookUpVariable(name, depth + 1) : undefined;
    const literal = written === "$$" ? { text: "$", range: { ...range, start: start + 1 } } : { text: written, range };
    const segment = /^\$(?!\$)/.test(written)
      ? createReferenceSegment(name ?? "", inner, range)
      : createWord([literal], literal.range);
    length += segment.text.length;
    segments += segment.segments.length || 1;
    if (length > MAX_LENGTH || segments > MAX_SEGMENT_COUNT) return [...textSegments, createUnknownSegment(range)];
    textSegments.push(segment);
    start = end;
  }
  return textSegments;
}

function findSegmentEnd(text: string, start: number, limit: number): number {
  let index = start + 1;
  if (text[start] !== "$") {
    while (index < limit && text[index] !== "$") index += 1;
    return index;
  }
  for (let depth = 0; index < limit; index += 1) {
    depth += Number("({".includes(text.charAt(index))) - Number(")}".includes(text.charAt(index)));
    if (depth <= 0) return index + 1;
  }
  return limit;
}

/** Returns a segment for text that is defined elsewhere, such as on the command line. */
export function createValueSegment(segments: WordSegment[], range: OffsetRange): MakeTextSegment {
  return { ...createWord(segments, range), inner: [] };
}

/** The shell interpreter reads this segment as a command substitution with unknown output. */
export function createUnknownSegment(range: OffsetRange): MakeTextSegment {
  return createValueSegment([{ text: "$(make)" }], range);
}

function createReferenceSegment(
  name: string,
  inner: MakeTextSegment[] | undefined,
  range: OffsetRange,
): MakeTextSegment {
  if (!inner) return createUnknownSegment(range);
  const { text, segments } = tagWithVariable(name, joinSegments(inner, range));
  return { text, range, inner, segments: segments.filter((segment) => segment.text !== "") };
}

export function joinSegments(textSegments: MakeTextSegment[], range: OffsetRange): ShellWord {
  return createWord(
    textSegments.flatMap(({ segments }) => segments),
    range,
  );
}

/** Returns an expanded recipe as shell text that maps back to the Makefile. */
export function toShellText(textSegments: MakeTextSegment[], range: OffsetRange): ShellText {
  const whole = joinSegments(textSegments, range);
  const mapToSource = (start: number, end: number): ShellWord =>
    createWord(sliceWord(whole, start, end).segments, findSourceRange(textSegments, start, end) ?? range);
  return { file: range.file, text: whole.text, mapToSource };
}

/** Returns the range of a word: inside the value of a multi-word variable, or else in the referencing text. */
function findSourceRange(
  textSegments: MakeTextSegment[],
  start: number,
  end: number,
  depth = 0,
): OffsetRange | undefined {
  let offset = 0;
  let from: OffsetRange | undefined;
  for (const { text, range, inner } of textSegments) {
    const [head, tail] = [start - offset, end - offset];
    offset += text.length;
    if (head >= text.length) continue;
    const isAmongOthers = inner && !from && tail <= text.length && tail - head < text.trim().length;
    if (isAmongOthers && depth < MAX_NESTING) return findSourceRange(inner, head, tail, depth + 1) ?? range;
    from ??= { ...range, start: range.start + (inner ? 0 : head) };
    if (tail <= text.length) return { ...from, end: inner ? range.end : range.start + tail };
  }
  return undefined;
}
