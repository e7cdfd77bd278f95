import { DEFAULT_CONFIG, type Config } from "../config/config.ts";
import type { Snapshot } from "./incident.ts";
import { LossSampleCollector } from "./loss-samples.ts";
import type { RunEnd } from "./severity.ts";
import { RunSplitter } from "./run-splitter.ts";
import { createSnapshot, type PendingText } from "./snapshot.ts";
import { getRuleSet } from "./rule-set.ts";
import { attachObservations } from "./attach-observations.ts";
import { ObservationCollector } from "../log/observations/collector.ts";
import { attachHangs } from "./attach-hangs.ts";
import { HANG_TRIGGERS, HangCollector } from "../hangs/collector.ts";
import { findProgressMarker } from "./progress-markers.ts";
import { attachRecords } from "./attach-records.ts";
import { RECORD_MARKER } from "../log/observations/probe-record.ts";
import { RecordCollector } from "../log/observations/record-collector.ts";
import type { Line } from "../log/stream/line.ts";
import { LineStream } from "../log/stream/line-stream.ts";
import type { Triggers } from "../log/stream/literal-matcher.ts";
import { TRACEBACK_TRIGGERS, TracebackReader } from "../log/traceback/reader.ts";

export interface ClassifierOptions {
  config?: Config;
  /** False disables the line prefilter, which skips healthy output. It is slower and the result is the same. */
  gate?: boolean;
}

/** Classifies the output of one command, terminal or file incrementally. */
export class Classifier {
  private readonly stream: LineStream;
  private readonly reader: TracebackReader;
  private readonly splitter: RunSplitter;
  private mutedKinds: readonly string[];
  private readonly collector = new ObservationCollector();
  private readonly recordCollector = new RecordCollector();
  private readonly hangCollector: HangCollector;
  private readonly lossSamples = new LossSampleCollector();
  private triggers?: Triggers;
  private collectorTriggers?: readonly string[];
  private result?: Snapshot;

  constructor({ config = DEFAULT_CONFIG, gate = true }: ClassifierOptions = {}) {
    this.stream = new LineStream({
      push: (line) => {
        if (this.recordCollector.push(line)) return;
        // An indented line of a traceback is source code, not a printed value.
        if (!this.reader.needsEveryLine || !line.text.startsWith(" ")) this.collector.push(line);
        this.splitter.observeLine(line);
        this.reader.push(line);
        this.hangCollector.push(line);
      },
      needsEveryLine: () =>
        this.reader.needsEveryLine || this.splitter.needsEveryLine || this.hangCollector.needsEveryLine,
      getTriggers: () => (gate ? this.getTriggers() : undefined),
      samples: this.lossSamples,
    });
    this.splitter = new RunSplitter(getRuleSet(config.rules), (...range) =>
      this.stream.readHistory(...range).filter(isProgramOutput),
    );
    this.hangCollector = new HangCollector({
      readLineHistory: this.stream.readHistory,
      isProgress: (text) => findProgressMarker(text) === "progress",
      getPosition: () => {
        const { start, fileRank } = this.splitter.current.failures;
        return { runIndex: start.index, fileRank };
      },
    });
    this.mutedKinds = config.mutedKinds;
    this.reader = new TracebackReader(this.splitter);
  }

  /** Accepts UTF-8, UTF-16 with a byte order mark, or a string, split at any offset. Ignored after `end`. */
  push(chunk: Uint8Array | string): void {
    if (!this.result) this.stream.push(chunk);
  }

  /** Applies the rules and muted kinds of `config` to the failures so far, and to all later output. */
  setConfig({ rules, mutedKinds }: Config): void {
    this.splitter.setRuleSet(getRuleSet(rules));
    this.mutedKinds = mutedKinds;
    this.triggers = undefined;
  }

  /** Returns the current incidents, treating an open traceback and a partial line as complete. Changes no state. */
  snapshot(): Snapshot {
    if (this.result) return this.result;
    const pendingLines = this.stream.peek();
    const pending = this.reader.peek(pendingLines.filter(isProgramOutput));
    return this.buildSnapshot(pending, { hasEnded: false }, pendingLines);
  }

  end(exitCode?: number): Snapshot {
    if (!this.result) {
      this.stream.end();
      this.reader.end();
    }
    this.result = this.buildSnapshot({ failures: [], lines: [] }, { hasEnded: true, exitCode });
    return this.result;
  }

  private getTriggers(): Triggers {
    const { triggers } = this.collector;
    if (!this.triggers || this.collectorTriggers !== triggers) {
      this.collectorTriggers = triggers;
      this.triggers = {
        alone: [...this.splitter.ruleSet.triggers, ...triggers, ...HANG_TRIGGERS, RECORD_MARKER],
        withContext: TRACEBACK_TRIGGERS,
      };
    }
    return this.triggers;
  }

  private buildSnapshot(pending: PendingText, end: RunEnd, pendingLines: Line[] = []): Snapshot {
    const evidence = this.hangCollector.peek(pendingLines);
    const snapshot = attachHangs(
      createSnapshot(this.splitter, this.lossSamples, pending, this.mutedKinds, end),
      evidence,
      this.mutedKinds,
    );
    const dropped = [...this.stream.limitWarnings, ...this.reader.limitWarnings, ...snapshot.dropped];
    const observed = attachObservations({ ...snapshot, dropped }, this.collector);
    return attachRecords(observed, this.recordCollector.getRecords());
  }
}

function isProgramOutput({ text }: { text: string }): boolean {
  return !text.includes(RECORD_MARKER);
}
