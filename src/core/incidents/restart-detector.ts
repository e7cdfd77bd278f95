import type { Line } from "../log/stream/line.ts";
import type { FailureOccurrence } from "./occurrence.ts";
import { findProgressMarker } from "./progress-markers.ts";

const BANNER_LINE_COUNT = 8;
const MAX_BANNER_REDRAW_COUNT = 40;
/** The number of lines after a failure that are searched for a restart. */
const RESTART_LOOKAHEAD_LINE_COUNT = 200;
/** Lines that one process prints once for each launch, however many ranks there are. */
const LAUNCH_MESSAGE = /Setting OMP_NUM_THREADS environment|^GPU available: |Tracking run with wandb/;

/** Detects the restart of a failed run without a prompt, as by a loop, a requeue or `>>`. */
export class RestartDetector {
  /** The latest failure that ended a whole command. */
  commandFailure?: FailureOccurrence;
  /** The number of occurrences of each of the run's first lines. */
  private bannerCounts = new Map<string, number>();
  private bannerEndLine: number;
  private observedLineCount = 0;
  private isReadingBanner = true;

  constructor(firstLine: number) {
    this.bannerEndLine = firstLine + BANNER_LINE_COUNT;
  }

  get needsEveryLine(): boolean {
    return this.isReadingBanner;
  }

  observeLine({ number }: Line): void {
    if (!this.isReadingBanner) return;
    this.observedLineCount += 1;
    if (this.observedLineCount > MAX_BANNER_REDRAW_COUNT) this.bannerEndLine = Math.min(this.bannerEndLine, number);
    this.isReadingBanner = number < this.bannerEndLine;
  }

  /** Receives each line outside tracebacks. Returns true if `line` starts a new run. */
  startsRun(line: Line): boolean {
    const { commandFailure } = this;
    if (!commandFailure) {
      const banner = line.number < this.bannerEndLine ? normalizeBanner(line) : undefined;
      if (banner) this.bannerCounts.set(banner, (this.bannerCounts.get(banner) ?? 0) + 1);
      return false;
    }
    const lastCandidateLine = Math.min(
      commandFailure.lastLine + RESTART_LOOKAHEAD_LINE_COUNT,
      commandFailure.trackedToLine,
      commandFailure.progressAfter[1] ?? Infinity,
    );
    if (line.number > lastCandidateLine) return false;
    // A banner that occurred twice comes from several processes, and a slow one may print it again.
    const banner = normalizeBanner(line);
    // A host's prefix may be known, and so removed, only once a traceback has shown it.
    const isRepeated =
      banner !== undefined &&
      [...this.bannerCounts].some(
        ([first, count]) => count === 1 && (first === banner || first.endsWith(`: ${banner}`)),
      );
    return isRepeated || LAUNCH_MESSAGE.test(line.text);
  }

  clone(clones: ReadonlyMap<FailureOccurrence, FailureOccurrence>): RestartDetector {
    const clone = Object.assign(new RestartDetector(0), this);
    clone.commandFailure = this.commandFailure && clones.get(this.commandFailure);
    clone.bannerCounts = new Map(this.bannerCounts);
    return clone;
  }
}

/** Returns undefined for a line that is too unspecific to identify a start. */
function normalizeBanner({ text }: Line): string | undefined {
  if (text.length > 500 || !/[a-z]{3}.{8}/i.test(text) || /^\s|error|exception|warning|%\|/i.test(text))
    return undefined;
  // Times, dates and process ids change from one start to the next. Counters must not.
  return findProgressMarker(text) ? undefined : text.replace(/\d{1,4}(?:[:/.,-]\d{1,9}){2,6}|\d{4,}/g, "#");
}
