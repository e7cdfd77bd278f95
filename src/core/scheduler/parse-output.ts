import type { JobUsage } from "../workspace/analysis-context.ts";
import { parseDuration, parseMemorySize, type SlurmJob } from "./job.ts";

const UNSET_VALUE = /^(?:\(null\)|None|None assigned)?$/;

/** Parses `sacct --parsable2` with its header. A requeued job is reported by its last attempt. */
export function parseSacct(output: string): SlurmJob[] {
  const [header = "", ...lines] = output.split("\n");
  const columns = header.split("|");
  const jobs = new Map<string, SlurmJob>();
  for (const line of lines) {
    const cells = line.split("|");
    // The last column is free text, which can contain the delimiter.
    cells.push(cells.splice(columns.length - 1).join("|"));
    const getField = (name: string): string | undefined => omitUnset(cells[columns.indexOf(name)]);
    const [id = "", step] = (getField("JobID") ?? "").split(".");
    const state = getField("State")?.split(" ")[0];
    if (!/^\d/.test(id) || state === undefined) continue;
    const previous = jobs.get(id);
    if (step !== undefined) {
      const bytes = parseMemorySize(getField("MaxRSS"));
      if (previous && bytes) previous.peakMemoryBytes = Math.max(bytes, previous.peakMemoryBytes ?? 0);
      continue;
    }
    jobs.set(id, {
      id,
      rawId: getField("JobIDRaw") ?? id,
      name: getField("JobName") ?? "",
      state,
      ...parseExitCode(getField("ExitCode")),
      wasRequeued: previous !== undefined && /^(?:REQUEUED|PREEMPTED|NODE_FAIL)$/.test(previous.state),
      user: getField("User"),
      partition: getField("Partition"),
      nodeList: getField("NodeList"),
      workingDirectory: getField("WorkDir"),
      submitLine: getField("SubmitLine"),
      elapsedSeconds: parseDuration(getField("Elapsed")),
      timeLimitSeconds: parseDuration(getField("Timelimit")),
    });
  }
  return [...jobs.values()];
}

/** Parses `scontrol show job`, with or without `--oneliner`. */
export function parseScontrol(output: string): SlurmJob[] {
  const records = output.split(/^(?=JobId=)/m).filter((record) => record.startsWith("JobId="));
  return records.map((record) => {
    // Values are not quoted, so one ends at the next key. Only `Command` commonly contains `KEY=value` itself.
    const getField = (name: string, nextKey = "[A-Z][\\w:/]{1,30}"): string | undefined =>
      omitUnset(new RegExp(`(?:^| )${name}=(.{0,4096}?)(?: ${nextKey}=|$)`, "m").exec(record)?.[1]?.trim());
    const [rawId = "", taskId] = [getField("JobId"), getField("ArrayTaskId")];
    return {
      id: taskId ? `${getField("ArrayJobId")}_${/^\d+$/.test(taskId) ? taskId : `[${taskId}]`}` : rawId,
      rawId,
      name: getField("JobName") ?? "",
      state: getField("JobState") ?? "UNKNOWN",
      reason: getField("Reason"),
      ...parseExitCode(getField("ExitCode")),
      wasRequeued: Number(getField("Restarts")) > 0,
      user: getField("UserId")?.split("(")[0],
      partition: getField("Partition"),
      nodeList: getField("NodeList"),
      workingDirectory: getField("WorkDir"),
      scriptCommand: getField("Command", "(?:WorkDir|SubmitLine)"),
      logPatterns: [getField("StdOut"), getField("StdErr")].filter((path) => path !== undefined),
      elapsedSeconds: parseDuration(getField("RunTime")),
      timeLimitSeconds: parseDuration(getField("TimeLimit")),
      memoryLimitBytes: parseMemorySize(getField("MinMemoryNode")),
    };
  });
}

/** Combines both sources in order of id. The controller's state is newer than that of accounting. */
export function mergeJobs(accounted: SlurmJob[], current: SlurmJob[]): SlurmJob[] {
  const isOutdated = ({ id, rawId }: SlurmJob): boolean => current.some((job) => job.id !== id && job.rawId === rawId);
  const jobs = new Map(accounted.filter((job) => !isOutdated(job)).map((job) => [job.id, job]));
  for (const job of current) jobs.set(job.id, { ...jobs.get(job.id), ...job });
  return [...jobs.values()].sort((a, b) => a.id.localeCompare(b.id, "en", { numeric: true }));
}

/** Parses `sinfo --noheader --format=%l|%m`, and returns the highest limits of its rows. */
export function parsePartitionLimits(output: string): Pick<JobUsage, "maxSeconds" | "maxMemoryBytes"> {
  const rows = output.trim().split("\n");
  const findMaximum = (index: number, parse: (text?: string) => number | undefined): number | undefined => {
    const maximum = Math.max(...rows.map((row) => parse(row.split("|")[index]?.replace("+", "")) ?? Infinity));
    return Number.isFinite(maximum) ? maximum : undefined;
  };
  return { maxSeconds: findMaximum(0, parseDuration), maxMemoryBytes: findMaximum(1, parseMemorySize) };
}

function parseExitCode(text = ""): Pick<SlurmJob, "exitCode" | "signal"> {
  const [exitCode = 0, signal = 0] = text.split(":").map(Number);
  return { exitCode, signal };
}

function omitUnset(value = ""): string | undefined {
  return UNSET_VALUE.test(value) ? undefined : value;
}
