import { FINAL_LINE_START, FINAL_LINE_PREFILTER, BLOCK_START } from "./anchors.ts";
import { findInnerRankPrefix } from "./known-prefixes.ts";
import { isFromGrep, PrefixPattern } from "./prefix-pattern.ts";

const MAX_PREFIX_LENGTH = 200;
const MAX_SEARCHED_LENGTH = 1000;
/** How many lines of a block may each propose a prefix. */
const MAX_PROPOSALS = 3;
/** This many consecutive identical headers come from ranks that fail together, whose frames follow later. */
const MANY_RANKS = 6;

/** Of all prefixes, only a padded number starts with spaces. */
const INDENTED = /^\s{2,}[^\s\d]/;
/** The margins of exception groups, rich and pytest, and progress bars all repeat too. */
const NOT_A_PREFIX = /^[\s|+│E#^~]*$|^[│|^]|\b(?:except|raise) $|%\||it\/s|s\/it|[^\s:|\]>]$|File "/;

/** Text before a standalone error that states its severity or training step, and must not be stripped. */
const ERROR_CONTEXT = /warn|\b(?:epoch|step|iter|batch)/i;

/** The text that precedes an anchor in a line. */
interface PrefixCandidate {
  before: string;
  /** The anchor starts a block, so only the following lines can confirm the prefix. */
  opensBlock: boolean;
}

export function findPrefixCandidate(text: string): PrefixCandidate | undefined {
  if (INDENTED.test(text)) return undefined;
  const head = text.slice(0, MAX_SEARCHED_LENGTH);
  const opening = head.search(BLOCK_START);
  const anchor = opening < 0 && FINAL_LINE_PREFILTER.test(head) ? head.search(FINAL_LINE_START) : opening;
  const rank = anchor === 0 ? -1 : findInnerRankPrefix(head);
  const end = rank >= 0 && (anchor < 0 || rank < anchor) ? rank : anchor;
  if (end <= 0) return undefined;
  const before = head.slice(0, end >= 2 && head.startsWith('  File "', end - 2) ? end - 2 : end);
  // Even after a progress bar or a warning, the first line of a block waits: the next ones may show a prefix.
  const waits = opening > 0 && /[^\s|+│E#]/.test(before);
  return waits || (mayBePrefix(before) && !ERROR_CONTEXT.test(before))
    ? { before, opensBlock: opening > 0 }
    : undefined;
}

/** Returns the prefix pattern of `lines[0]`, if the surrounding lines repeat it. */
export function learnPrefix(earlier: readonly string[], lines: readonly string[]): PrefixPattern | undefined {
  const opensBlock = findPrefixCandidate(lines[0] ?? "")?.opensBlock;
  const around = opensBlock ? lines : [...earlier, ...lines];
  for (const line of lines.slice(0, opensBlock ? MAX_PROPOSALS : 1)) {
    const before = findPrefixCandidate(line)?.before;
    if (before === undefined || !mayBePrefix(before)) continue;
    const prefixPattern = new PrefixPattern(before);
    const remainders = around
      .map((other) => prefixPattern.stripPrefix(other)?.trim() ?? "")
      .filter((rest) => rest !== "");
    // A message that is merely printed again has the same words after the supposed prefix too.
    const repeats =
      new Set(remainders.map(stripDigitsAndSpaces)).size > 1 || (opensBlock && remainders.length >= MANY_RANKS);
    if (!repeats || prefixPattern.stripPrefix(lines[0] ?? "") === undefined) continue;
    prefixPattern.markCounterFields(around);
    return prefixPattern;
  }
  return undefined;
}

function mayBePrefix(text: string): boolean {
  return text.length <= MAX_PREFIX_LENGTH && (!NOT_A_PREFIX.test(text) || isFromGrep(text));
}

function stripDigitsAndSpaces(text: string): string {
  return text.slice(0, MAX_PREFIX_LENGTH).replace(/[\d\s]/g, "");
}
