import type { Line } from "../log/stream/line.ts";
import { MIN_PROGRESS_COUNT, type FailureOccurrence } from "./occurrence.ts";
import {
  MAX_SCANNED_LENGTH,
  SAMPLE_LABEL,
  findProgressMarker,
  isRetry,
  type ProgressMarker,
} from "./progress-markers.ts";

/** The number of lines after a failure that are searched for progress and for a retry. */
const PROGRESS_LOOKAHEAD_LINE_COUNT = 1000;
const RETRY_LOOKAHEAD_LINE_COUNT = 8;
const MAX_TRACKED_COUNT = 40;
const MAX_MARKER_COUNT = 64;

/** Traceback lines are never markers, and the advice at the end of PyTorch's message is slow to search. */
const TRACEBACK_LINE = /^(?: {2}File "| {4}[a-z_^~]| {5,200}[\^~]|Traceback |torch\.[\w.]{1,40}Error: )/i;
/** C++ errors, which every rank prints, can only announce a retry. They are long, so other markers are not tested. */
const NATIVE_ERROR = /^(?:\[[EF]\d{3,4} | {0,2}what\(\): |frame #\d|Exception raised from |terminate called )/;

interface Marker {
  type: ProgressMarker | "sample";
  number: number;
}

/** Tracks the lines after each failure for retries and training progress. */
export class RecoveryTracker {
  lastLineNumber = 0;
  private tracked = new Set<FailureOccurrence>();
  /** The latest markers. A traceback is known to be complete only after some later lines. */
  private markers: Marker[] = [];
  /** A bar's redraws share one line number, so the lines are counted too. */
  private remainingLineCount = 0;

  get needsEveryLine(): boolean {
    return this.tracked.size > 0;
  }

  observeLine({ text, number }: Line): void {
    this.lastLineNumber = number;
    this.remainingLineCount -= 1;
    const type = TRACEBACK_LINE.test(text) ? undefined : findMarkerType(text.slice(0, MAX_SCANNED_LENGTH));
    const marker = type && { type, number };
    if (marker && this.markers.push(marker) > MAX_MARKER_COUNT) this.markers.shift();
    for (const occurrence of this.tracked) {
      occurrence.trackedToLine = number;
      if (marker) applyMarker(marker, occurrence);
      const hasProgressed = occurrence.progressAfter.length >= MIN_PROGRESS_COUNT;
      const endLine =
        occurrence.lastLine + (hasProgressed ? RETRY_LOOKAHEAD_LINE_COUNT : PROGRESS_LOOKAHEAD_LINE_COUNT);
      if (this.remainingLineCount <= 0 || number >= endLine) this.tracked.delete(occurrence);
    }
  }

  /** Restarts tracking after the latest duplicate of `occurrence`, whose message ends at `messageEndLine`. */
  trackOccurrence(occurrence: FailureOccurrence, messageEndLine: number): void {
    if (occurrence.quotation === "certain") return;
    const laterMarkers = this.markers.filter(({ number }) => number > messageEndLine);
    // A parsed message can include later output.
    if (laterMarkers.some(({ type, number }) => type === "progress" && number <= occurrence.lastLine))
      occurrence.lastLine = messageEndLine;
    occurrence.progressAfter = [];
    occurrence.trackedToLine = this.lastLineNumber;
    for (const marker of laterMarkers) applyMarker(marker, occurrence);
    this.remainingLineCount = PROGRESS_LOOKAHEAD_LINE_COUNT;
    this.tracked.add(occurrence);
    for (const oldest of this.tracked) {
      if (this.tracked.size <= MAX_TRACKED_COUNT) break;
      this.tracked.delete(oldest);
    }
  }

  /** Another run or file starts at line `number`. The parser buffers lines, so later ones may have been observed. */
  stopTracking(number: number, occurrences: Iterable<FailureOccurrence>): void {
    for (const occurrence of occurrences) {
      occurrence.trackedToLine = Math.min(occurrence.trackedToLine, number - 1);
      occurrence.progressAfter = occurrence.progressAfter.filter((line) => line < number);
    }
    this.tracked.clear();
  }

  clone(clones: ReadonlyMap<FailureOccurrence, FailureOccurrence>): RecoveryTracker {
    const clone = Object.assign(new RecoveryTracker(), this);
    clone.tracked = new Set([...this.tracked].flatMap((occurrence) => clones.get(occurrence) ?? []));
    clone.markers = [...this.markers];
    return clone;
  }
}

function findMarkerType(text: string): Marker["type"] | undefined {
  if (NATIVE_ERROR.test(text)) return isRetry(text) ? "retry" : undefined;
  return findProgressMarker(text) ?? (SAMPLE_LABEL.test(text) ? "sample" : undefined);
}

function applyMarker({ type, number }: Marker, occurrence: FailureOccurrence): void {
  if (type === "retry") occurrence.isRetried ||= number <= occurrence.lastLine + RETRY_LOOKAHEAD_LINE_COUNT;
  else if (type === "sample") occurrence.hasSampleAfter ||= number <= occurrence.lastLine + RETRY_LOOKAHEAD_LINE_COUNT;
  else if (type === "searchResult") occurrence.hasSearchResult = true;
  else if (number > occurrence.lastLine && occurrence.progressAfter.length < MIN_PROGRESS_COUNT)
    occurrence.progressAfter.push(number);
}
