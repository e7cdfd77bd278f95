import type { Line, LogExcerpt, ReadLineHistory } from "../log/stream/line.ts";

import { truncateText } from "../text/text.ts";
import { formatException, getExceptionChain, MIN_PROGRESS_COUNT, type FailureOccurrence } from "./occurrence.ts";
import { isPassedProbe, SEARCH_ATTEMPT, mentionsFramework, findProgressMarker } from "./progress-markers.ts";

const MAX_EXCERPT_LINE_LENGTH = 500;
const MAX_EXCERPT_LINE_COUNT = 150;
const LOOKBEHIND_LINE_COUNT = 40;
const EXCERPT_LOOKBEHIND_LINE_COUNT = 5;

/** Returns the lines of `occurrence` and those directly before it, from `startLine` on. */
export function readContext(
  { firstLine, lastLine }: FailureOccurrence,
  readLineHistory: ReadLineHistory,
  startLine: number,
): Line[] {
  const lineCount = Math.min(lastLine - firstLine + 1, MAX_EXCERPT_LINE_COUNT) + LOOKBEHIND_LINE_COUNT;
  return readLineHistory(lastLine + 1, lineCount).filter(({ number }) => number >= startLine);
}

/** Stores in `occurrence` what `lines`, the result of `readContext`, show. */
export function addContext(occurrence: FailureOccurrence, lines: readonly Line[]): void {
  const { firstLine, processKey, failure, progressBefore } = occurrence;
  for (const { number, text } of lines.toReversed()) {
    if (progressBefore.length >= MIN_PROGRESS_COUNT) break;
    const marker = number < firstLine && findProgressMarker(text.slice(0, MAX_EXCERPT_LINE_LENGTH));
    if (marker === "progress") progressBefore.unshift(number);
  }
  const chain = failure ? getExceptionChain(failure) : [];
  const frameTexts = chain.flatMap(({ frames }) => frames.map(({ path, source = "" }) => `${path} ${source}`));
  const texts = [...chain.map(formatException), ...frameTexts, ...lines.map(({ text }) => text)];
  occurrence.showsFramework = texts.some(mentionsFramework);
  const nearby = lines.filter(({ number }) => number >= firstLine - EXCERPT_LOOKBEHIND_LINE_COUNT);
  occurrence.isInSearch = nearby.some(
    ({ number, text }) => number <= firstLine && (SEARCH_ATTEMPT.test(text) || isPassedProbe(text)),
  );
  occurrence.context = nearby
    .filter((line) => line.processKey === processKey || line.processKey === "")
    .slice(-MAX_EXCERPT_LINE_COUNT)
    .map(toExcerpt);
}

export function toExcerpt({ text, number }: Line): LogExcerpt {
  return { text: truncateText(text, MAX_EXCERPT_LINE_LENGTH), logLine: number };
}

/** Returns the text before the first duplicate, such as a logger's message. */
export function getPrecedingText({ failure, context, firstLine }: FailureOccurrence): string {
  return failure?.precedingLine ?? context.findLast(({ logLine }) => logLine === firstLine - 1)?.text ?? "";
}
