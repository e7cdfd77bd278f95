import { stat } from "node:fs/promises";
import { userInfo } from "node:os";
import { formatStatusLine, getJobExitCode, hasJobFailed, type SlurmJob } from "../core/scheduler/job.ts";
import { formatSubmitCommand, getLogPaths, getScriptPath, listJobOptions } from "../core/scheduler/submission.ts";
import { getTaskIndexes } from "../core/scheduler/summary.ts";
import type { RunContext } from "../core/workspace/analysis-context.ts";
import { getDirectoryName } from "../core/workspace/paths.ts";
import { createDiskWorkspace } from "../node/disk-workspace.ts";
import { queryBatchScript, queryPartitionLimits } from "../node/slurm.ts";

/** One task to diagnose: first its `logPaths`, and then, if they show no error, its `statusLine`. */
export interface JobInput {
  task: SlurmJob;
  run: RunContext;
  logPaths: string[];
  statusLine?: string;
}

export interface JobInputs {
  inputs: JobInput[];
  /** Submits only the failed tasks of an array. */
  resubmitCommand?: string;
  notes: string[];
}

const MAX_TASK_COUNT = 100;

/** Returns what to diagnose for the result of `queryJob`: the job itself, or the failed tasks of an array. */
export async function resolveJobInputs(tasks: SlurmJob[]): Promise<JobInputs> {
  const failed = tasks.filter(hasJobFailed);
  const selected = failed.length > 0 ? failed : tasks;
  const [first] = selected;
  if (!first) return { inputs: [], notes: [] };
  const [storedScript, limits] = await Promise.all([queryBatchScript(first), queryPartitionLimits(first)]);
  const options = listJobOptions(first, storedScript ?? (await readScript(first)));
  const taskIds = failed.map(getTaskIndexes).filter(Boolean);
  const command = formatSubmitCommand(first, options, taskIds);
  const notes = new Set<string>();
  if (selected.length > MAX_TASK_COUNT) notes.add(`Only the logs of the first ${MAX_TASK_COUNT} tasks were read.`);
  if (failed.length > 0 && command !== undefined && first.submitLine === undefined)
    notes.add("SLURM did not record the submit line, so options that were passed to `sbatch` itself are unknown.");
  const inputs: JobInput[] = [];
  for (const task of selected.slice(0, MAX_TASK_COUNT)) {
    const { state, elapsedSeconds, timeLimitSeconds, memoryLimitBytes, peakMemoryBytes } = task;
    // The log of a pending or requeued job can contain an earlier job's or attempt's failure.
    const isLogRelevant = state !== "PENDING" && !(state === "COMPLETED" && task.wasRequeued);
    const paths = isLogRelevant ? getLogPaths({ ...task, user: task.user ?? userInfo().username }, options) : [];
    const logPaths: string[] = [];
    let missingDirectory: string | undefined;
    for (const path of paths) {
      const stats = await stat(path).catch(() => undefined);
      if (stats?.isFile()) logPaths.push(path);
      if (stats) continue;
      if (selected.length === 1) notes.add(`The log ${path} was not found.`);
      if (!(await stat(getDirectoryName(path)).catch(() => undefined))) missingDirectory = getDirectoryName(path);
    }
    const job = { ...limits, elapsedSeconds, timeLimitSeconds, memoryLimitBytes, peakMemoryBytes };
    const run = { command, cwd: task.workingDirectory, exitCode: getJobExitCode(task), job };
    const statusLine = hasJobFailed(task) ? formatStatusLine(task, missingDirectory) : undefined;
    inputs.push({ task, run, logPaths, statusLine });
  }
  return { inputs, resubmitCommand: taskIds.length > 0 ? command : undefined, notes: [...notes] };
}

async function readScript(job: SlurmJob): Promise<string | undefined> {
  const path = getScriptPath(job);
  return path && (await createDiskWorkspace({ roots: [getDirectoryName(path)] }).read(path))?.text;
}
