import { parseLossReports, type LossReport } from "../rules/numerics/loss-report.ts";
import type { Line, ReadLineHistory } from "../log/stream/line.ts";
import { isTableRow, parseLossHeader, parseTableRow } from "./loss-table.ts";
import { isInTestId } from "./reported-error.ts";
import { isSearchResult } from "./progress-markers.ts";

export const NAN_TRIGGERS = ["nan", "NaN", "NAN", "inf", "Inf", "Infinity"];

const MAX_SEQUENCE_COUNT = 16;
const MAX_KEPT_REPORT_COUNT = 5;
const MAX_HISTORY_COUNT = 120;
const MAX_IDLE_LINE_COUNT = 5000;
/** The number of log lines for which the result of a header search is cached. */
const HEADER_CACHE_LINE_COUNT = 50;
const MAX_HEADER_DISTANCE = 5000;
const MAX_HEADER_CANDIDATE_COUNT = 20;

/** Consecutive non-finite values of one loss or gradient norm. */
export interface NanSequence {
  label: string;
  role: LossReport["role"];
  count: number;
  /** The first few reports. */
  lines: Line[];
  lastStep: string;
  /** The finite values before it. */
  history: { line: Line; value: number }[];
  /** The training loss was finite and not zero at its latest report. */
  isTrainingLossFinite: boolean;
  isInTable: boolean;
  /** Lines read since its last report. */
  idleLineCount: number;
}

type LoggedReport = LossReport & { line: Line };

/** Tracks printed losses from the first NaN until they recover. */
export class NanDetector {
  private readonly readLineHistory: ReadLineHistory;
  private readonly firstLine: number;
  sequences = new Map<string, NanSequence>();
  private table: { header?: string[]; checkedLine: number } = { checkedLine: -Infinity };

  /** The log line at which the whole history was last read. */
  private historyReadLine = -Infinity;

  constructor(readLineHistory: ReadLineHistory, firstLine: number) {
    this.readLineHistory = readLineHistory;
    this.firstLine = firstLine;
  }

  get needsEveryLine(): boolean {
    return this.sequences.size > 0;
  }

  /** Receives every line while `needsEveryLine`, and otherwise those that contain a trigger. */
  readLine(line: Line, hasTrigger: boolean): void {
    this.removeIdleSequences();
    // The diverged loss was that of a trial or a learning-rate search.
    if (isSearchResult(line.text)) return this.sequences.clear();
    const labelled = parseLossReports(line.text);
    if (labelled.length > 0 && isQuotedLoss(line.text)) return;
    const header = labelled.length === 0 ? this.findHeader(line, hasTrigger) : undefined;
    const reports = header ? parseTableRow(header, line.text) : labelled;
    const total = reports.find(({ role }) => role === "total");
    if (total) this.recordTrainingLoss(total.value);
    for (const report of reports) {
      if (isValidLoss(report.value)) this.sequences.delete(report.label);
      else if (report.value !== 0 && isDivergence(report, reports, line))
        this.extendSequence(report, line, header, total);
    }
  }

  clone(): NanDetector {
    const sequences = new Map([...this.sequences].map(([label, sequence]) => [label, { ...sequence }]));
    return Object.assign(new NanDetector(this.readLineHistory, this.firstLine), this, { sequences });
  }

  /** A value that is never printed again must not keep a healthy run on the slow path. */
  private removeIdleSequences(): void {
    for (const [label, sequence] of this.sequences) {
      sequence.idleLineCount += 1;
      if (sequence.idleLineCount > MAX_IDLE_LINE_COUNT && sequence.isTrainingLossFinite) this.sequences.delete(label);
    }
  }

  private recordTrainingLoss(value: number): void {
    const isValid = isValidLoss(value);
    for (const [label, sequence] of this.sequences) {
      sequence.isTrainingLossFinite = isValid;
      if (isValid && (sequence.role === "total" || sequence.role === "part")) this.sequences.delete(label);
    }
  }

