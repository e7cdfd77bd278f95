import { extractEmbeddedLines } from "../stream/embedded.ts";
import type { Line } from "../stream/line.ts";
import { createUnionPattern } from "../../text/patterns.ts";
import { findNameStart } from "./exception-line.ts";
import { FRAME_ANYWHERE } from "./frame-line.ts";
import { MAX_LINE_LENGTH } from "./limits.ts";

/**
 * Splits a line in which traceback parts follow other text: a header after a progress bar or a prompt, frames of
 * several processes, or a whole traceback on one line. Returns undefined if there is nothing to split.
 */
export function splitConcatenatedLine(line: Line): Line[] | undefined {
  const { text } = line;
  if (text.includes("&") && IN_HTML.test(text)) return toLines(line, [decodeEntities(text)]);
  if (!CONTAINS_PART.test(text) || PLAIN_FRAME.test(text)) return undefined;
  if (!MAY_BE_CONCATENATED.test(text) || (text.length < MAX_LINE_LENGTH && HAS_MARGIN.test(text))) return undefined;
  if (text.includes("last):\\n") && !/last\): +(?:> )?File/.test(text)) {
    const embedded = ESCAPED.test(text) && extractEmbeddedLines(text.replace(/['"](?=Traceback \(most)/, "\\n"));
    return embedded ? toLines(line, embedded.lines) : undefined;
  }
  const starts = [...new Set([0, ...findSplitOffsets(text)])].sort((a, b) => a - b);
  const pieces = starts.map((start, index) => text.slice(start, starts[index + 1]).trim()).filter(Boolean);
  return pieces.length > 1 ? toLines(line, pieces) : undefined;
}

/** Two fast tests that reject nearly every line. */
const CONTAINS_PART = /call last\)|File ["“]|terminate called|what\(\):/;
const PLAIN_FRAME = /^ *File "[^"]*", line \d+, in [\w<>]+$/;
/** A frame or an exception as dashboards and alert mails show it. */
const IN_HTML = /^\s*File &(?:quot|#34);|^[\w.]{1,120}Error: [^&]{0,300}&(?:#39|#x27|quot|lt);/;
const ENTITIES: Record<string, string> = { quot: '"', "#34": '"', "#39": "'", "#x27": "'", lt: "<", gt: ">", amp: "&" };
/** One of the parts with something before it, or a header or frame with something after it. */
const MAY_BE_CONCATENATED =
  /call last\):? *\S{2}|[^\s>*`] *Traceback \(most|[^\s>*`|] *File ["“]|\S *(?:terminate called after|what\(\):|[╭┌]─)|", line \d+, in \S+ +\w/;
/** Formats with a left margin: loguru's values, rich, exception groups, pytest and Dynamo's comments. */
const HAS_MARGIN = /^\s*(?:[│|└]|E {3}|# File|[╭┌+][─-]|\+ Exception Group)/;
/** An old DataLoader's `KeyError`, whose message is a repr, and the fields of JSON loggers. */
const ESCAPED = /^\w+Error: ['"]|"(?:exc_info|exception|traceback|stack_?trace|py_callstack)": ?"/i;

/** Parts that are a line of their own. IPython's header has the type in front and no colon. */
const WHOLE_LINES = createUnionPattern(
  [
    /[╭┌]─{1,500} Traceback \(most recent call last\) ─{1,500}[╮┐]/,
    /(?:Original )?Traceback \(most recent call last\):/,
    /\b[A-Z]\w{1,60} {0,60}Traceback \(most recent call last\)(?!:)/,
    /The above exception was the direct cause of the following exception:/,
    /During handling of the above exception, another exception occurred:/,
    /from user code:|Traceback of forward call that caused the error:/,
    /(?:Current thread|Thread) 0x[\da-f]{1,16} \(most recent call first\):/,
  ],
  "g",
);
/** Parts that start a line. */
const LINE_STARTS = /terminate called after throwing|what\(\):|Fatal Python error:| \(Triggered internally/g;
const IPYTHON_LINE_STARTS = createUnionPattern(
  [
    /Cell In ?\[|Input In \[|File \S{1,500}:\d{1,9}, in /,
    /(?<=[ )])(?<!File )(?:[/~<]|[A-Za-z]:\\)\S{1,500} in [\w<]/,
    /(?<= )-{1,4}> ?\d/,
  ],
  "g",
);
const EXCEPTION_NAME_ENDS = /(?:Error|Exception): |KeyboardInterrupt\b/g;

function findSplitOffsets(text: string): number[] {
  const findMatchOffsets = (pattern: RegExp): number[] => [...text.matchAll(pattern)].map((match) => match.index);
  const frames = [...text.matchAll(FRAME_ANYWHERE)];
  const wholeLines = [...text.matchAll(WHOLE_LINES)];
  const isIPython = /call last\) [^─-]/.test(text);
  const starts = [...frames, ...wholeLines].map((match) => match.index);
  starts.push(...findMatchOffsets(LINE_STARTS), ...(isIPython ? findMatchOffsets(IPYTHON_LINE_STARTS) : []));
  const exceptions = findMatchOffsets(EXCEPTION_NAME_ENDS);
  if (starts.length <= 1 && (frames.length === 0 || exceptions.length === 0)) return starts;
  return [
    ...starts,
    ...wholeLines.map((match) => match.index + match[0].length),
    ...frames.map((frame) => findFrameEnd(text, frame.index + frame[0].length)),
    ...exceptions.map((end) => findNameStart(text, end)),
  ];
}

function findFrameEnd(text: string, endOfNumber: number): number {
  // Markdown drops `<module>`, which leaves the source in the name's place.
  const name = /^,? in(?: [\w<>]+(?= |$)(?! =))?/.exec(text.slice(endOfNumber, endOfNumber + 200));
  return endOfNumber + (name?.[0].length ?? 0);
}

function decodeEntities(text: string): string {
  return text.replace(/&(quot|#34|#39|#x27|lt|gt|amp);/g, (entity, name: string) => ENTITIES[name] ?? entity);
}

function toLines(line: Line, texts: string[]): Line[] {
  return texts.map((text) => ({ ...line, text }));
}
