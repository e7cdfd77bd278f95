import type { RemedyId } from "../../rules/remedy-request.ts";
import type { RerunPlan } from "../../checkpoints/checkpoint.ts";
import type { Edit, SourceRange } from "../../text/text.ts";

/**
 * `safe`: every precondition was checked in the source or observed in the run, so it may be applied by default.
 * `unsafe`: a precondition or the definition is unconfirmed. `advice`: there is no edit and no rerun.
 */
export type Applicability = "safe" | "unsafe" | "advice";

/** One fix for the user. With neither `edits` nor `rerun` it is advice. Plain data. */
export interface Remedy {
  id: RemedyId;
  /** Distinguishes remedies of one id, and is stable across unrelated edits. */
  key: string;
  /** `key` with the values that it writes. A failed attempt is recorded by this, so the next value counts as untried. */
  attemptKey: string;
  /** Names the value and the file: "Lower BATCH_SIZE from 64 to 32 in train.py". */
  title: string;
  /** Why it helps here, or for advice what to do. `Backticks` mark code. */
  detail: string;
  /** The path of the changed value: `run.sh:4 BS=128 → --batch-size → DataLoader at train.py:31`. */
  provenance?: string;
  /** What it costs or risks. */
  cost: string;
  applicability: Applicability;
  /** One sentence for each precondition that was not confirmed. Empty unless `applicability` is `unsafe`. */
  unconfirmed: string[];
  /** It only gathers evidence, and repairs nothing. */
  diagnostic: boolean;
  edits: Edit[];
  /** The edits as hunks, for display. */
  diff: Hunk[];
  /** The range of the changed definition, where the quick fix is offered too. */
  setting?: SourceRange;
  /** A change for one rerun, with no edit. */
  rerun?: Rerun;
  /** After it, the model's parameters no longer match those in existing checkpoints. */
  changesParameterShapes?: boolean;
  /** What a rerun does to the run's checkpoints. Absent if there are none. */
  rerunPlan?: RerunPlan;
}

export interface Hunk {
  file: string;
  label: string;
  firstLine: number;
  lines: { change: " " | "-" | "+"; text: string }[];
}

/** Changes to the command that the run was started with. */
export interface Rerun {
  env?: Record<string, string>;
  /** The rerun loads the probe: `train-doctor run --inspect`, or the directory of `installProbe` on `PYTHONPATH`. */
  inspect?: true;
  /** The result of `installProbe`, set by the front end that runs it. It is prepended to the shell's `PYTHONPATH`. */
  probeDirectory?: string;
  /** The words that start the CLI for `inspect`, where `train-doctor` may not be on the PATH. */
  cliWords?: string[];
  /** Offsets into `RunContext.command`. Each range is replaced by these words, quoted for the user's shell. */
  words?: { start: number; end: number; words: string[] }[];
  /** The whole command line with these changes. Set for the CLI and the library, where the run's command is known. */
  command?: string;
  /** `log` means that `command` derives from log text, which is untrusted: show it, and never run it. */
  commandSource?: "caller" | "log";
}

export function isSafeRepair({ applicability, diagnostic, id }: Remedy): boolean {
  return applicability === "safe" && !diagnostic && id !== "remove-debug-switch";
}
