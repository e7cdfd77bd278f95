import type { ByteWindow } from "./byte-window.ts";
import type { LogExcerpt } from "./line.ts";

/** Every matching line is sampled until either limit is reached. */
const DENSE_SAMPLE_COUNT = 100;
const DENSE_BYTES = 256 * 1024;
/** After that, the bytes skipped between two searches are this fraction of the stream so far. */
const GAP_FRACTION = 1 / 16;
const SEARCH_BYTES = 32 * 1024;
const MAX_SAMPLE_BYTES = 1000;

export interface SampleSink {
  /** Selects the lines to sample. */
  literal: string;
  push(sample: LogExcerpt): void;
}

/**
 * Decodes a logarithmic number of the lines that contain a literal too common to be a trigger. The samples depend
 * only on stream offsets, and not on chunk boundaries or the prefilter.
 */
export class LineSampler {
  private readonly sink: SampleSink;
  private sampleCount = 0;
  /** Stream offsets: the end of the bytes received, and the range of the next search. */
  private streamOffset = 0;
  private searchStart = 0;
  private searchEnd = SEARCH_BYTES;

  constructor(sink: SampleSink) {
    this.sink = sink;
  }

  /** Receives the next complete segments, from `start` to `end` in `window`. The first is on line `lineNumber`. */
  push(window: ByteWindow, start: number, end: number, lineNumber: number): void {
    const { literal } = this.sink;
    const shift = this.streamOffset - start;
    this.streamOffset = end + shift;
    let [logLine, countedOffset] = [lineNumber, start];
    while (this.searchStart < this.streamOffset) {
      const from = this.searchStart - shift;
      const index = window.bytes.subarray(from, Math.min(end, this.searchEnd - shift)).indexOf(literal);
      if (index >= 0) {
        const segmentStart = window.findSegmentStart(from + index, start);
        const segmentEnd = window.findSegmentEnd(from + index);
        logLine += window.countLines(countedOffset, segmentStart);
        countedOffset = segmentStart;
        const text = window.bytes.toString("utf8", segmentStart, Math.min(segmentEnd, segmentStart + MAX_SAMPLE_BYTES));
        this.sink.push({ text, logLine });
        this.sampleCount += 1;
        this.scheduleSearch(segmentEnd + shift);
      } else if (this.searchEnd <= this.streamOffset) this.scheduleSearch(this.searchEnd);
      else this.searchStart = this.streamOffset;
    }
  }

  private scheduleSearch(offset: number): void {
    const isDense = this.sampleCount < DENSE_SAMPLE_COUNT && offset < DENSE_BYTES;
    this.searchStart = offset + (isDense ? 0 : Math.floor(offset * GAP_FRACTION));
    this.searchEnd = this.searchStart + SEARCH_BYTES;
  }
}
