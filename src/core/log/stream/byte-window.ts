import { Buffer } from "node:buffer";

export const LF = 0x0a;
export const CR = 0x0d;
const SPACE = 0x20;
const INITIAL_CAPACITY = 8 * 1024;
/** Spare capacity, so that bytes are rarely moved. */
const GROWTH_FACTOR = 3;

/**
 * The latest bytes of a stream, in one buffer. A segment is the text up to a `\n` or `\r`, so that each redraw of a
 * progress bar is one. The byte before the first segment is always a line break.
 */
export class ByteWindow {
  bytes = Buffer.alloc(1, LF);
  view = new DataView(this.bytes.buffer, this.bytes.byteOffset, 1);
  end = 1;

  /** Appends `chunk`, retaining at least the bytes from `keepFrom`. Returns the shift of all offsets. */
  append(chunk: Uint8Array, keepFrom: number): number {
    const shift = this.end + chunk.length > this.bytes.length ? this.reserveCapacity(chunk.length, keepFrom) : 0;
    this.bytes.set(chunk, this.end);
    this.end += chunk.length;
    return shift;
  }

  /** Returns the offset of the line break that ends the segment at `offset`, or the end of the window. */
  findSegmentEnd(offset: number): number {
    const { bytes, end } = this;
    let next = offset;
    while (next < end && !isBreak(bytes[next] as number)) next += 1;
    return next;
  }

  /** Returns the start of the segment that contains `offset`, clamped to `minimumOffset`. */
  findSegmentStart(offset: number, minimumOffset: number): number {
    const { bytes } = this;
    let start = offset;
    while (start > minimumOffset && !isBreak(bytes[start - 1] as number)) start -= 1;
    return start;
  }

  /** Returns undefined for a blank segment, unless it ends an entirely blank line. */
  decodeSegment(start: number, end: number): string | undefined {
    const { bytes } = this;
    let last = end - 1;
    while (last >= start && bytes[last] === SPACE) last -= 1;
    if (last >= start) return bytes.toString("utf8", start, end);
    if (end === this.end || bytes[end] !== LF) return undefined;
    while (bytes[last] === SPACE || bytes[last] === CR) last -= 1;
    return bytes[last] === LF ? "" : undefined;
  }

  /** Counts `\n` four bytes at a time: a byte of `other` has its top bit clear only at a line feed. */
  countLines(from: number, to: number): number {
    const { view, bytes } = this;
    // Progress bars contain no line feed, which a native search detects much faster.
    if (to - from > 4096 && !bytes.subarray(from, to).includes(LF)) return 0;
    let count = 0;
    let offset = from;
    for (; (to - offset) % 4 !== 0; offset += 1) if (bytes[offset] === LF) count += 1;
    while (offset < to) {
      let sums = 0;
      // The four counters share one word, so they are added up before their total can pass 255.
      for (const last = Math.min(to - 4, offset + 4 * 62); offset <= last; offset += 4) {
        const word = view.getInt32(offset, true) ^ 0x0a0a0a0a;
        const other = ((word & 0x7f7f7f7f) + 0x7f7f7f7f) | word;
        sums = (sums + ((~other >>> 7) & 0x01010101)) | 0;
      }
      count += Math.imul(sums, 0x01010101) >>> 24;
    }
    return count;
  }

  private reserveCapacity(byteCount: number, keepFrom: number): number {
    const shift = Math.max(0, keepFrom - 1);
    const size = this.end - shift + byteCount;
    const old = this.bytes;
    if (size * 2 > old.length) {
      this.bytes = Buffer.alloc(Math.max(INITIAL_CAPACITY, size * GROWTH_FACTOR));
      this.view = new DataView(this.bytes.buffer, this.bytes.byteOffset, this.bytes.length);
    }
    old.copy(this.bytes, 0, shift, this.end);
    this.bytes[0] = LF;
    this.end -= shift;
    return shift;
  }
}

export function isBreak(byte: number): boolean {
  return byte <= CR && (byte === LF || byte === CR);
}
