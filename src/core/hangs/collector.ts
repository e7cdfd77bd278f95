import type { Line, ReadLineHistory } from "../log/stream/line.ts";
import { escapeRegExp } from "../text/text.ts";
import { readReportLine, REPORT_TRIGGERS, type ReportState } from "./collective-reports.ts";
import { DUMP_TRIGGERS, readDumpLine, type DumpState } from "./stack-dumps.ts";

export const HANG_TRIGGERS = [...DUMP_TRIGGERS, ...REPORT_TRIGGERS];
const TRIGGER_PATTERN = new RegExp(HANG_TRIGGERS.map(escapeRegExp).join("|"));
const MAX_RUN_COUNT = 4;
const RECENT_LINE_COUNT = 8;

/** What one run's output shows of the positions of its processes. */
export type HangEvidence = DumpState & ReportState & { runIndex: number };

interface CollectorHost {
  readLineHistory: ReadLineHistory;
  /** Returns the run that is being read, and the rank in the name of the current file. */
  getPosition: () => { runIndex: number; fileRank?: number };
  isProgress: (text: string) => boolean;
}

/** Collects stack dumps and reports of collectives, for the last runs that have any. */
export class HangCollector {
  private readonly runs: HangEvidence[] = [];
  private readonly host: CollectorHost;

  constructor(host: CollectorHost) {
    this.host = host;
  }

  get needsEveryLine(): boolean {
    return this.runs.at(-1)?.open !== undefined;
  }

  push(line: Line): void {
    this.readLine(this.runs, line);
  }

  /** Returns the evidence as it would be after `pendingLines`. Changes no state. */
  peek(pendingLines: readonly Line[]): readonly HangEvidence[] {
    if (!pendingLines.some(({ text }) => this.needsEveryLine || TRIGGER_PATTERN.test(text))) return this.runs;
    const runs = structuredClone(this.runs);
    for (const line of pendingLines) this.readLine(runs, line);
    return runs;
  }

  private readLine(runs: HangEvidence[], line: Line): void {
    let evidence = runs.at(-1);
    if (!evidence?.open && !TRIGGER_PATTERN.test(line.text)) return;
    const { runIndex, fileRank } = this.host.getPosition();
    if (evidence?.runIndex !== runIndex) {
      evidence = { runIndex, stacks: [], reports: [], entry: {}, lastRecordId: -1, dumpIndex: 0 };
      if (runs.push(evidence) > MAX_RUN_COUNT) runs.shift();
    }
    readDumpLine(evidence, line, {
      ...this.host,
      readHeader: () => this.readProcessHeader(line),
      readRecentText: (pattern) =>
        this.host.readLineHistory(line.number, 1, pattern, line.number - RECENT_LINE_COUNT)[0]?.text ?? "",
      fileRank,
    });
    readReportLine(evidence, line, fileRank);
  }

  /** Returns py-spy's `Process PID`, after the line before it if that is a script's label rather than a frame or a metric. */
  private readProcessHeader({ number }: Line): string {
    const [label = "", process = ""] = [2, 1].map(
      (distance) => this.host.readLineHistory(number - distance + 1, 1, undefined, number - distance)[0]?.text,
    );
    return `${/^[#=*[-]|^rank \d{1,6}:?$/i.test(label) ? label : ""}\n${process.split(":", 1)[0]}`;
  }
}
