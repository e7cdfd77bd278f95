import { describeCheckpoint } from "../../core/checkpoints/checkpoint.ts";
import type { Remedy } from "../../core/remedies/model/remedy.ts";
import { formatRerunCommand, type Shell } from "../../core/remedies/rerun-command.ts";
import type { FileChange } from "../../node/write-changes.ts";
import { describeError } from "../errors.ts";
import { evaluateRerun } from "../outcome.ts";
import { canApplyInLoop } from "../rerun-safety.ts";
import { ChangeJournal } from "./change-journal.ts";
import type { FixLoopHost, FixLoopResult, FixStep, LoopCommand, LoopRun } from "./model.ts";
import { evaluateProgress } from "./progress.ts";

export interface FixLoopOptions {
  maxFixes: number;
  /** Stops the loop before its next edit or rerun. */
  signal: AbortSignal;
}

/** Applies the first safe fix for `first.failure` and reruns, until a run passes or there is a reason to stop. */
export function runFixLoop<Run extends LoopRun>(
  first: Run,
  host: FixLoopHost<Run>,
  options: FixLoopOptions,
): Promise<FixLoopResult<Run>> {
  return new FixLoop(first, host, options).run();
}

type Stop = Pick<FixLoopResult, "reason" | "message">;
type LoopState<Run> = { run: Run; command: LoopCommand };

interface AppliedStep<Run> extends FixStep {
  changes: FileChange[];
  /** The state that reverting the step returns to. */
  previous: LoopState<Run>;
}

const INTERRUPTED: Stop = { reason: "interrupted", message: "The run was interrupted, or the loop was cancelled." };

class FixLoop<Run extends LoopRun> {
  private readonly host: FixLoopHost<Run>;
  private readonly options: FixLoopOptions;
  private readonly journal: ChangeJournal;
  private readonly steps: AppliedStep<Run>[] = [];
  private state: LoopState<Run>;
  /** The latest repairs, after each of which memory was still exhausted. They are reverted if no fix remains. */
  private partialSteps: AppliedStep<Run>[] = [];

  constructor(first: Run, host: FixLoopHost<Run>, options: FixLoopOptions) {
    this.host = host;
    this.options = options;
    this.journal = new ChangeJournal(host);
    this.state = { run: first, command: { line: first.command, env: {} } };
  }

  async run(): Promise<FixLoopResult<Run>> {
    const originalCommand = this.state.run.command;
    let stop: Stop | undefined;
    try {
      while (!stop) stop = await this.tryNextFix();
    } catch (error) {
      stop = { reason: "error", message: describeError(error) };
    }
    if (stop.reason === "repeated" || stop.reason === "no-fix") await this.rollBack(this.partialSteps);
    await this.revertDiagnosticSteps();
    const { line, env } = this.state.command;
    const command = formatRerunCommand(line, { env }, this.host.shell);
    return {
      ...stop,
      steps: this.steps.map(({ remedy, state }) => ({ remedy, state })),
      changes: this.journal.listChanges(),
      command: command === originalCommand ? undefined : command,
      run: this.state.run,
    };
  }

  private async tryNextFix(): Promise<Stop | undefined> {
    const { host, options, state: previous } = this;
    const { run } = previous;
    if (this.isInterrupted()) return INTERRUPTED;
    const remedy = (await host.listRemedies(run)).find((candidate) => this.canApply(candidate));
    const command = remedy && changeCommand(previous, remedy, host.shell);
    if (!remedy || !command) return { reason: "no-fix", message: "No safe fix is left for this failure." };
    if (this.steps.length >= options.maxFixes) {
      return { reason: "limit", message: `The run still fails, and the limit on fixes is ${options.maxFixes}.` };
    }
    const rerunPlan = this.getRerunPlan(remedy);
    if (!(await host.confirmCheckpointRisk(run, { ...remedy, rerunPlan }))) {
      const risk = rerunPlan?.status === "at-risk" ? rerunPlan.message : "A checkpoint is at risk.";
      return { reason: "checkpoint-at-risk", message: `${risk} Copy it elsewhere before you apply the next fix.` };
    }
    for (const { file, label } of remedy.diff) {
      if (await this.journal.wasModified(file, run.startedAt)) {
        return { reason: "error", message: `\`${label}\` was modified during the run, so it was not edited.` };
      }
    }
    if (this.isInterrupted()) return INTERRUPTED;

    const step: AppliedStep<Run> = { remedy, state: "kept", changes: await host.applyEdits(run, remedy), previous };
    this.journal.record(step.changes);
    // The remedy's positions refer to the text with the last diagnostic edit, so that edit is reverted only now.
    await this.revertDiagnosticSteps();
    this.steps.push(step);
    try {
      options.signal.throwIfAborted();
      const next = await host.runCommand(command);
      this.state = { run: next, command: remedy.diagnostic ? { ...command, env: previous.command.env } : command };
    } catch (error) {
      await this.rollBack([step]);
      if (options.signal.aborted) return INTERRUPTED;
      throw error;
    }
    return this.isInterrupted() ? INTERRUPTED : this.evaluateStep(step);
  }

