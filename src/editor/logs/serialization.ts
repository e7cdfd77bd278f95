import { fromStored, toStored, type KeyMap } from "../storage/keys.ts";
import type { StoredLogEntry, StoredLogs, StoredLogWriter } from "../storage/schema.ts";
import type { LogEntry, LogState, LogWriter } from "./offset-store.ts";

const ENTRY_KEYS = {
  offset: "offset",
  checksum: "check",
  modified: "modified",
  isOverwritePending: "doomed",
  closed: "closed",
} as const satisfies KeyMap<LogEntry, StoredLogEntry>;

const WRITER_KEYS = {
  label: "label",
  script: "script",
  isTraining: "training",
  isPackageManager: "tooling",
  startedAt: "startedAt",
} as const satisfies KeyMap<LogWriter, StoredLogWriter>;

export function serializeLogs(logs: LogState): StoredLogs {
  return {
    since: logs.since,
    files: [...logs.files].map(([path, entry]) => [path, serializeEntry(entry)]),
    jobs: logs.jobs.map((job) => ({ patterns: job.patterns, id: job.id, owner: serializeWriter(job.writer) })),
  };
}

export function deserializeLogs(stored: StoredLogs): LogState {
  return {
    since: stored.since,
    files: new Map(stored.files.map(([path, entry]) => [path, deserializeEntry(entry)])),
    jobs: stored.jobs.map((job) => ({ patterns: job.patterns, id: job.id, writer: deserializeWriter(job.owner) })),
  };
}

function serializeEntry(entry: LogEntry): StoredLogEntry {
  return { ...toStored(entry, ENTRY_KEYS), owner: entry.writer && serializeWriter(entry.writer) };
}

function serializeWriter(writer: LogWriter): StoredLogWriter {
  return { ...toStored(writer, WRITER_KEYS), context: { command: writer.context.command, cwd: writer.context.cwd } };
}

function deserializeEntry(entry: StoredLogEntry): LogEntry {
  return { ...fromStored(entry, ENTRY_KEYS), writer: entry.owner && deserializeWriter(entry.owner) };
}

function deserializeWriter(writer: StoredLogWriter): LogWriter {
  return { ...fromStored(writer, WRITER_KEYS), context: { command: writer.context.command, cwd: writer.context.cwd } };
}
