import { ByteWindow, CR, LF } from "./byte-window.ts";
import type { LogExcerpt } from "./line.ts";
import type { LiteralMatcher } from "./literal-matcher.ts";
import type { LineNormalizer } from "./normalizer.ts";
import type { LineSampler } from "./sampler.ts";

const MAX_LINE_BYTES = 64 * 1024;
const HISTORY_BYTES = 256 * 1024;
const LOOKBEHIND_LINE_COUNT = 3;
/** How many lines after a trigger may be read to complete a hard-wrapped one. */
const LOOKAHEAD_LINE_COUNT = 4;
const FORCED_BREAK = Uint8Array.of(CR);

interface PrefilterSink {
  /** True while lines without a trigger are needed too. */
  needsEveryLine(): boolean;
  /** Undefined to read every line. */
  getMatcher(): LiteralMatcher | undefined;
  sampler?: LineSampler;
}

/** Splits escape-free bytes into lines, and decodes only those near a trigger unless the sink needs every line. */
export class LinePrefilter {
  private readonly normalizer: LineNormalizer;
  private readonly sink: PrefilterSink;
  private readonly window = new ByteWindow();
  /** The first segment that has been neither read nor skipped, and its line number. */
  private start = 1;
  private number = 1;
  /** Where the last segment that was read ends. Nothing before it is read again. */
  private readEndOffset = 1;
  private lookaheadLineCount = 0;
  private hasSplitLongLine = false;

  constructor(normalizer: LineNormalizer, sink: PrefilterSink) {
    this.normalizer = normalizer;
    this.sink = sink;
  }

  get limitWarnings(): string[] {
    return this.hasSplitLongLine ? [`A line longer than ${MAX_LINE_BYTES / 1024} KB was read in pieces.`] : [];
  }

  push(bytes: Uint8Array): void {
    for (let offset = 0; offset < bytes.length;) {
      // Appending at most the line's remaining capacity makes the split offset independent of chunk boundaries.
      const remainingBytes = MAX_LINE_BYTES - (this.window.end - this.start);
      const mustSplit = remainingBytes === 0 && bytes[offset] !== LF && bytes[offset] !== CR;
      const piece = mustSplit ? FORCED_BREAK : bytes.subarray(offset, offset + Math.max(remainingBytes, 1));
      if (mustSplit) this.hasSplitLongLine = true;
      else offset += piece.length;
      this.append(piece);
    }
  }

  /** Returns the unterminated last line, whose text is empty if there is none. */
  getPartialLine(): LogExcerpt {
    return { text: this.window.decodeSegment(this.start, this.window.end) ?? "", logLine: this.number };
  }

  end(): void {
    if (this.start < this.window.end) this.append(FORCED_BREAK);
    this.normalizer.flush();
  }

  /** Yields the buffered lines numbered below `before`, including skipped ones, latest first. */
  *readHistory(before: number): Generator<LogExcerpt> {
    const { window } = this;
    const minimumOffset = Math.max(1, this.start - HISTORY_BYTES);
    let logLine = this.number;
    for (let end = this.start - 1; end >= minimumOffset;) {
      const start = window.findSegmentStart(end, minimumOffset);
      if (window.bytes[end] === LF) logLine -= 1;
      const text = logLine < before ? window.decodeSegment(start, end) : undefined;
      if (text !== undefined) yield { text, logLine };
      end = start - 1;
    }
  }

  private append(piece: Uint8Array): void {
    const { window } = this;
    const shift = window.append(piece, this.start - MAX_LINE_BYTES - HISTORY_BYTES);
    this.start -= shift;
    this.readEndOffset = Math.max(1, this.readEndOffset - shift);
    const pieceStart = window.end - piece.length;
    const complete = window.findSegmentStart(window.end, pieceStart);
    if (complete <= pieceStart) return;
    this.sink.sampler?.push(window, this.start, complete, this.number);
    while (this.start < complete) this.processNext(complete);
  }

  private processNext(complete: number): void {
    const { normalizer, sink, window } = this;
    const matcher = sink.getMatcher();
    const readsAll = !matcher || normalizer.needsEveryLine || sink.needsEveryLine();
    if (!readsAll && !normalizer.hasPendingLine) return this.skipToTrigger(matcher, complete);
    if (readsAll || matcher.find(window.view, this.start, window.findSegmentEnd(this.start) + 1) >= 0) {
      this.lookaheadLineCount = LOOKAHEAD_LINE_COUNT;
      this.readSegment();
    } else if (this.lookaheadLineCount === 0) normalizer.flush();
    else if (this.readSegment()) this.lookaheadLineCount -= 1;
  }

  private skipToTrigger(matcher: LiteralMatcher, complete: number): void {
    const { window } = this;
    const matchOffset = matcher.find(window.view, this.start, complete);
    if (matchOffset < 0) return this.moveTo(complete);
    const start = window.findSegmentStart(matchOffset, this.start);
    const end = window.findSegmentEnd(matchOffset) + 1;
    const previousStart = this.findPreviousLineStart(start, 1);
    const withContext =
      previousStart < start &&
      (this.normalizer.mayWrapAt(window.findSegmentEnd(previousStart) - previousStart) ||
        matcher.find(window.view, start, end, true) >= 0);
    this.moveTo(withContext ? this.findPreviousLineStart(start, LOOKBEHIND_LINE_COUNT) : start);
    while (this.start < end) this.readSegment();
    this.lookaheadLineCount = LOOKAHEAD_LINE_COUNT;
  }

  private findPreviousLineStart(lineStart: number, count: number): number {
    const minimumOffset = Math.max(this.readEndOffset, lineStart - MAX_LINE_BYTES);
    let start = lineStart;
    for (let lines = 0; lines < count && start > minimumOffset;) {
      const end = start - 1;
      start = this.window.findSegmentStart(end, minimumOffset);
      if (start < end) lines += 1;
    }
    return start;
  }

  private moveTo(offset: number): void {
    const { window, start } = this;
    this.number += offset >= start ? window.countLines(start, offset) : -window.countLines(offset, start);
    this.start = offset;
  }

  /** Returns whether the segment was a line. */
  private readSegment(): boolean {
    const { window, number } = this;
    const end = window.findSegmentEnd(this.start);
    const text = window.decodeSegment(this.start, end);
    if (window.bytes[end] === LF) this.number += 1;
    this.readEndOffset = this.start = end + 1;
    if (text !== undefined) this.normalizer.push(text, number);
    return text !== undefined;
  }
}
