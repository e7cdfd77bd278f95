import type { Remedy } from "../../core/remedies/model/remedy.ts";
import type { Shell } from "../../core/remedies/rerun-command.ts";
import type { FileChange } from "../../node/write-changes.ts";
import type { RerunResult } from "../outcome.ts";

/** Enough to halve a batch that is 100 times too large, and to fix one more mistake. */
export const DEFAULT_MAX_FIXES = 8;

/** One finished run of the command. */
export interface LoopRun extends RerunResult {
  /** The command line that the offsets in the `rerun.words` of its remedies refer to. */
  command: string;
  /** A file that was modified after this time is not edited. Absent if the user has accepted the files as they are. */
  startedAt?: number;
}

/** A command line, and the variables that fixes have set for it. */
export interface LoopCommand {
  line: string;
  env: Record<string, string>;
}

export interface FileAccess {
  readText(path: string): Promise<string>;
  /** Writes all of `changes` or none. Rejects if a file's text is not its `before`. */
  writeChanges(changes: FileChange[]): Promise<void>;
}

/** The operations of a front end. A rejection stops the loop, with the error's message as the reason. */
export interface FixLoopHost<Run extends LoopRun> extends FileAccess {
  shell: Shell;
  /** Returns the remedies for `run.failure` that the front end can apply, best first. */
  listRemedies(run: Run): Promise<Remedy[]>;
  /** Returns false if a rerun with `remedy` may lose a checkpoint, and the user has not accepted that. */
  confirmCheckpointRisk(run: Run, remedy: Remedy): Promise<boolean>;
  /** Makes and saves the edits of `remedy`, if it has any. */
  applyEdits(run: Run, remedy: Remedy): Promise<FileChange[]>;
  /** Resolves when `command` has ended. Rejects if it was not started. */
  runCommand(command: LoopCommand): Promise<Run>;
}

export interface FixStep {
  remedy: Remedy;
  /** `conflict`: it should have been reverted, but the user has edited the same lines or the write failed. */
  state: "kept" | "reverted" | "conflict";
}

export type StopReason =
  "passed" | "repeated" | "no-fix" | "limit" | "checkpoint-at-risk" | "interrupted" | "unknown" | "error";

export interface FixLoopResult<Run extends LoopRun = LoopRun> {
  reason: StopReason;
  /** Whole sentences for the user. Backticks mark code. */
  message: string;
  steps: FixStep[];
  /** The net change of each file, without the user's own edits. */
  changes: FileChange[];
  /** The command line with the changes that were kept. Absent if it is the original one. */
  command?: string;
  /** The latest run whose repairs were all kept. */
  run: Run;
}

const STATE_LABELS: Record<FixStep["state"], string> = {
  kept: "Kept",
  reverted: "Reverted",
  conflict: "Could not be reverted, so check it",
};

export function describeStep({ remedy, state }: FixStep): string {
  return `${STATE_LABELS[state]}: ${remedy.title}`;
}
