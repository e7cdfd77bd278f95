import { TokenBucket } from "./token-bucket.ts";
import { findInnerRankPrefix, matchKnownPrefix, type Prefix } from "./known-prefixes.ts";
import { learnPrefix, findPrefixCandidate } from "./learn-prefix.ts";
import type { Line } from "./line.ts";
import type { PrefixPattern } from "./prefix-pattern.ts";

const MAX_STACKED = 8;
const MAX_PATTERN_COUNT = 32;
/** The lines after and before a prefix candidate that are searched for a repetition. */
const LOOKAHEAD_LINE_COUNT = 8;
const LOOKBEHIND_LINE_COUNT = 3;

/** loguru and pytest mark single lines with `>`, so a block quote must start with a line of another form. */
const BLOCKQUOTE_MARKER = /^>(?: ?>)? (?!File "|[\s>])/;

export interface StrippedLine extends Line {
  /** The total length of the stripped prefixes. */
  prefixLength: number;
}

/** Strips stacked line prefixes and sets each line's process key. An unknown prefix is learned when it repeats. */
export class PrefixStripper {
  private readonly emit: (line: StrippedLine) => void;
  private patterns: readonly PrefixPattern[] = [];
  /** Lines buffered until the first one's prefix candidate is confirmed or rejected. */
  private pendingLines: StrippedLine[] = [];
  /** Rate limits for prefix learning, which is slow. Frames have their own, which other lines cannot exhaust. */
  private attemptBuckets = { frames: new TokenBucket(), others: new TokenBucket() };
  private isLearning = true;
  private previousTexts: string[] = [];
  private previous?: StrippedLine;
  /** The block quote marker of the previous line. */
  private quote = "";

  constructor(emit: (line: StrippedLine) => void) {
    this.emit = emit;
  }

  get needsEveryLine(): boolean {
    return this.pendingLines.length > 0;
  }

  push(line: StrippedLine): void {
    this.strip(line);
    this.unquote(line);
    this.enqueueLine(line);
  }

  flush(): void {
    while (this.needsEveryLine) this.resolvePendingLines();
  }

  /** Returns a copy with the same patterns. With `pending` it also has the buffered lines and continues learning. */
  fork(emit: (line: StrippedLine) => void, pending: boolean): PrefixStripper {
    const copy = new PrefixStripper(emit);
    copy.patterns = this.patterns;
    copy.isLearning = pending;
    if (!pending) return copy;
    copy.pendingLines = this.pendingLines.map((line) => ({ ...line }));
    copy.previousTexts = [...this.previousTexts];
    copy.previous = this.previous;
    copy.attemptBuckets = { ...this.attemptBuckets };
    copy.quote = this.quote;
    return copy;
  }

  private strip(line: StrippedLine): void {
    for (let depth = 0; depth < MAX_STACKED; depth += 1) {
      const prefix = matchKnownPrefix(line.text) ?? this.matchLearnedPrefix(line.text);
      if (!prefix) return;
      line.text = line.text.slice(prefix.length);
      line.prefixLength += prefix.length;
      if (prefix.processKey)
        line.processKey = line.processKey ? combineProcessKeys(line.processKey, prefix.processKey) : prefix.processKey;
      line.rank = prefix.rank ?? line.rank;
    }
  }

  private matchLearnedPrefix(text: string): Prefix | undefined {
    for (const pattern of this.patterns) {
      const prefix = pattern.match(text);
      if (prefix) return prefix;
    }
    return undefined;
  }

  private unquote(line: StrippedLine): void {
    if (!line.text.startsWith(">")) {
      if (line.number !== this.previous?.number) this.quote = "";
      return;
    }
    if (!this.quote || !`${line.text} `.startsWith(this.quote))
      this.quote = BLOCKQUOTE_MARKER.exec(line.text)?.[0] ?? "";
    line.text = line.text.slice(this.quote.length);
    line.prefixLength += this.quote.length;
    this.strip(line);
  }

  private enqueueLine(line: StrippedLine): void {
    if (!this.needsEveryLine && !this.startAttempt(line)) this.emitLine(line);
    else if (this.pendingLines.push(line) > LOOKAHEAD_LINE_COUNT) this.resolvePendingLines();
  }

  private startAttempt({ text, number }: Line): boolean {
    if (!this.isLearning || !findPrefixCandidate(text)) return false;
    const kind = text.includes('File "') ? "frames" : "others";
    if (!this.attemptBuckets[kind].hasToken(number)) return false;
    this.attemptBuckets[kind] = this.attemptBuckets[kind].consumeToken(number);
    return true;
  }

  private resolvePendingLines(): void {
    const texts = this.pendingLines.map(({ text }) => text);
    const pattern = learnPrefix(this.previousTexts, texts);
    if (pattern) this.patterns = [pattern, ...this.patterns.slice(0, MAX_PATTERN_COUNT - 1)];
    const [first, ...rest] = this.pendingLines.splice(0) as [StrippedLine, ...StrippedLine[]];
    this.strip(first);
    this.emitLine(first);
    for (const line of rest) {
      if (pattern) this.strip(line);
      this.enqueueLine(line);
    }
  }

  /** Emits a line, split at each inner rank prefix. */
  private emitLine(first: StrippedLine): void {
    if (this.previousTexts.push(first.text) > LOOKBEHIND_LINE_COUNT) this.previousTexts.shift();
    // A launcher prefixes a line once, however many redraws or escaped line breaks it contains.
    if (first.prefixLength === 0 && !first.processKey && this.previous?.number === first.number) {
      first.processKey = this.previous.processKey;
      first.rank = this.previous.rank;
    }
    let line = first;
    for (let cut = findInnerRankPrefix(line.text); cut > 0; cut = findInnerRankPrefix(line.text)) {
      this.emit({ ...line, text: line.text.slice(0, cut) });
      line = { text: line.text.slice(cut), number: line.number, processKey: "", rank: undefined, prefixLength: 0 };
      this.strip(line);
    }
    this.previous = line;
    this.emit(line);
  }
}

/** One rank's prefix straight after another's means that the two wrote at once, and the text is the second's. */
function combineProcessKeys(outer: string, inner: string): string {
  const kept = inner.startsWith("rank") ? outer.replace(/(?:^| )rank\d{1,6}$/, "") : outer;
  return kept ? `${kept} ${inner}` : inner;
}
