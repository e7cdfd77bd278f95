import { readFile } from "node:fs/promises";
import * as vscode from "vscode";
import type { Remedy } from "../../core/remedies/model/remedy.ts";
import type { Diagnosis } from "../../core/report/diagnosis.ts";
import { evaluateRerun, type Outcome } from "../../service/outcome.ts";
import { toUri } from "../common/documents.ts";
import { isSameUri } from "../common/locations.ts";
import { isError, type Run, type TrackedIncident } from "../runs/model.ts";
import type { RunStore } from "../runs/store.ts";
import type { EditTracker } from "./edit-tracker.ts";

const MAX_ATTEMPTS = 20;

/** A remedy that the user chose, and its outcome. */
export interface Attempt {
  readonly tracked: TrackedIncident;
  /** The diagnosis before the remedy's edits. */
  readonly diagnosis: Diagnosis;
  readonly remedy: Remedy;
  /** Set if the remedy's edits were made. */
  readonly edits?: EditTracker;
  /** Why the rerun that the user asked for did not start, with the command to type instead. */
  refusal?: { text: string; command?: string };
  /** The run that tests the remedy. */
  run?: Run;
  outcome?: Outcome;
}

export type RerunStart = { run: Run } | { refusal: NonNullable<Attempt["refusal"]> };

/** Pairs each chosen remedy with the next run of the same command, whether a click or the user's typing starts it. */
export class AttemptTracker implements vscode.Disposable {
  readonly runs: RunStore;
  private attempts: Attempt[] = [];
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly listeners: vscode.Disposable;
  readonly onDidChange = this.changed.event;

