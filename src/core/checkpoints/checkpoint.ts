/** A saved training state. Plain data. */
export interface Checkpoint {
  /** Absolute path of the file or directory. */
  path: string;
  /** `path` relative to the program's working directory, or absolute if it is outside that directory. */
  label: string;
  step?: number;
  epoch?: number;
  /** False if only the log names it, because it is outside the workspace or on another machine. */
  verified: boolean;
}

/** The result of the search for a failed run's checkpoints. Plain data. */
export interface CheckpointSummary {
  /** The latest complete checkpoint. */
  latest?: Checkpoint;
  /** False if `latest` may have been saved by an earlier run in the same directory. */
  isFromFailedRun: boolean;
  /** Labels of the newer checkpoints that are incomplete. */
  incomplete: string[];
}

/**
 * The effect of a rerun on existing checkpoints. Plain data.
 * `resume`: the rerun continues from `checkpoint`. `no-risk`: it writes to another directory.
 * `at-risk`: it may overwrite or delete `checkpoint`, so the user must confirm it.
 */
export interface RerunPlan {
  status: "resume" | "no-risk" | "at-risk";
  /** For an output directory that cannot be read, the directory itself. */
  checkpoint: Checkpoint;
  /** The explanation for the user. Backticks mark code. */
  message: string;
}

/** Returns the label of `checkpoint` as a code span, followed by its step or epoch if known. */
export function describeCheckpoint({ label, step, epoch }: Checkpoint): string {
  const position = step !== undefined ? ` (step ${step})` : epoch !== undefined ? ` (epoch ${epoch})` : "";
  return `\`${label}\`${position}`;
}

/** Returns the sentences that an explanation shows for `summary`, or undefined if no checkpoint was found. */
export function describeSummary(summary: CheckpointSummary | undefined): string | undefined {
  if (!summary) return undefined;
  const { latest, isFromFailedRun, incomplete } = summary;
  const sentences = [
    latest && `Latest checkpoint: ${describeCheckpoint(latest)}.`,
    latest && !latest.verified && "The log names it, but it could not be inspected.",
    latest && !isFromFailedRun && "An earlier run may have saved it.",
    incomplete.length > 0 && `Skipped as incomplete: ${incomplete.map((label) => `\`${label}\``).join(", ")}.`,
  ];
  return sentences.filter(Boolean).join(" ") || undefined;
}
