import type { Invocation } from "../../../invocation/read-invocation.ts";
import { splitShortOptions } from "../../../invocation/script-options.ts";
import { getOptionValue, type ShellWord } from "../../../invocation/word.ts";
import type { ValueDefinition } from "../../../resolve/model/definition.ts";
import { createWordDefinition } from "../../../resolve/model/word-definition.ts";
import { combineChanges, type RemedyCandidate, type RemedyContext } from "../../model/provider.ts";
import { addUnconfirmed, proposeValue } from "../../propose/candidates.ts";

/** A resource limit of the job (`sbatch`) or of its step (`srun`). */
export interface SlurmLimit extends ParsedLimit {
  /** The option's long name. */
  option: string;
  /** Undefined where the value is computed. */
  setting?: ValueDefinition;
}

export interface ParsedLimit {
  /** Comparable between limits with one `option`. NaN where the value is not understood. */
  amount: number;
  /** Writes another amount in the value's notation. */
  format?: (amount: number) => string;
}

type ParseLimit = (text: string) => ParsedLimit | undefined;

/** Returns the effective limits for `options`, each a list of a long name and any short one. */
export function findSlurmLimits(
  launch: Invocation,
  options: string[][],
  parseLimit: ParseLimit,
): { job?: SlurmLimit; step?: SlurmLimit } {
  const findLimit = (words: ShellWord[]): SlurmLimit | undefined =>
    options.flatMap((names) => {
      const [option = ""] = names;
      const word = getOptionValue(splitShortOptions(words), ...names);
      return word
        ? [{ option, setting: createWordDefinition(option, word), amount: NaN, ...parseLimit(word.text) }]
        : [];
    })[0];
  const stepWords = launch.launchers.filter(({ name }) => name === "srun").flatMap(({ options }) => options);
  return { job: findLimit(launch.sbatch), step: findLimit(stepWords) };
}

/** Proposes `target` for the `reached` limit. Scales `other` too, up to `maximum`, where it would be reached first. */
export async function proposeLimit(
  reached: SlurmLimit,
  other: SlurmLimit | undefined,
  target: number,
  detail: string,
  context: RemedyContext,
  maximum = Infinity,
): Promise<RemedyCandidate[]> {
  const propose = async ({
    option,
    setting: definition,
    amount,
    format,
  }: SlurmLimit): Promise<RemedyCandidate | undefined> => {
    if (!definition || !format) return undefined;
    const value = format(Math.min(maximum, Math.round((amount * target) / reached.amount)));
    const action = `${target < reached.amount ? "Lower" : "Raise"} ${option} from ${definition.value} to ${value}`;
    return (await proposeValue(definition, value, { action, detail }, context))[0];
  };
  const candidate = await propose(reached);
  if (!candidate) return [];
  const isComparable = other?.option === reached.option;
  if (!other || other.amount === Infinity || (isComparable && other.amount >= target)) return [candidate];
  const coupled = isComparable ? await propose(other) : undefined;
  if (!coupled)
    return [
      addUnconfirmed(
        candidate,
        `Both \`sbatch\` and \`srun\` set a limit, and \`${other.option}\` may be too low for the new one.`,
      ),
    ];
  const both = {
    ...candidate,
    ...combineChanges(candidate, coupled),
    detail: `${detail} The limits of the job and of \`srun\` are both raised.`,
  };
  return [addUnconfirmed(both, ...(coupled.unconfirmed ?? []))];
}
