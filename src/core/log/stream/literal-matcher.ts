import { Buffer } from "node:buffer";
import { matchesAt, isWordByte, createLiterals, type Literal } from "./literal.ts";

const SLOT_BITS = 18;
const GRAM = 4;
const STRIDE = 2;
const MIN_TRIGGER_LENGTH = GRAM - 1;
const MAX_CACHE_SIZE = 4;

/**
 * A literal is recognised by a chain of one, two or three successive samples, as its length allows. Each length of
 * chain has a run of bits, and a slot has the bit of each chain position at which one of its grams occurs.
 */
const MAX_CHAIN_LENGTH = 3;
const CHAIN_STARTS = 0b001011;
const CHAIN_ENDS = 0b100101;
/** Set in a slot for each complete chain, to reject chains that mix the grams of different literals. */
const CONFIRMED = 0b1000000;

/** Bytes of ordinary output, the most frequent last. */
const BY_FREQUENCY = "vkw:yb_-/gfmhp.ud210clrnsioate ";

/** Phrases in healthy runs' warnings. A trigger that contains one is sampled at another offset if possible. */
const COMMON_PHRASES = [
  ": Could not find ",
  " Unable to ",
  " Attempting to ",
  " DataLoader ",
  " processes ",
  " is available ",
  " checkpoint ",
  " which is ",
  " system is ",
  " not implemented ",
  " instructions ",
  " does not have ",
];
const COMMON_WEIGHT = 1000;

export interface Triggers {
  /** A line that contains one of these is emitted alone. */
  alone: readonly string[];
  /** A line that contains one of these is emitted with its preceding lines. */
  withContext: readonly string[];
}

/** A literal that may start `offset` bytes before the sample that ends a chain. */
interface Candidate {
  literal: Literal;
  offset: number;
}

/**
 * Finds any of some hundred literals in raw bytes. It hashes four bytes at every second position into a table of the
 * literals' rarest grams, so the cost of a byte does not grow with the number of literals.
 */
export class LiteralMatcher {
  private readonly slots = new Uint8Array(1 << SLOT_BITS);
  private readonly candidates = new Map<number, Candidate[]>();
  /** The partially matched chains at the offset where the search stopped. */
  private chains = 0;

  constructor({ alone, withContext }: Triggers) {
    for (const trigger of new Set([...withContext, ...alone])) {
      for (const literal of createLiterals(trigger, withContext.includes(trigger))) this.add(literal);
    }
  }

  /**
   * Returns the offset of a trigger in the first matching line between `from` and `to`, or -1. Both offsets must follow
   * a line break, so that the loop needs no bounds checks.
   */
  find(view: DataView, from: number, to: number, onlyWithContext = false): number {
    this.chains = 0;
    for (let position = from - 1; (position = this.findChainEnd(view, position, to)) >= 0; position += STRIDE) {
      for (const { literal, offset } of this.candidates.get(hashGram(view.getInt32(position, true))) as Candidate[]) {
        const start = position - offset;
        const fits = start >= from && start + literal.bytes.length < to;
        if (fits && (literal.withContext || !onlyWithContext) && matchesAt(view, start, literal)) return start;
      }
    }
    return -1;
  }

  /** Every byte of a healthy run passes through this loop. It takes two samples at a time while no chain ends. */
  private findChainEnd(view: DataView, from: number, to: number): number {
    const { slots } = this;
    let { chains } = this;
    for (let position = from, last = to - GRAM; position <= last; position += STRIDE) {
      for (; position + 2 * STRIDE <= last; position += 2 * STRIDE) {
        const afterOne = advanceChains(slots, chains, view.getInt32(position, true));
        const afterTwo = advanceChains(slots, afterOne, view.getInt32(position + STRIDE, true));
        if (((afterOne | afterTwo) & CHAIN_ENDS) !== 0) break;
        chains = afterTwo;
      }
      chains = advanceChains(slots, chains, view.getInt32(position, true));
      if ((chains & CHAIN_ENDS) !== 0 && isConfirmed(slots, chains, view, position)) {
        this.chains = chains;
        return position;
      }
    }
    return -1;
  }

