import { diffChars } from "diff";

export interface NameMatch {
  name: string;
  /** `partial`: the words of one name are a subset of the other's, so the two can mean different things. */
  basis: "spelling" | "synonym" | "typo" | "partial";
}

/** Each row lists names with one meaning. The first is canonical. */
const SYNONYMS = `lr learning_rate learn_rate base_lr
  epochs epoch num_epochs n_epochs max_epochs num_train_epochs nepochs
  steps max_steps num_steps n_steps train_steps total_steps iterations iters max_iters
  batch_size batch bs bsz
  weight_decay wd
  hidden_size hidden hidden_dim hidden_units hidden_features
  layers num_layers n_layers n_layer depth
  num_workers workers n_workers
  dropout dropout_rate dropout_prob dropout_p
  seed random_seed
  output_dir out_dir outdir output_directory
  val valid validation eval
  train training trainer
  acc accuracy
  optimizer optim opt
  num n
  dim size
  label labels
  f1 f1_score`;
const CANONICAL_NAMES = new Map(
  SYNONYMS.split("\n").flatMap((row) => {
    const names = row.trim().split(" ");
    return names.map((name) => [name, names[0] ?? name] as const);
  }),
);
const MAX_NAME_LENGTH = 100;
const MIN_TYPO_WORD_LENGTH = 4;
/** Insertions plus deletions. A substitution and a transposition each count as 2. */
const MAX_TYPO_DISTANCE = 2;

const COMPARISONS: [NameMatch["basis"], (first: string[], second: string[]) => boolean][] = [
  ["spelling", (first, second) => first.join("") === second.join("")],
  ["synonym", (first, second) => canonicalize(first).sort().join() === canonicalize(second).sort().join()],
  ["typo", isTypo],
  ["partial", (first, second) => isSubset(first, second) || isSubset(second, first)],
];

/** Returns the member of `candidates` that `name` stands for. Undefined if none fits, or if several fit equally. */
export function findNearestName(name: string, candidates: Iterable<string>): NameMatch | undefined {
  const others = [...new Set(candidates)].filter((other) => other !== name && other.length <= MAX_NAME_LENGTH);
  for (const [basis, compare] of COMPARISONS) {
    const [match, ambiguous] = others.filter((other) => compare(splitWords(name), splitWords(other)));
    if (match !== undefined) return ambiguous === undefined ? { name: match, basis } : undefined;
  }
  return undefined;
}

/** Returns the unconfirmed precondition of replacing `name` with `match`, if there is one. */
export function describeUncertainMatch(name: string, match: NameMatch): string | undefined {
  return match.basis === "partial" ? `\`${match.name}\` may not mean the same as \`${name}\`.` : undefined;
}

export function splitWords(name: string): string[] {
  return name.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];
}

function canonicalize(words: string[]): string[] {
  const whole = CANONICAL_NAMES.get(words.join("_"));
  return (whole ?? words.map((word) => CANONICAL_NAMES.get(word) ?? word).join("_")).split("_");
}

function isSubset(first: string[], second: string[]): boolean {
  return first.length > 0 && canonicalize(first).every((word) => canonicalize(second).includes(word));
}

/** Rejects pairs of distinct terms, such as `acc` and `auc`, `beta1` and `beta2`, or `encoder` and `decoder`. */
function isTypo(first: string[], second: string[]): boolean {
  const before = first.filter((word) => !second.includes(word)).join("");
  const after = second.filter((word) => !first.includes(word)).join("");
  if (before[0] !== after[0] || before.replace(/\D/g, "") !== after.replace(/\D/g, "")) return false;
  if (Math.max(before.length, after.length) < MIN_TYPO_WORD_LENGTH) return false;
  const changes = diffChars(before, after).filter(({ added, removed }) => added || removed);
  return changes.reduce((sum, { value }) => sum + value.length, 0) <= MAX_TYPO_DISTANCE;
}
