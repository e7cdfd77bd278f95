import type { Line } from "../stream/line.ts";
import { truncateText } from "../../text/text.ts";
import { buildException, collectLimitWarnings } from "./assemble.ts";
import { copyChain, createChain, type ChainState } from "./builder.ts";
import type { ParsedException } from "./exception.ts";
import { attachForwardCall, type ForwardCall } from "./forward-call.ts";
import { FORMAT_TRIGGERS, openTraceback } from "./formats/index.ts";
import * as limits from "./limits.ts";
import { parseInterleavedLine, createSuccessorChain } from "./interleaving.ts";
import { splitConcatenatedLine } from "./concatenated.ts";

/** A line that contains none of these can be skipped unless `needsEveryLine` is true. */
export const TRACEBACK_TRIGGERS: string[] = [...FORMAT_TRIGGERS, "Exception in thread"];

export interface TracebackSink {
  pushException(failure: ParsedException): void;
  /** Gets each line that is not part of a traceback. */
  pushLine(line: Line): void;
}

/** A chain's entry in the output queue. */
interface Slot {
  chain: ChainState;
  processKey: string;
  isOpen: boolean;
  /** The value of `linesRead` when the chain last received a line. */
  lastReadCount: number;
}

/**
 * Parses the lines of all processes into exceptions. Only a later line shows that a message has ended, so output is
 * queued behind an open traceback, and the sink receives exceptions and other lines in order of their start.
 */
export class TracebackReader {
  private readonly sink: TracebackSink;
  private openSlots = new Map<string, Slot>();
  private queue: (Slot | Line)[] = [];
  private head = 0;
  private queuedCharacters = 0;
  private linesRead = 0;
  private overflowKeys: string[] = [];
  private previous?: Line;
  private forwardCall?: ForwardCall;
  private readonly warnings = new Set<string>();

  constructor(sink: TracebackSink) {
    this.sink = sink;
  }

  get needsEveryLine(): boolean {
    return this.openSlots.size > 0;
  }

  get limitWarnings(): string[] {
    return [
      ...new Set([
        ...this.warnings,
        ...[...this.openSlots.values()].flatMap((slot) => collectLimitWarnings(slot.chain)),
      ]),
    ];
  }

  push(line: Line): void {
    this.linesRead += 1;
    const pieces = splitConcatenatedLine(line);
    if (pieces) for (const piece of pieces) this.read(piece);
    else this.read(line);
    this.drainQueue();
  }

  /** Returns what the sink would receive if the stream ended after `partial`, without changing state. */
  peek(partial: Line[]): { failures: ParsedException[]; lines: Line[] } {
    const failures: ParsedException[] = [];
    const lines: Line[] = [];
    const copy = new TracebackReader({
      pushException: (found) => failures.push(found),
      pushLine: (line) => lines.push(line),
    });
    const { queuedCharacters, linesRead, previous, forwardCall } = this;
    Object.assign(copy, { queuedCharacters, linesRead, previous, forwardCall, overflowKeys: [...this.overflowKeys] });
    copy.queue = this.queue.slice(this.head).map((entry) => {
      if (!("chain" in entry) || !entry.isOpen) return entry;
      const changes = partial.some((line) => line.processKey === entry.processKey);
      const slot = { ...entry, chain: changes ? copyChain(entry.chain) : entry.chain };
      copy.openSlots.set(slot.processKey, slot);
      return slot;
    });
    for (const line of partial) copy.push(line);
    copy.end();
    return { failures, lines };
  }

  end(): void {
    for (const slot of this.openSlots.values()) this.close(slot);
    this.drainQueue();
  }