  private extendSequence(report: LossReport, line: Line, header: string[] | undefined, total?: LossReport): void {
    const sequence = this.sequences.get(report.label);
    if (!sequence) return this.startSequence(report, line, header, total);
    sequence.idleLineCount = 0;
    // Other ranks and progress bar redraws repeat one report.
    if (line.processKey !== sequence.lines[0]?.processKey || getStepKey(line) === sequence.lastStep) return;
    if (sequence.count < MAX_KEPT_REPORT_COUNT) sequence.lines = [...sequence.lines, line];
    sequence.count += 1;
    sequence.lastStep = getStepKey(line);
  }

  private startSequence(
    { label, role }: LossReport,
    line: Line,
    header: string[] | undefined,
    total?: LossReport,
  ): void {
    if (this.sequences.size >= MAX_SEQUENCE_COUNT) return;
    const earlierReports = this.readEarlierReports(line, header);
    const latest =
      total ??
      earlierReports.findLast((other) => other.role === "total" || (role === "validation" && other.role === "part"));
    this.sequences.set(label, {
      label,
      role,
      count: 1,
      lines: [line],
      lastStep: getStepKey(line),
      history: earlierReports.filter((other) => other.label === label && Number.isFinite(other.value)),
      isTrainingLossFinite: latest !== undefined && isValidLoss(latest.value),
      isInTable: header !== undefined,
      idleLineCount: 0,
    });
  }

  private readEarlierReports({ number, processKey }: Line, header: string[] | undefined): LoggedReport[] {
    // An intermittently non-finite loss must not have its whole history read each time.
    if (number - this.historyReadLine > MAX_HISTORY_COUNT) this.historyReadLine = number;
    const lineCount = number === this.historyReadLine ? MAX_HISTORY_COUNT : MAX_KEPT_REPORT_COUNT;
    const parseReports = (text: string): LossReport[] =>
      header ? parseTableRow(header, text) : parseLossReports(text);
    return this.readLineHistory(number, lineCount, header ? /\d/ : /loss|norm|l_|cost|nll/i)
      .filter((line) => line.number >= this.firstLine && line.processKey === processKey)
      .flatMap((line) => parseReports(line.text).map((report) => ({ ...report, line })));
  }

  private findHeader({ text, number }: Line, hasTrigger: boolean): string[] | undefined {
    if (!isTableRow(text)) return undefined;
    const { header, checkedLine } = this.table;
    if (hasTrigger && number - checkedLine > HEADER_CACHE_LINE_COUNT && !(this.needsEveryLine && header)) {
      // Each line is read back only once, or a metric that is always NaN would make the log quadratic.
      const startLine = Math.max(this.firstLine, checkedLine, number - MAX_HEADER_DISTANCE);
      const candidates = this.readLineHistory(number, MAX_HEADER_CANDIDATE_COUNT, /loss|gpu_mem/i, startLine);
      this.table = {
        header: candidates.map((line) => parseLossHeader(line.text)).findLast(Boolean) ?? header,
        checkedLine: number,
      };
    }
    return this.table.header;
  }
}

export function isQuotedLoss(text: string): boolean {
  const index = text.search(/loss|norm/i);
  const isInMessage = /\b(?:prompt|question|completion|response|user|assistant|text|content)["']?: /i;
  return (
    isInTestId(text, index) ||
    (isInMessage.test(text.slice(0, index)) && /\b[a-z]{1,20} $/.test(text.slice(Math.max(0, index - 22), index)))
  );
}

/** Trainers log a NaN loss as zero, so zero is no recovery. */
function isValidLoss(value: number): boolean {
  return Number.isFinite(value) && value !== 0;
}

function isDivergence(report: LossReport, reports: readonly LossReport[], { text }: Line): boolean {
  // Loss scaling overflows the gradients periodically by design.
  if (report.role === "gradient") return Number.isNaN(report.value);
  const finite = reports.filter(
    ({ value, role }) => isValidLoss(value) && role !== "validation" && role !== "gradient",
  );
  if (report.role === "part") return !finite.some(({ role }) => role === "total");
  // Old Lightning progress bars show `loss=nan` until the first step, and always under manual optimization.
  const isPlaceholder =
    report.label === "loss" && text.includes("v_num") && (finite.length > 0 || /\| [01]\/\d/.test(text));
  return !isPlaceholder;
}

function getStepKey({ number, text }: Line): string {
  return `${number} ${/\d{1,9}\/\d/.exec(text)?.[0] ?? ""}`;
}
