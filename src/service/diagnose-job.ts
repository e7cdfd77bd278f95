import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { summarizeJob } from "../core/scheduler/summary.ts";
import { findRoot } from "../core/workspace/paths.ts";
import { queryJob, SlurmError } from "../node/slurm.ts";
import { createContext, toAbsolutePath, type DiagnosisContext, type RunOptions } from "./context.ts";
import { diagnoseFiles } from "./diagnose-files.ts";
import { diagnoseStream, type DiagnosedIncident, type DiagnosisResult } from "./diagnose.ts";
import { UserError } from "./errors.ts";
import { resolveJobInputs, type JobInput } from "./job-inputs.ts";

export interface JobResult extends DiagnosisResult {
  /** The `job` field of the JSON report. */
  job: {
    id: string;
    summary: string;
    tasks: { id: string; state: string; exitCode: number; signal: number; peakMemoryBytes?: number }[];
    resubmitCommand?: string;
  };
}

/** Diagnoses the SLURM job or array `id`. `options` override what the scheduler reports. */
export async function diagnoseJob(
  id: string,
  options: RunOptions & Pick<DiagnosisContext, "requestedRemedyId" | "hashesLogs">,
  onWarning: (message: string) => void,
): Promise<JobResult> {
  const tasks = await queryJob(id).catch((error: unknown) => {
    throw error instanceof SlurmError ? new UserError(error.message) : error;
  });
  const { inputs, resubmitCommand, notes } = await resolveJobInputs(tasks);
  const directory = tasks[0]?.workingDirectory;
  const isElsewhere = directory && findRoot([toAbsolutePath(".")], directory) === undefined && existsSync(directory);
  const workspace = options.workspace ?? (isElsewhere ? [directory] : undefined);
  const { project } = await createContext({ workspace }, onWarning);
  const incidents = new Map<string, DiagnosedIncident>();
  const locations = new Map<string, string>();
  let hasUnreadInput = false;
  for (const input of inputs) {
    const { command = input.run.command, cwd = input.run.cwd, exitCode = input.run.exitCode } = options;
    const run = { ...input.run, command, cwd: cwd && toAbsolutePath(cwd), exitCode };
    const result = await diagnoseTask(input, { ...options, project, run });
    hasUnreadInput ||= result.hasUnreadInput === true;
    notes.push(...result.limitWarnings);
    for (const diagnosed of result.incidents) {
      const { incident, placement } = diagnosed.diagnosis;
      const location = placement.location && `${placement.location.label}:${placement.location.start.line}`;
      if (location && !locations.has(input.task.id)) locations.set(input.task.id, location);
      // Tasks that fail in the same way are reported once.
      const key = `${incident.kind} ${location ?? incident.reading.title.replace(input.task.id, "")}`;
      if (!incidents.has(key)) incidents.set(key, diagnosed);
    }
  }
  const states = tasks.map(({ id, state, exitCode, signal, peakMemoryBytes }) => ({
    id,
    state,
    exitCode,
    signal,
    peakMemoryBytes,
  }));
  return {
    incidents: [...incidents.values()],
    hasUnreadInput,
    limitWarnings: [...new Set(notes)],
    job: { id, summary: summarizeJob(id, tasks, locations), tasks: states, resubmitCommand },
  };
}

async function diagnoseTask({ logPaths, statusLine }: JobInput, context: DiagnosisContext): Promise<DiagnosisResult> {
  const result = await diagnoseFiles(logPaths, context);
  if (!statusLine || result.incidents.some(({ diagnosis }) => diagnosis.incident.severity === "error")) return result;
  const { incidents } = await diagnoseStream([statusLine], context);
  const source = { digest: hash("sha256", statusLine), paths: [] };
  return { ...result, incidents: [...incidents.map((incident) => ({ ...incident, source })), ...result.incidents] };
}