  private read(line: Line): void {
    let slot = this.openSlots.get(line.processKey);
    if (slot && this.isStale(slot)) slot = void this.close(slot);
    while (slot) {
      slot.lastReadCount = this.linesRead;
      const result = parseInterleavedLine(slot.chain, line);
      if (result === "consumed") return;
      if (result === "skipped") return this.forwardLine(line);
      this.close(slot);
      const successor = createSuccessorChain(slot.chain, line);
      slot = successor && this.open(successor, line.processKey);
    }
    const builder = openTraceback(line);
    if (!builder) return this.forwardLine(line);
    this.evictIfFull(line.processKey);
    const { previous } = this;
    if (builder.hasHeader && previous?.processKey === line.processKey && line.number - previous.number <= 1) {
      builder.precedingLine ??= truncateText(previous.text.trim(), limits.MAX_LINE_LENGTH);
    }
    this.open(createChain(builder), line.processKey);
  }

  private forwardLine(line: Line): void {
    this.previous = line;
    if (this.head === this.queue.length) return this.sink.pushLine(line);
    this.enqueue(line);
  }

  private enqueue(entry: Slot | Line): void {
    this.queue.push(entry);
    this.queuedCharacters += estimateSize(entry);
  }

  private open(chain: ChainState, processKey: string): Slot {
    const slot: Slot = { chain, processKey, isOpen: true, lastReadCount: this.linesRead };
    this.openSlots.set(processKey, slot);
    this.enqueue(slot);
    return slot;
  }

  private close(slot: Slot): void {
    slot.isOpen = false;
    this.openSlots.delete(slot.processKey);
  }

  /**
   * Open tracebacks are not evicted, since LRU eviction would fragment all of them. Later processes share a few
   * overflow slots, which suffices for a traceback that is printed contiguously.
   */
  private evictIfFull(processKey: string): void {
    if (this.openSlots.size < limits.MAX_OPEN_PROCESSES) return;
    this.overflowKeys.push(processKey);
    if (this.overflowKeys.length <= limits.OVERFLOW_PROCESSES) return;
    const evicted = this.openSlots.get(this.overflowKeys.shift() ?? "");
    if (evicted?.chain.current.stage === "stack") this.warnings.add(limits.LIMIT_WARNINGS.processes);
    if (evicted) this.close(evicted);
  }

  private isStale({ chain, lastReadCount: fedAt }: Slot): boolean {
    const { stage, frames } = chain.current;
    const timeoutLineCount =
      stage === "stack" && frames.length > 0 ? limits.STACK_TIMEOUT_LINES : limits.MESSAGE_TIMEOUT_LINES;
    return this.linesRead - fedAt > timeoutLineCount + limits.TIMEOUT_LINES_PER_PROCESS * this.openSlots.size;
  }

  private drainQueue(): void {
    for (let entry = this.queue[this.head]; entry; entry = this.queue[this.head]) {
      if ("chain" in entry && entry.isOpen && this.isStale(entry)) this.close(entry);
      const isOpen = "chain" in entry && entry.isOpen;
      if (isOpen && this.queuedCharacters <= limits.MAX_QUEUED_CHARACTERS) break;
      this.head += 1;
      this.queuedCharacters -= estimateSize(entry);
      // When the queue is full, the open traceback moves to its end instead of losing frames.
      if (isOpen) this.enqueue(entry);
      else if ("chain" in entry) this.emit(entry.chain);
      else this.sink.pushLine(entry);
    }
    if (this.head * 2 > this.queue.length) {
      this.queue = this.queue.slice(this.head);
      this.head = 0;
    }
  }

  private emit(chain: ChainState): void {
    for (const warning of collectLimitWarnings(chain)) this.warnings.add(warning);
    const { isForwardCall, frames, lastLine } = chain.current;
    if (isForwardCall) this.forwardCall = { frames: [...frames], logLine: lastLine, usedBy: [] };
    const failure = buildException(chain);
    if (!failure) return;
    this.forwardCall &&= attachForwardCall(failure, this.forwardCall);
    for (let copy = Math.max(1, chain.interleaving?.copies ?? 1); copy > 0; copy -= 1) this.sink.pushException(failure);
  }
}

/** Includes the entry's memory overhead. */
function estimateSize(entry: Slot | Line): number {
  return "chain" in entry ? 500 : entry.text.length + 50;
}
