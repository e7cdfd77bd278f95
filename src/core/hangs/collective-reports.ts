import type { Line, LogExcerpt } from "../log/stream/line.ts";

/** The position of one rank in the sequence of one process group's collectives. */
export interface CollectiveReport extends LogExcerpt {
  /** Identifies the rank, or its dump if `rank` is unknown. */
  key: string;
  rank?: number;
  /** Empty for NCCL's watchdog, whose timeout line does not name the group. */
  group: string;
  sequence: number;
  operation?: string;
  /** False if the rank completed this collective and entered no later one. */
  isPending: boolean;
}

export interface ReportState {
  reports: CollectiveReport[];
  /** The flight recorder's entry that is being read, and the number of its dump. */
  entry: Record<string, string>;
  lastRecordId: number;
  dumpIndex: number;
}

const ENTRY_FIELDS = ["collective_seq_id", "is_p2p", "pg_id", "profiling_name", "record_id", "retired"];
export const REPORT_TRIGGERS = [
  "WorkNCCL(SeqNum=",
  "Last enqueued NCCL work",
  ...ENTRY_FIELDS.map((name) => `"${name}"`),
];

const MAX_REPORT_COUNT = 1024;
const MAX_TEXT_LENGTH = 500;
const ENTRY_FIELD = new RegExp(`"(${ENTRY_FIELDS.join("|")})": ?"?([\\w:]{1,80})`, "g");
const TIMEOUT = /operation timeout: WorkNCCL\(SeqNum=(\d{1,12}), OpType=(\w{1,40})/;
const DUMP_SIGNAL = /Last enqueued NCCL work: (\d{1,12}), last completed NCCL work: (\d{1,12})/;

/** Adds what `line` has of NCCL's watchdog or the flight recorder's JSON to `state`. */
export function readReportLine(state: ReportState, line: Line, fileRank?: number): void {
  const { text, number: logLine } = line;
  const digits = /Rank (\d{1,6})\]/.exec(text.slice(0, MAX_TEXT_LENGTH))?.[1];
  const rank = line.rank ?? fileRank ?? (digits === undefined ? undefined : Number(digits));
  const common = { key: `rank ${rank}`, rank, group: "", text: text.slice(0, MAX_TEXT_LENGTH), logLine };
  const [, sequence, operation] = TIMEOUT.exec(text) ?? [];
  if (sequence && rank !== undefined)
    return addReport(state, { ...common, sequence: Number(sequence), operation, isPending: true });
  const [, enqueued, completed] = DUMP_SIGNAL.exec(text) ?? [];
  if (enqueued && enqueued === completed && rank !== undefined && text.includes("default_pg"))
    return addReport(state, { ...common, sequence: Number(enqueued), isPending: false });
  // A dump can be one line of megabytes, which arrives in pieces, or indented, so its fields are read one at a time.
  for (const [, name = "", value = ""] of text.matchAll(ENTRY_FIELD)) {
    if (name in state.entry) state.entry = {};
    const { entry } = state;
    entry[name] = value;
    if (Object.keys(entry).length < ENTRY_FIELDS.length) continue;
    if (Number(entry.record_id) <= state.lastRecordId) state.dumpIndex += 1;
    state.lastRecordId = Number(entry.record_id);
    if (entry.is_p2p === "true") continue;
    addReport(state, {
      ...common,
      key: rank === undefined ? `dump ${state.dumpIndex}` : common.key,
      group: entry.pg_id ?? "",
      sequence: Number(entry.collective_seq_id),
      operation: entry.profiling_name?.split(":").at(-1),
      isPending: entry.retired === "false",
    });
  }
}

/** Keeps a rank's first pending collective in each group, or else its last completed one. */
function addReport({ reports }: ReportState, report: CollectiveReport): void {
  const index = reports.findLastIndex(({ key, group }) => key === report.key && group === report.group);
  const previous = reports[index];
  if (previous && !previous.isPending) reports[index] = report;
  else if (!previous && reports.length < MAX_REPORT_COUNT) reports.push(report);
}
