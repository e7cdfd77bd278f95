import type { RunStart } from "../runs/model.ts";
import { StorageRedactor } from "../storage/redaction.ts";
import type { StoredLogs } from "../storage/schema.ts";
import type { StoredFile } from "../storage/stored-file.ts";
import { deserializeLogs, serializeLogs } from "./serialization.ts";
import type { Position } from "./tail.ts";

const MAX_FILES = 500;
const MAX_JOBS = 50;
const MAX_COMMAND_LENGTH = 2000;

/** The command that writes a log. */
export type LogWriter = Pick<RunStart, "label" | "context" | "script" | "isTraining" | "isPackageManager"> & {
  startedAt: number;
};

export interface LogEntry extends Position {
  writer?: LogWriter;
  /** Its command has ended, so it is no longer tailed. */
  closed?: boolean;
}

/** A submitted job, whose logs may not exist yet. */
export interface Job {
  /** Absolute, with Slurm's placeholders. */
  patterns: string[];
  id?: string;
  writer: LogWriter;
}

export interface LogState {
  /** An unlisted log that was last modified before this time is skipped. It starts as the time of first use. */
  since: number;
  files: Map<string, LogEntry>;
  jobs: Job[];
}

/** The stored read offsets, which ensure that a job that failed overnight is reported exactly once. */
export class LogOffsetStore implements LogState {
  private readonly storage: StoredFile<StoredLogs>;
  since = Date.now();
  files = new Map<string, LogEntry>();
  jobs: Job[] = [];
  private readonly redactor = new StorageRedactor();

  constructor(storage: StoredFile<StoredLogs>) {
    this.storage = storage;
  }

  async load(): Promise<void> {
    const data = await this.storage.load();
    if (data) Object.assign(this, deserializeLogs(data));
    else this.save();
  }

  save(): void {
    const surplus = this.files.size - MAX_FILES;
    const oldest = surplus > 0 ? [...this.files].sort(([, a], [, b]) => a.modified - b.modified).slice(0, surplus) : [];
    for (const [path, { modified }] of oldest) {
      // An evicted log must be older than `since`, or it would be reported again.
      this.since = Math.max(this.since, Math.min(modified, Date.now()));
      this.files.delete(path);
    }
    this.jobs = this.jobs.slice(-MAX_JOBS);
    this.storage.save(() => this.redactor.redactLogs(serializeLogs(this)));
  }
}

/** Omits a task's environment variables, which may contain secrets, and a command over `MAX_COMMAND_LENGTH`. */
export function createLogWriter(run: RunStart & { startedAt: number }): LogWriter {
  const { label, script, isTraining, isPackageManager, startedAt } = run;
  const { command = "", cwd } = run.context;
  const context = { command: command.length > MAX_COMMAND_LENGTH ? undefined : run.context.command, cwd };
  return { label, context, script, isTraining, isPackageManager, startedAt };
}
