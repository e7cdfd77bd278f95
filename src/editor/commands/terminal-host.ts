import * as vscode from "vscode";
import type { Remedy } from "../../core/remedies/model/remedy.ts";
import type { Shell } from "../../core/remedies/rerun-command.ts";
import type { FileChange } from "../../node/write-changes.ts";
import type { FixLoopHost, LoopCommand, LoopRun } from "../../service/fix-loop/model.ts";
import { editBuffers, openDocument, replaceTexts, saveFiles } from "./edit-buffers.ts";
import { isError, type Run, type TrackedIncident } from "../runs/model.ts";
import type { Attempt, AttemptTracker } from "../rerun/attempts.ts";
import { confirmCheckpointRisk } from "../rerun/confirm-checkpoint.ts";
import { getRemedyViews } from "../rerun/remedy-views.ts";
import { startRerun } from "../rerun/rerun.ts";
import { detectShell, type PromptTracker } from "../rerun/terminals.ts";

export interface TerminalRun extends LoopRun {
  tracked?: TrackedIncident;
}

interface HostDependencies {
  attempts: AttemptTracker;
  prompts: PromptTracker;
  signal: AbortSignal;
  onRerun(remedy: Remedy, run: Run): void;
}

/** Runs the fix loop's commands in the terminal of the run `original`, and edits buffers. */
export class TerminalHost implements FixLoopHost<TerminalRun> {
  readonly shell: Shell;
  private readonly original: Run;
  private readonly dependencies: HostDependencies;
  private attempt?: Attempt;

  constructor(original: Run, dependencies: HostDependencies) {
    this.original = original;
    this.dependencies = dependencies;
    this.shell = detectShell(original.rerunTerminal);
  }

  async listRemedies({ tracked }: TerminalRun): Promise<Remedy[]> {
    const views = tracked ? await getRemedyViews(tracked, this.dependencies.attempts) : [];
    return views
      .filter(({ canApply, wasIneffective, remedy }) => !wasIneffective && (canApply || remedy.edits.length === 0))
      .map(({ remedy }) => remedy);
  }

  async confirmCheckpointRisk({ tracked }: TerminalRun, remedy: Remedy): Promise<boolean> {
    return tracked !== undefined && confirmCheckpointRisk(tracked, remedy, this.dependencies.attempts.runs);
  }

  async applyEdits({ tracked, failure, startedAt }: TerminalRun, remedy: Remedy): Promise<FileChange[]> {
    if (!tracked || !failure) throw new Error("The failure is no longer listed.");
    const paths = [...new Set(remedy.edits.map(({ file }) => file))];
    const opened = await Promise.all(paths.map(openDocument));
    const unsaved = opened.find(({ document }) => startedAt !== undefined && document.isDirty)?.document;
    if (unsaved) {
      throw new Error(`\`${vscode.workspace.asRelativePath(unsaved.uri)}\` has unsaved changes, so it was not edited.`);
    }
    const before = opened.map(({ document }) => document.getText());
    const edits = paths.length > 0 ? await editBuffers(remedy) : undefined;
    this.attempt = this.dependencies.attempts.add({ tracked, diagnosis: failure, remedy, edits });
    await saveFiles(paths);
    // Saving can run a formatter, so the new text is read afterwards.
    return opened.map(({ file, document }, index) => ({
      path: file,
      before: before[index] ?? "",
      after: document.getText(),
    }));
  }

  async readText(path: string): Promise<string> {
    return (await openDocument(path)).document.getText();
  }

  writeChanges(changes: FileChange[]): Promise<void> {
    return replaceTexts(changes);
  }

  async runCommand({ line, env }: LoopCommand): Promise<TerminalRun> {
    const { attempts, prompts, signal } = this.dependencies;
    const start = await startRerun(this.original, { rerun: { env } }, attempts.runs, prompts, { line, signal });
    if ("refusal" in start) throw new Error(start.refusal.text);
    const { run } = start;
    if (this.attempt) {
      attempts.assignRerun(this.attempt, run);
      this.dependencies.onRerun(this.attempt.remedy, run);
    }
    await this.waitForEnd(run);
    return { ...createTerminalRun(run, run.incidents.find(isError)), startedAt: run.startedAt };
  }

  /** Also resolves on cancellation, which leaves the command running. */
  private waitForEnd(run: Run): Promise<void> {
    const { attempts, signal } = this.dependencies;
    return new Promise((resolve) => {
      const check = (): void => {
        if (run.isLive && !signal.aborted) return;
        listener.dispose();
        signal.removeEventListener("abort", check);
        resolve();
      };
      const listener = attempts.runs.onDidEnd(check);
      signal.addEventListener("abort", check);
      check();
    });
  }
}

export function createTerminalRun(run: Run, tracked: TrackedIncident | undefined): TerminalRun {
  const { context, statusMask, wasInterrupted } = run;
  const failure = tracked && structuredClone(tracked.diagnosis);
  return { command: context.command ?? "", exitCode: context.exitCode, statusMask, wasInterrupted, failure, tracked };
}
