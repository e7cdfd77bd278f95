import { userInfo } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { sanitizeControlCharacters } from "../../core/report/prose.ts";
import { isJobActive, isJobId, type SlurmJob } from "../../core/scheduler/job.ts";
import { summarizeJob } from "../../core/scheduler/summary.ts";
import { listRecentJobs, queryJob, SlurmError } from "../../node/slurm.ts";
import { resolveJobInputs } from "../../service/job-inputs.ts";
import { escapeLinks } from "../common/plain-text.ts";
import { isSourceEnabled } from "../common/settings.ts";
import { isError, type Run, type RunStart } from "../runs/model.ts";
import type { Host } from "./host.ts";
import { REQUESTED, showResult } from "./request-result.ts";

const MIN_POLL_INTERVAL_MS = 2000;
const MAX_POLL_INTERVAL_MS = 60_000;
const MAX_FAILED_QUERY_COUNT = 30;
const RESUBMIT_LABEL = "Resubmit failed tasks";

/** The command "Diagnose SLURM job". Without a job id as `argument`, it lists the user's recent jobs. */
export async function diagnoseSlurmJob(host: Host, argument: unknown): Promise<void> {
  if (!vscode.workspace.isTrusted)
    return void vscode.window.showWarningMessage("Train Doctor queries SLURM only in a trusted workspace.");
  const id = typeof argument === "string" ? argument : await pickJob();
  if (id === undefined) return;
  try {
    const options = { location: vscode.ProgressLocation.Notification, title: "Diagnosing the job" };
    const read = await vscode.window.withProgress(options, async () =>
      readJob(host, id, await queryJob(id), REQUESTED),
    );
    if (read.some(({ incidents }) => incidents.length > 0)) await showResult((await host.getServices()).runs, read);
  } catch (error) {
    if (!(error instanceof SlurmError)) throw error;
    void vscode.window.showWarningMessage(escapeLinks(`Train Doctor: ${error.message}.`));
  }
}

/** Polls the job that the command `submission` queued until it ends or can never start, and then diagnoses it. */
export async function followSlurmJob(host: Host, id: string, submission: RunStart): Promise<void> {
  let failedQueryCount = 0;
  for (let interval = MIN_POLL_INTERVAL_MS; ; interval = Math.min(interval * 1.5, MAX_POLL_INTERVAL_MS)) {
    await sleep(interval, undefined, { ref: false });
    if (!vscode.workspace.isTrusted || !isSourceEnabled("logFiles")) return;
    try {
      const tasks = await queryJob(id);
      failedQueryCount = 0;
      if (tasks.some(isJobActive)) continue;
      const { context, script, isTraining, startedAt, rerunTerminal, isCommandTrusted } = submission;
      const start = { context, script, isTraining, startedAt, rerunTerminal, isCommandTrusted };
      return void (await readJob(host, id, tasks, start));
    } catch (error) {
      if (!(error instanceof SlurmError)) throw error;
      if (!error.isTransient || ++failedQueryCount > MAX_FAILED_QUERY_COUNT)
        return host.log.info(`Stopped following job ${id}: ${error.message}.`);
    }
  }
}

/** Records one run for each task that is read. The command in `start` takes precedence over the scheduler's. */
async function readJob(host: Host, id: string, tasks: SlurmJob[], start: Partial<RunStart>): Promise<Run[]> {
  const { runs } = await host.getServices();
  const { inputs, resubmitCommand, notes } = await resolveJobInputs(tasks);
  const locations = new Map<string, string>();
  const read: Run[] = [];
  for (const { task, run, logPaths, statusLine } of inputs) {
    const sink = runs.startRun({
      ...start,
      source: "file",
      label: sanitizeControlCharacters(`Job ${task.id} (${task.name})`),
      context: { ...run, ...start.context },
      outputTargets: [...logPaths, `slurm:${task.id}`],
      logPath: logPaths.length === 1 ? logPaths[0] : undefined,
    });
    try {
      for (const note of notes) sink.addLimitWarning(note);
      const logSink = sink.fork();
      if (logPaths.length > 0)
        await logSink.readLogs(logPaths).catch((error: unknown) => sink.addLimitWarning(String(error)));
      await logSink.end();
      if (statusLine && !sink.run.incidents.some(isError)) await sink.push(statusLine);
    } finally {
      await sink.end(run.exitCode);
    }
    const location = runs.findFirstIncident(sink.run)?.diagnosis.placement.location;
    if (location) locations.set(task.id, `${location.label}:${location.start.line}`);
    read.push(sink.run);
  }
  const isExplained = read.some((run) => runs.findFirstIncident(run));
  if (resubmitCommand !== undefined || (start.isRequested && !isExplained))
    void showSummary(summarizeJob(id, tasks, locations), resubmitCommand, tasks[0]?.workingDirectory);
  return read;
}

async function showSummary(
  summary: string,
  resubmitCommand: string | undefined,
  cwd: string | undefined,
): Promise<void> {
  const actions = resubmitCommand === undefined ? [] : [RESUBMIT_LABEL];
  const choice = await vscode.window.showInformationMessage(escapeLinks(summary), ...actions);
  if (choice === undefined || resubmitCommand === undefined) return;
  const terminal = vscode.window.createTerminal({ cwd });
  terminal.show();
  // The scheduler does not record quotes or variables, so the user reviews the command and presses Enter.
  terminal.sendText(sanitizeControlCharacters(resubmitCommand), false);
}

async function pickJob(): Promise<string | undefined> {
  const items = listRecentJobs(userInfo().username).then((jobs): { label: string; id?: string }[] => [
    ...jobs.map(({ id, name, states }) => ({ id, label: id, description: `${name} · ${states.join(", ")}` })),
    { label: "Enter a job id…" },
  ]);
  const title = "Diagnose SLURM job";
  const choice = await vscode.window.showQuickPick(items, { title, matchOnDescription: true });
  if (!choice || choice.id) return choice?.id;
  const validateInput = (text: string): string | undefined =>
    isJobId(text) ? undefined : "Expected an id such as 4182 or 4182_3.";
  return vscode.window.showInputBox({ title, validateInput });
}