  private async evaluateStep(step: AppliedStep<Run>): Promise<Stop | undefined> {
    const { remedy, previous } = step;
    const [before, after] = [previous.run.failure, this.state.run.failure];
    if (!before) throw new Error("A fix was applied to a run without a failure.");
    const { type, text } = evaluateRerun(before, remedy, this.state.run);
    if (!after) return { reason: type === "passed" ? "passed" : "unknown", message: text };
    if (remedy.diagnostic && type !== "same") return undefined;
    const progress = remedy.diagnostic ? "repeated" : evaluateProgress(before, remedy, after);
    if (progress === "advanced" || progress === "partial") {
      this.partialSteps = progress === "partial" ? [...this.partialSteps, step] : [];
      return undefined;
    }
    await this.rollBack([step]);
    const problem = progress === "regressed" ? "on a line that the fix wrote" : "in the same way";
    return { reason: "repeated", message: `The rerun failed ${problem}.` };
  }

  /** Writing the same value to the same line twice would be a cycle. */
  private canApply(remedy: Remedy): boolean {
    const getIdentity = ({ attemptKey, diagnostic, id, diff }: Remedy): string =>
      diagnostic ? id : attemptKey + JSON.stringify(diff.map(({ lines }) => lines));
    return canApplyInLoop(remedy) && this.steps.every((step) => getIdentity(step.remedy) !== getIdentity(remedy));
  }

  /** The plan of `remedy` may rely on a resume argument that was added with a diagnostic edit, and is reverted with it. */
  private getRerunPlan({ rerunPlan }: Remedy): Remedy["rerunPlan"] {
    const last = this.steps.at(-1)?.remedy;
    const isResumeReverted = last?.diagnostic && last.rerunPlan?.status === "resume" && last.edits.length > 0;
    if (!isResumeReverted || rerunPlan?.status !== "resume") return rerunPlan;
    const message = `Without the debugging edit, the rerun may not resume from ${describeCheckpoint(rerunPlan.checkpoint)}.`;
    return { ...rerunPlan, status: "at-risk", message };
  }

  private isInterrupted(): boolean {
    return this.options.signal.aborted || this.state.run.wasInterrupted === true;
  }

  private async rollBack(steps: AppliedStep<Run>[]): Promise<void> {
    for (const step of steps.toReversed()) {
      await this.revertStep(step);
      if (step.state === "reverted") this.state = step.previous;
    }
  }

  private async revertDiagnosticSteps(): Promise<void> {
    for (const step of this.steps) if (step.remedy.diagnostic && step.state === "kept") await this.revertStep(step);
  }

  private async revertStep(step: AppliedStep<Run>): Promise<void> {
    step.state = (await this.journal.revert(step.changes).catch(() => false)) ? "reverted" : "conflict";
  }
}

/** Returns the command with the `rerun` changes of `remedy`, or undefined if they do not fit it. */
function changeCommand({ run, command }: LoopState<LoopRun>, { rerun }: Remedy, shell: Shell): LoopCommand | undefined {
  // `run.command` is `command.line` after the variables and wrappers that the rerun added.
  const offset = run.command.indexOf(command.line);
  if (offset === -1 && rerun?.words?.length) return undefined;
  const words = rerun?.words?.map((word) => ({ ...word, start: word.start - offset, end: word.end - offset }));
  const line = formatRerunCommand(command.line, { words }, shell);
  return line === undefined ? undefined : { line, env: { ...command.env, ...rerun?.env } };
}