  private add(literal: Literal): void {
    const { bytes } = literal;
    const chainLength = Math.max(1, Math.min(MAX_CHAIN_LENGTH, (bytes.length - GRAM + 1) >> 1));
    const first = bytes.length <= GRAM ? -1 : findRarestOffset(bytes, GRAM + chainLength * STRIDE - 1);
    // The samples fall on either the even or the odd bytes of a literal.
    for (const start of [first, first + 1]) {
      // A gram with a wildcard byte fills 256 slots and often collides, so two are chained if the literal spans both.
      const links = start < 0 && bytes.length === GRAM ? 2 : chainLength;
      const [firstGram = 0] = getGrams(literal, start);
      for (let link = 0; link < links; link += 1) {
        const offset = start + link * STRIDE;
        for (const gram of getGrams(literal, offset)) {
          const slot = hashGram(gram);
          this.setSlotBit(slot, getChainBit(links, link));
          if (link < links - 1) continue;
          this.setSlotBit(hashChain(links === 1 ? gram : firstGram, gram), CONFIRMED);
          this.candidates.set(slot, [...(this.candidates.get(slot) ?? []), { literal, offset }]);
        }
      }
    }
  }

  private setSlotBit(slot: number, bit: number): void {
    this.slots[slot] = (this.slots[slot] as number) | bit;
  }
}

const matcherCache = new Map<string, LiteralMatcher>();

/** Returns undefined if a trigger is too short or spans lines, in which case every line must be read. */
export function getLiteralMatcher(triggers: Triggers): LiteralMatcher | undefined {
  const all = [...triggers.alone, ...triggers.withContext];
  if (all.some((text) => Buffer.byteLength(text) < MIN_TRIGGER_LENGTH || /[\r\n]/.test(text))) return undefined;
  const key = [triggers.alone.length, ...all].join("\n");
  const matcher = matcherCache.get(key) ?? new LiteralMatcher(triggers);
  if (!matcherCache.has(key) && matcherCache.size >= MAX_CACHE_SIZE) matcherCache.clear();
  matcherCache.set(key, matcher);
  return matcher;
}

function advanceChains(slots: Uint8Array, chains: number, gram: number): number {
  return ((chains << 1) | CHAIN_STARTS) & (slots[hashGram(gram)] as number);
}

function isConfirmed(slots: Uint8Array, chains: number, view: DataView, position: number): boolean {
  const last = view.getInt32(position, true);
  for (let links = 1; links <= MAX_CHAIN_LENGTH; links += 1) {
    if ((chains & getChainBit(links, links - 1)) === 0) continue;
    const first = view.getInt32(position - (links - 1) * STRIDE, true);
    if (((slots[hashChain(first, last)] as number) & CONFIRMED) !== 0) return true;
  }
  return false;
}

function getChainBit(links: number, link: number): number {
  return 1 << (((links * (links - 1)) >> 1) + link);
}

function hashGram(gram: number): number {
  return Math.imul(gram, 0x1e35a7bd) >>> (32 - SLOT_BITS);
}

/** Ignores the first byte of the chain, which may be a wildcard. */
function hashChain(first: number, last: number): number {
  return hashGram(Math.imul(first >>> 8, 0x2c1b3c6d) ^ (last >>> 3));
}

/** A gram that extends one byte beyond a short literal is expanded to every value of that byte. */
function getGrams({ bytes, wholeWord }: Literal, offset: number): number[] {
  if (offset >= 0 && offset + GRAM <= bytes.length) return [bytes.readInt32LE(offset)];
  const known = bytes.readUIntLE(Math.max(offset, 0), GRAM - 1);
  return Array.from({ length: 256 }, (_, byte) => byte)
    .filter((byte) => !wholeWord || !isWordByte(byte))
    .map((byte) => (offset < 0 ? (known << 8) | byte : known | (byte << 24)));
}

function findRarestOffset(bytes: Buffer, length: number): number {
  const weights = [...bytes].map((byte) => BY_FREQUENCY.indexOf(String.fromCharCode(byte)) + 1);
  const computeWeight = (offset: number): number => {
    const inner = bytes.toString("latin1", offset + 1, offset + length - 1);
    const isCommon = COMMON_PHRASES.some((phrase) => phrase.includes(inner));
    return weights.slice(offset, offset + length).reduce((a, b) => a + b, isCommon ? COMMON_WEIGHT : 0);
  };
  let best = 0;
  for (let offset = 1; offset + length <= bytes.length; offset += 1) {
    if (computeWeight(offset) < computeWeight(best)) best = offset;
  }
  return best;
}
