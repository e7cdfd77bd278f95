import { Buffer } from "node:buffer";
import { isBreak } from "./byte-window.ts";

/** From this length each half is matched separately, because a hard wrap may split the trigger. */
const MIN_SPLIT_LENGTH = 14;
const EMPTY_BUFFER = Buffer.alloc(0);

/** Bytes to look for: a trigger, or one half of a long one. */
export interface Literal {
  bytes: Buffer;
  /** For a first half, the second half. The line must contain it or end inside it. */
  after: Buffer;
  /** For a second half, the first. The line must start inside it. */
  before: Buffer;
  wholeWord: boolean;
  withContext: boolean;
}

export function createLiterals(trigger: string, withContext: boolean): Literal[] {
  const bytes = Buffer.from(trigger);
  const wholeWord = /^[a-z]{3,4}$/i.test(trigger);
  const whole = { bytes, after: EMPTY_BUFFER, before: EMPTY_BUFFER, wholeWord, withContext };
  if (bytes.length < MIN_SPLIT_LENGTH) return [whole];
  const first = bytes.subarray(0, bytes.length >> 1);
  const second = bytes.subarray(first.length);
  return [
    { ...whole, bytes: first, after: second },
    { ...whole, bytes: second, before: first, withContext: true },
  ];
}

/** The line must have a line break on each side, which bounds every comparison. */
export function matchesAt(view: DataView, start: number, { bytes, after, before, wholeWord }: Literal): boolean {
  if (countMatchingBytes(view, start, bytes) < bytes.length) return false;
  const end = start + bytes.length;
  if (wholeWord) return !isWordByte(view.getUint8(start - 1)) && !isWordByte(view.getUint8(end));
  if (before.length > 0) {
    let count = 0;
    while (count < before.length && view.getUint8(start - count - 1) === before[before.length - count - 1]) count += 1;
    return count < before.length && isBreak(view.getUint8(start - count - 1));
  }
  const count = countMatchingBytes(view, end, after);
  return count === after.length || isBreak(view.getUint8(end + count));
}

export function isWordByte(byte: number): boolean {
  const lower = byte | 0x20;
  return (lower >= 0x61 && lower <= 0x7a) || (byte >= 0x30 && byte <= 0x39) || byte === 0x5f;
}

function countMatchingBytes(view: DataView, start: number, bytes: Buffer): number {
  let count = 0;
  while (count < bytes.length && view.getUint8(start + count) === bytes[count]) count += 1;
  return count;
}
