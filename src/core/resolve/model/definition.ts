import type { ShellWord } from "../../invocation/word.ts";
import type { Observation } from "../../log/observations/observation.ts";
import type { OffsetRange, Scalar } from "../../syntax/offset-range.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import type { RunContext } from "../../workspace/analysis-context.ts";

export type ParameterId =
  | "train-batch"
  | "eval-batch"
  /** DeepSpeed's `train_batch_size`: micro batch × accumulation × GPUs. */
  | "global-batch"
  | "accumulation"
  | "sequence-length"
  | "image-size"
  /** The area that a vision-language processor scales an image down to, and the one that it scales up to. */
  | "max-pixels"
  | "min-pixels"
  | "proposals"
  | "class-count"
  | "workers"
  | "persistent-workers"
  | "prefetch-factor"
  | "multiprocessing-context"
  | "pin-memory"
  | "drop-last"
  /** A boolean such as `fp16`, `amp` or `AMP.ENABLED`. */
  | "fp16"
  | "bf16"
  /** A choice such as Lightning's `precision`, `mixed_precision` or `dtype`. */
  | "precision"
  | "gradient-checkpointing"
  | "find-unused-parameters"
  | "strategy"
  | "cudnn-benchmark"
  | "port"
  | "timeout"
  | "device";

/** Identifies the run to analyze. Calls with equal queries share their cached results. */
export interface RunQuery {
  run: RunContext;
  /** The entry script, for when the command does not show it. */
  script?: string;
  /** The user's frames, outermost first, as local files. */
  frames?: { file: string; line: number }[];
  /** Lines of the log. They only rank candidates, such as by a config file that they name. */
  logLines?: string[];
  /** What the run printed before it failed. */
  observations?: readonly Observation[];
}

/** One definition of a value. `changeDefinition` edits it. */
export interface ValueDefinition {
  /** As written where it is defined: `BATCH_SIZE`, `--batch-size`, `NUM_PROPOSALS`. */
  name: string;
  /** The keys that lead to it in its configuration, or just its name. */
  keys: string[];
  /** A list gives one `items` entry for each member, and `value` is its last. */
  value: Scalar;
  items?: ValueDefinition[];
  /** The range of the value, including quotes. Without `file` it is on the command line. */
  range: OffsetRange;
  syntax: "python" | "shell" | "yaml" | "json" | "toml" | "ini";
  /** The text in `range`, such as `True` or `'16-mixed'`. */
  sourceText: string;
  /** The word of a command that passes it. */
  word?: ShellWord;
  /** A flag such as `--amp`, whose presence gives the value. `range` is the whole flag. */
  isBooleanFlag?: boolean;
  /**
   * The value is inherited from a shared or installed default, so a change inserts it at `range` between these strings.
   */
  insertion?: { before: string; after: string };
  /** The run is known to have used it. False for one of several candidates, or an unconfirmed one. */
  isCertain: boolean;
  /** A batch that is divided among the GPUs. */
  isTotal?: boolean;
  /** The consumer gets something computed from it, such as `min(workers, 8)`, and not the value itself. */
  isDerived?: boolean;
  /** The shell variables by which a derived value is divided. */
  divisors?: string[];
  /** Other definitions that must have the same value, as in DeepSpeed's file. A change edits them too. */
  copies?: ValueDefinition[];
  /** The call that the value was traced from, such as the `DataLoader`. */
  consumer?: SyntaxNode;
  /** The Python expressions that evaluate to this value, from the consumer's argument to the definition. */
  expressions?: SyntaxNode[];
  /** The `$VARIABLE`, YAML alias or interpolation through which the consumer reads it. */
  reference?: Pick<ValueDefinition, "name" | "keys" | "range" | "sourceText">;
  /** The run printed or dumped this value under this name. */
  isObserved?: boolean;
  /** The names of unrelated consumers of the same definition. A change preserves their value. */
  otherConsumers?: string[];
  /** Set where `range` is a use, because this definition has `otherConsumers`. */
  sharedDefinition?: ValueDefinition;
  /** References of `otherConsumers` to this definition. A change replaces each with the current value. */
  inlinedReferences?: OffsetRange[];
}

export function hasSameStart(a: ValueDefinition, b: ValueDefinition): boolean {
  return a.range.file === b.range.file && a.range.start === b.range.start;
}

export function createReference({
  name,
  keys,
  range,
  sourceText: written,
}: ValueDefinition): ValueDefinition["reference"] {
  return { name, keys, range, sourceText: written };
}

export function deduplicateDefinitions(definitions: ValueDefinition[]): ValueDefinition[] {
  return definitions.filter(
    (definition, index) => definitions.findIndex((other) => hasSameStart(other, definition)) === index,
  );
}
