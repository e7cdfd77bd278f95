import { readLoggedProgress } from "../log/observations/logged-progress.ts";
import type { Line, ReadLineHistory } from "../log/stream/line.ts";

import { isUncaught } from "./error-confidence.ts";
import { createOccurrence, MIN_PROGRESS_COUNT, type FailureOccurrence, type FailureSource } from "./occurrence.ts";
import { findQuotation, isConfirmedQuotation, isSandboxOutput } from "./quotation.ts";
import {
  isRetry,
  isSearchResult,
  isPassedProbe,
  MAX_SCANNED_LENGTH,
  PROBED_SIZE,
  findProgressMarker,
} from "./progress-markers.ts";
import { addContext, getPrecedingText, readContext } from "./context-lines.ts";

export const MAX_OCCURRENCE_COUNT = 100;
export const MAX_RANK_COUNT = 4096;
/** Reading a run's progress decodes the whole line history, so it is done for the first failures only. */
const MAX_PROGRESS_READ_COUNT = 16;
const MAX_CONTEXT_LINE_COUNT = 200;

export interface SegmentStart {
  index: number;
  logLine: number;
  /** Absent for an inferred start, and for the start of the stream. */
  command?: string;
}

/** The distinct failures of one segment, and the context lines that may explain them. */
export class SegmentFailures {
  readonly start: SegmentStart;
  private readonly readLineHistory: ReadLineHistory;
  occurrences = new Map<string, FailureOccurrence>();
  hasOverflowed = false;
  /** The run is read from several files, so progress before a failure may be older than the failures above it. */
  spansFiles = false;
  /** The rank in the name of the current file. */
  fileRank?: number;
  private progressReadCount = 0;
  private contextLineMap = new Map<string, Line>();
  private contextLineList?: readonly Line[];

  constructor(start: SegmentStart, readLineHistory: ReadLineHistory) {
    this.start = start;
    this.readLineHistory = readLineHistory;
  }

  /** The same array until a context line is added, so that it can key a cache. */
  get contextLines(): readonly Line[] {
    return (this.contextLineList ??= [...this.contextLineMap.values()]);
  }

  addContextLine(key: string, line: Line): void {
    if (this.contextLineMap.has(key)) return;
    addBoundedEntry(this.contextLineMap, key, line, MAX_CONTEXT_LINE_COUNT);
    this.contextLineList = undefined;
  }

  /** Records one duplicate of a failure. With `mayBeQuoted`, a certain quotation is not stored. */
  addOccurrence(key: string, source: FailureSource, mayBeQuoted = false): FailureOccurrence {
    const { line, failure } = source;
    const existing = this.occurrences.get(key);
    // A real failure can repeat the text of an earlier quotation, so each duplicate of one is evaluated separately.
    const occurrence = existing && !existing.quotation ? existing : this.startOccurrence(key, source, mayBeQuoted);
    if (occurrence.quotation === "certain") return occurrence;
    const rank = line?.rank ?? failure?.rank ?? parseRank(line?.text ?? failure?.message ?? "") ?? this.fileRank;
    occurrence.count += 1;
    if (/\brank\d{1,6}$/.test(failure?.processKey ?? "")) occurrence.prefixedCount += 1;
    if (rank !== undefined && occurrence.ranks.size < MAX_RANK_COUNT) occurrence.ranks.add(rank);
    occurrence.lastLine = Math.max(occurrence.lastLine, line?.number ?? failure?.lastLine ?? 0);
    const precedingText = occurrence.count === 1 ? getPrecedingText(occurrence) : (failure?.precedingLine ?? "");
    const heading = (line?.text ?? precedingText).slice(0, MAX_SCANNED_LENGTH);
    occurrence.isRetried =
      (line !== undefined && isRetry(heading) && !isSearchResult(heading)) ||
      (/error|fail|exception|memory|convert|not available|could not/i.test(precedingText) &&
        findProgressMarker(precedingText) === "retry");
    const isFailedProbe = occurrence.isInSearch && PROBED_SIZE.test(heading) && !(failure && isUncaught(failure));
    occurrence.hasSearchResult =
      (line !== undefined && isSearchResult(heading)) ||
      (isFailedProbe && !isPassedProbe(heading) && occurrence.context.some(({ text }) => isPassedProbe(text)));
    return occurrence;
  }

  /** Adds the clone of each occurrence to `clones`. */
  clone(clones: Map<FailureOccurrence, FailureOccurrence>): SegmentFailures {
    const clone = Object.assign(new SegmentFailures(this.start, this.readLineHistory), this);
    clone.contextLineMap = new Map(this.contextLineMap);
    clone.occurrences = new Map();
    for (const [key, occurrence] of this.occurrences) {
      const { ranks, progressAfter } = occurrence;
      const occurrenceClone = { ...occurrence, ranks: new Set(ranks), progressAfter: [...progressAfter] };
      clone.occurrences.set(key, occurrenceClone);
      clones.set(occurrence, occurrenceClone);
    }
    return clone;
  }

  private startOccurrence(key: string, source: FailureSource, mayBeQuoted: boolean): FailureOccurrence {
    const occurrence = createOccurrence(source);
    // A sandbox can print a traceback for every sample, so its output must not read the line history.
    if (mayBeQuoted && isSandboxOutput(source.failure)) return { ...occurrence, quotation: "certain" };
    // After an overflow, the line history is not read for each further failure.
    const lines = this.hasOverflowed ? [] : readContext(occurrence, this.readLineHistory, this.start.logLine);
    if (mayBeQuoted) occurrence.quotation = findQuotation(occurrence, lines);
    if (occurrence.quotation === "certain") return occurrence;
    addContext(occurrence, lines);
    if (this.spansFiles) occurrence.progressBefore = [];
    for (const [otherKey, other] of this.occurrences) {
      if (other.progressAfter.length >= MIN_PROGRESS_COUNT && isConfirmedQuotation(other))
        this.occurrences.delete(otherKey);
    }
    if ((this.progressReadCount += 1) <= MAX_PROGRESS_READ_COUNT)
      occurrence.progress = readLoggedProgress(this.readLineHistory, this.start.logLine, occurrence.firstLine);
    if (addBoundedEntry(this.occurrences, key, occurrence, MAX_OCCURRENCE_COUNT)) this.hasOverflowed = true;
    return occurrence;
  }
}

/**
 * Adds an entry to `map`, which keeps its first and its latest `limit / 2` entries: the root cause is usually among
 * the first, and the fatal failure among the last. Returns true if an entry was evicted.
 */
function addBoundedEntry<Value>(map: Map<string, Value>, key: string, value: Value, limit: number): boolean {
  return map.set(key, value).size > limit && map.delete([...map.keys()][limit / 2] ?? key);
}

/** NCCL's watchdog names its rank in the message. */
function parseRank(text: string): number | undefined {
  const rank = /[ []Rank (\d{1,6})\]/.exec(text.slice(0, MAX_SCANNED_LENGTH))?.[1];
  return rank === undefined ? undefined : Number(rank);
}