  constructor(runs: RunStore) {
    this.runs = runs;
    this.listeners = vscode.Disposable.from(
      this.changed,
      runs.onDidStart((run) => this.handleRunStart(run)),
      runs.onDidChange(() => this.evaluateSubmittedJobs()),
      runs.onDidEnd((run) => this.handleRunEnd(run)),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.updateEdits(document)),
      vscode.workspace.onDidOpenTextDocument((document) => this.updateEdits(document)),
      vscode.workspace.onDidCloseTextDocument((document) => void this.updateClosedDocument(document)),
    );
  }

  /** Returns the attempts, the latest first, without those whose edits were undone before any run. */
  listAttempts(): readonly Attempt[] {
    return this.attempts.filter((attempt) => attempt.run !== undefined || isInEffect(attempt));
  }

  findByIncident(tracked: TrackedIncident): Attempt[] {
    return this.attempts.filter((attempt) => attempt.tracked.id === tracked.id && isInEffect(attempt));
  }

  findByRerun(run: Run): Attempt[] {
    return this.attempts.filter((attempt) => attempt.run === run);
  }

  add(attempt: Attempt): Attempt {
    const others = this.attempts.filter(
      ({ tracked, remedy }) => tracked.id !== attempt.tracked.id || remedy.key !== attempt.remedy.key,
    );
    this.attempts = [attempt, ...others].slice(0, MAX_ATTEMPTS);
    this.updateDiagnostic(attempt.tracked);
    this.changed.fire();
    return attempt;
  }

  setRefusal(attempt: Attempt, refusal: Attempt["refusal"]): void {
    attempt.refusal = refusal;
    this.changed.fire();
  }

  /** Assigns `run` to `attempt`, and to the other pending attempts for the same incident. */
  assignRerun(attempt: Attempt, run: Run): void {
    for (const other of this.findByIncident(attempt.tracked)) {
      if (other === attempt || this.isPending(other))
        Object.assign(other, { run, refusal: undefined, outcome: undefined });
    }
    this.changed.fire();
  }

  clear(): void {
    this.attempts = [];
    this.changed.fire();
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private handleRunStart(run: Run): void {
    for (const attempt of this.attempts.filter(isInEffect)) {
      const wasTyped = attempt.refusal?.command !== undefined && attempt.refusal.command === run.context.command;
      if (wasTyped || (this.isPending(attempt) && isRerunOf(run, attempt.tracked.run))) this.assignRerun(attempt, run);
    }
  }

  private handleRunEnd(run: Run): void {
    for (const attempt of this.findByRerun(run)) this.evaluateAttempt(attempt, run);
  }

  /** A submitted job fails later, in its log file. */
  private evaluateSubmittedJobs(): void {
    for (const attempt of this.attempts) {
      const { run: submission, outcome } = attempt;
      if (!submission || outcome?.type !== "submitted") continue;
      const isJobLog = ({ source, context, startedAt }: Run): boolean =>
        source === "file" && context.command === submission.context.command && startedAt >= submission.startedAt;
      const job = this.runs.listRuns().find((run) => isJobLog(run) && run.incidents.find(isError));
      if (job) this.evaluateAttempt(attempt, job);
    }
  }

  private evaluateAttempt(attempt: Attempt, run: Run): void {
    const failure = run.incidents.find(isError);
    const { context, statusMask, wasInterrupted, missingProbeReason } = run;
    const result = {
      failure: failure?.diagnosis,
      exitCode: context.exitCode,
      statusMask,
      wasInterrupted,
      missingProbeReason,
    };
    attempt.run = run;
    attempt.outcome = evaluateRerun(attempt.diagnosis, attempt.remedy, result);
    if (failure && attempt.outcome.type === "same")
      this.runs.recordIneffectiveRemedy(failure, attempt.remedy.attemptKey);
    this.changed.fire();
  }

  /** Returns whether the edits are saved, and no run with them has had a known result yet. */
  private isPending({ run, remedy, outcome }: Attempt): boolean {
    const hasUnsavedEdit = (document: vscode.TextDocument): boolean =>
      document.isDirty &&
      document.uri.scheme === "file" &&
      remedy.edits.some(({ file }) => isSameDocument(file, document));
    return (
      (!run || outcome?.type === "unknown") &&
      remedy.edits.length > 0 &&
      !vscode.workspace.textDocuments.some(hasUnsavedEdit)
    );
  }

  private updateEdits(document: vscode.TextDocument, getText = () => document.getText()): void {
    for (const { edits, tracked } of this.attempts) {
      const file = edits?.files.find((candidate) => isSameDocument(candidate, document));
      if (file === undefined || !edits?.update(file, getText())) continue;
      this.updateDiagnostic(tracked);
      this.changed.fire();
    }
  }

  /** Closing a document without saving can discard its edits with no change event. */
  private async updateClosedDocument(document: vscode.TextDocument): Promise<void> {
    const isTracked = this.attempts.some(({ edits }) => edits?.files.some((file) => isSameDocument(file, document)));
    if (!isTracked || document.uri.scheme !== "file") return;
    const text = await readFile(document.uri.fsPath, "utf8").catch(() => undefined);
    const isOpen = vscode.workspace.textDocuments.some(({ uri }) => uri.toString() === document.uri.toString());
    if (text !== undefined && !isOpen) this.updateEdits(document, () => text);
  }

  private updateDiagnostic(tracked: TrackedIncident): void {
    const attempts = this.attempts.filter((attempt) => attempt.tracked.id === tracked.id);
    const isApplied = attempts.some(({ edits }) => edits !== undefined && edits.state !== "reverted");
    const hasPassed = attempts.some(({ outcome }) => outcome?.type === "passed");
    this.runs.setFixApplied(tracked, isApplied, { hasPassed });
  }
}

function isSameDocument(file: string, document: vscode.TextDocument): boolean {
  return isSameUri(toUri(file), document.uri);
}

function isInEffect({ edits }: Attempt): boolean {
  return edits === undefined || edits.state === "applied";
}

function isRerunOf(run: Run, earlier: Run): boolean {
  if (run.isRequested || run.isReplay || run.source !== earlier.source) return false;
  if (run.cell) return run.cell === earlier.cell;
  const { command, cwd } = run.context;
  return (
    !run.hasUnknownEnd && command !== undefined && command === earlier.context.command && cwd === earlier.context.cwd
  );
}
