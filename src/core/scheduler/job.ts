/** What SLURM reports about one job, or one task of an array. */
export interface SlurmJob {
  /** `12`, or `8_3` for a task of an array. Tasks that have not started share one id, such as `8_[4-9]`. */
  id: string;
  /** The value of `%j`, which differs for each task of an array. */
  rawId: string;
  name: string;
  state: string;
  reason?: string;
  exitCode: number;
  signal: number;
  wasRequeued?: boolean;
  user?: string;
  partition?: string;
  nodeList?: string;
  workingDirectory?: string;
  submitLine?: string;
  /** The batch script's absolute path, followed by its arguments. */
  scriptCommand?: string;
  /** The patterns of standard output and standard error. Only `scontrol` reports them. */
  logPatterns?: string[];
  elapsedSeconds?: number;
  timeLimitSeconds?: number;
  /** The value of `--mem`. Only `scontrol` reports it. */
  memoryLimitBytes?: number;
  peakMemoryBytes?: number;
}

const FAILED_STATE = /^(?:FAILED|TIMEOUT|OUT_OF_MEMORY|NODE_FAIL|BOOT_FAIL|DEADLINE|PREEMPTED)$/;
/** Reasons that waiting does not resolve. */
const BLOCKING_REASON =
  /^(?:Partition(?:Time|Node)Limit|DependencyNeverSatisfied|(?:QOS|Assoc)Max\w{1,30}PerJob\w{0,5})$/;

export function isJobId(text: string): boolean {
  return /^\d{1,12}(?:_\d{1,9})?$/.test(text);
}

/** Returns whether `job` ended in a failure, or can never start. */
export function hasJobFailed({ state, reason = "" }: SlurmJob): boolean {
  return FAILED_STATE.test(state) || (state === "PENDING" && BLOCKING_REASON.test(reason));
}

export function isJobActive(job: SlurmJob): boolean {
  return !hasJobFailed(job) && job.state !== "COMPLETED" && job.state !== "CANCELLED";
}

/** Returns the exit status as a shell would report it. A job that timed out or was cancelled has none. */
export function getJobExitCode({ state, exitCode, signal }: SlurmJob): number | undefined {
  if (state === "COMPLETED") return 0;
  return state === "FAILED" ? exitCode || 128 + signal : undefined;
}

/** Returns the line that the rules classify when the log does not explain the failure. */
export function formatStatusLine(job: SlurmJob, missingDirectory?: string): string {
  const { id, state, reason = "None", exitCode, signal, nodeList = "None" } = job;
  const suffix = missingDirectory === undefined ? "" : ` MissingDirectory=${missingDirectory}`;
  return `SLURM status of job ${id}: State=${state} Reason=${reason} ExitCode=${exitCode}:${signal} NodeList=${nodeList}${suffix}\n`;
}

/** Returns the seconds in `M`, `M:S`, `H:M:S`, `D-H`, `D-H:M` or `D-H:M:S`. */
export function parseDuration(text = ""): number | undefined {
  if (!/^(?:\d{1,4}-)?\d{1,7}(?::\d{1,2}){0,2}$/.test(text)) return undefined;
  const fields = text.split(/[-:]/).map(Number);
  const units = [86400, 3600, 60, 1].slice(text.includes("-") ? 0 : fields.length === 3 ? 1 : 2);
  return fields.reduce((sum, field, index) => sum + field * (units[index] ?? 0), 0);
}

/** Returns the bytes in a size such as `200M`. The default unit is MiB. */
export function parseMemorySize(text = ""): number | undefined {
  const [, count, unit = "m"] = /^(\d{1,15}(?:\.\d{1,9})?)(?:([kmgt])b?)?$/i.exec(text) ?? [];
  return count === undefined ? undefined : Number(count) * 1024 ** ("kmgt".indexOf(unit.toLowerCase()) + 1);
}
