import * as vscode from "vscode";
import type { Remedy } from "../../core/remedies/model/remedy.ts";
import { formatRerunCommand } from "../../core/remedies/rerun-command.ts";
import { normalize } from "../../core/workspace/paths.ts";
import { addPipefail } from "../../service/pipefail.ts";
import { installProbe } from "../../service/probe.ts";
import type { Run } from "../runs/model.ts";
import type { RunStore } from "../runs/store.ts";
import type { RerunStart } from "./attempts.ts";
import { inspectNotebook } from "./inspect-notebook.ts";
import { detectShell, type PromptTracker } from "./terminals.ts";

const START_TIMEOUT_MS = 30_000;

/** A notebook is rerun only for a `remedy` that inspects it. */
export function canRerun(run: Run, remedy?: Pick<Remedy, "rerun">): boolean {
  const inspectsCell = remedy?.rerun?.inspect === true && run.cell !== undefined;
  return vscode.workspace.isTrusted && (run.rerunTerminal !== undefined || inspectsCell);
}

/** Installs the probe if `rerun` needs it, and returns `rerun` with its directory. */
export async function resolveProbe({ rerun }: Pick<Remedy, "rerun">): Promise<Pick<Remedy, "rerun">> {
  return { rerun: rerun?.inspect ? { ...rerun, probeDirectory: await installProbe() } : rerun };
}

/** Returns undefined if the run's command only displayed the output, as `tail` and `ssh` do. See also `resolveProbe`. */
export function buildRerunCommand(
  run: Run,
  remedy: Pick<Remedy, "rerun">,
  directory?: string,
  command = run.context.command,
): string | undefined {
  if (command === undefined || run.isReplay || (run.hasUnknownEnd && !run.rerunTerminal)) return undefined;
  if (remedy.rerun?.inspect && !remedy.rerun.probeDirectory) return undefined;
  return formatRerunCommand(command, remedy.rerun, detectShell(run.rerunTerminal ?? run.terminal), directory);
}

/** Repeats the run's command, or `line`, in the run's own terminal, so that its environment is the same. */
export async function startRerun(
  run: Run,
  remedy: Pick<Remedy, "rerun">,
  runs: RunStore,
  prompts: PromptTracker,
  { line, signal }: { line?: string; signal?: AbortSignal } = {},
): Promise<RerunStart> {
  const terminal = run.rerunTerminal;
  if (!vscode.workspace.isTrusted) return { refusal: { text: "Nothing is run in Restricted Mode." } };
  if (remedy.rerun?.inspect && run.cell) return inspectNotebook(run.cell, runs);
  if (!terminal) return { refusal: { text: "This run cannot be repeated from here. Start it again yourself." } };

  const resolved = await resolveProbe(remedy);
  if (!run.isCommandTrusted && !(await confirmCommand(buildRerunCommand(run, resolved, run.context.cwd, line)))) {
    return { refusal: { text: "The command was not confirmed, so nothing was run." } };
  }
  const state = await prompts.getState(terminal);
  signal?.throwIfAborted();
  const shell = state === "free" ? terminal.shellIntegration : undefined;
  const { cwd } = run.context;
  const hasMoved = shell?.cwd !== undefined && normalize(shell.cwd.fsPath) !== cwd;
  const command = buildRerunCommand(run, resolved, hasMoved ? cwd : undefined, line);
  if (command === undefined) return { refusal: { text: "The change does not fit this run's command." } };
  const refuse = (reason: string): RerunStart => ({ refusal: { text: reason, command } });
  if (state === "gone") return refuse("The run's terminal is closed.");
  if (!shell || (run.isLive && run.terminal === terminal)) return refuse("The run's terminal is busy.");

  const isPosixShell = /^(?:bash|zsh)$/.test(detectShell(terminal));
  terminal.show(true);
  const execution = shell.executeCommand(isPosixShell ? prepareForPosixShell(command, run) : command);
  const next = await waitForRun(execution, terminal, runs);
  if (!next) return refuse("The terminal did not report that the command started.");
  // The PowerShell and fish wrappers of `formatRerunCommand` keep the exit status, but are not POSIX syntax.
  if (!isPosixShell) runs.setStatusMask(next, run.statusMask);
  if (remedy.rerun?.inspect) runs.markInspected(next, run);
  return { run: next };
}

function prepareForPosixShell(command: string, { statusMask }: Run): string {
  const line = statusMask === "pipeline" ? addPipefail(command) : command;
  // Shell integration relies on bash's DEBUG trap, which does not run before a subshell, so the output would be missed.
  return line.startsWith("(") ? `true; ${line}` : line;
}

/** Any program can print the escape sequence that reports a command line, so an unverified one needs consent. */
async function confirmCommand(command: string | undefined): Promise<boolean> {
  if (command === undefined) return true;
  const message = "VS Code could not verify that you typed this command. Run it?";
  return (await vscode.window.showWarningMessage(message, { modal: true, detail: command }, "Run")) === "Run";
}

/** VS Code first discards any text at the prompt, which it reports as another execution in the same terminal. */
function waitForRun(
  execution: vscode.TerminalShellExecution,
  terminal: vscode.Terminal,
  runs: RunStore,
): Promise<Run | undefined> {
  // A shell that reports the command line with its aliases expanded gets a new execution object.
  const isRerun = (run: Run): boolean =>
    run.execution === execution || (run.rerunTerminal === terminal && !run.label.includes("^C"));
  return new Promise((resolve) => {
    const finish = (run?: Run): void => {
      clearTimeout(timer);
      listener.dispose();
      resolve(run);
    };
    const timer = setTimeout(finish, START_TIMEOUT_MS);
    const listener = runs.onDidStart((run) => isRerun(run) && finish(run));
  });
}
