import type { DiscoveredLog } from "./discovery.ts";
import { isJobLog } from "./job-names.ts";
import type { LogEntry, LogOffsetStore, LogWriter } from "./offset-store.ts";

/** A command is reported some time after it started, and a file server's clock may differ from this one. */
const CLOCK_TOLERANCE_MS = 10_000;

/** Returns the initial offset in a file that `writer` writes. Text from before the command is skipped. */
export function createCommandEntry(
  file: DiscoveredLog | undefined,
  existing: LogEntry | undefined,
  writer: LogWriter,
  appends: boolean,
): LogEntry {
  if (!file) return { offset: 0, modified: writer.startedAt, writer };
  const { size, modified, createdAt } = file;
  const start = writer.startedAt - CLOCK_TOLERANCE_MS;
  if (appends) {
    if (existing && !existing.closed) return { ...existing, writer, isOverwritePending: undefined };
    const isNew = !existing && createdAt >= start;
    // Without an entry for the file, its earlier text cannot be distinguished from the command's output.
    return { offset: isNew ? 0 : existing && existing.modified >= start ? existing.offset : size, modified, writer };
  }
  // The shell may not have reached the redirection yet, as in `make && python train.py > log`.
  const isOld = size > 0 && (modified < start || (existing?.closed === true && existing.modified === modified));
  return isOld ? { offset: size, modified, isOverwritePending: true, writer } : { offset: 0, modified, writer };
}

/** Returns the initial offset in a discovered log. */
export function createDiscoveredEntry(file: DiscoveredLog, offsets: LogOffsetStore): LogEntry {
  const { path, size, modified } = file;
  const existing = offsets.files.get(path);
  const job = offsets.jobs.findLast((item) => {
    const isOwn = item.id !== undefined || !existing;
    return isOwn && isJobLog(item, path) && modified >= item.writer.startedAt - CLOCK_TOLERANCE_MS;
  });
  if (existing)
    return existing.closed && existing.modified !== modified
      ? { ...existing, closed: undefined, writer: undefined }
      : existing;
  // A directory that is first listed for a job's sake also contains the logs of the jobs before it.
  const first = offsets.jobs.find((item) => isJobLog(item, path, { anyId: true }));
  const since = Math.max(offsets.since, (first?.writer.startedAt ?? 0) - CLOCK_TOLERANCE_MS);
  return { offset: job || modified > since ? 0 : size, modified, writer: job?.writer };
}
