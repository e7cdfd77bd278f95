import { toDashCase } from "../../invocation/word.ts";
import { removeFlag, insertWordsAfter } from "../edit/words.ts";
import { parseFlags } from "../../resolve/model/command-entries.ts";
import { listOptions, type Option } from "../../resolve/python/options.ts";
import type { InvocationContext } from "../../resolve/model/invocation-context.ts";
import { findFilesContaining, parseFilesContaining } from "../../resolve/model/source-files.ts";
import { findArgument, getCalleeLastName, getLastName } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { getDirectoryName, resolve } from "../../workspace/paths.ts";
import type { ResumeTarget } from "../../checkpoints/checkpointing.ts";
import type { Change } from "../model/provider.ts";

/** An empty `change` means that the program already resumes. `obstacle` is a sentence that says why it cannot. */
export type Resumption = { change: Change } | { obstacle: string };

export const NO_RESUME_OPTION: Resumption = { obstacle: "No way to resume this program was found." };
export const SELECTS_OTHER_CHECKPOINT: Resumption = {
  obstacle: "The program selects the checkpoint to resume from, and a newer one is incomplete or from another run.",
};

const RESUME_NAME = /^(?:auto_)?(?:resume|continue)(?:_(?:from|path|file|dir|checkpoint|ckpt|train|training)){0,2}$/;
const LOAD_FUNCTION = /load|resume|restore/i;

/** Resumes through an option that the project declares, if its code reads that option and loads a checkpoint. */
export async function resumeWithProjectFlag(target: ResumeTarget, run: InvocationContext): Promise<Resumption> {
  const trees = await parseFilesContaining(/resume|continue[_-]/, run);
  for (const option of trees.flatMap(listOptions).filter(({ dest }) => RESUME_NAME.test(dest))) {
    const directUses = trees.flatMap((tree) => findUses(option.dest, tree));
    const aliases = new Set(directUses.flatMap((use) => findAlias(use) ?? []));
    const uses = [...directUses, ...[...aliases].flatMap((alias) => trees.flatMap((tree) => findUses(alias, tree)))];
    if (option.stores === true) {
      if (uses.some(controlsLoading)) return passBooleanFlag(getFlagName(option), target, run);
    } else if (uses.some((use) => LOAD_FUNCTION.test(getReceivingFunction(use)))) {
      return passFlag(getFlagName(option), target.label, run);
    } else if (uses.some((use) => isJoinedWithName(use) && controlsLoading(use))) {
      return target.isNewest
        ? passFlag(getFlagName(option), getDirectoryName(target.label), run)
        : SELECTS_OTHER_CHECKPOINT;
    }
  }
  return NO_RESUME_OPTION;
}

export function getFlagName({ flags, dest }: Option): string {
  return flags.find((flag) => flag.startsWith("--")) ?? flags[0] ?? `--${dest}`;
}

/** Passes a flag without a value, with which the program selects the checkpoint by itself. */
export async function passBooleanFlag(name: string, target: ResumeTarget, run: InvocationContext): Promise<Resumption> {
  return target.isNewest ? passFlag(name, undefined, run) : SELECTS_OTHER_CHECKPOINT;
}

/** Makes the command pass the flag `name` with the path `value`, replacing any value that it passes now. */
export async function passFlag(name: string, value: string | undefined, run: InvocationContext): Promise<Resumption> {
  const { invocation, project } = run;
  const passed = parseFlags(invocation.args).find((flag) => toDashCase(flag.name) === toDashCase(name));
  const oldValue = passed?.values[0]?.text;
  const isSame = value === undefined || resolve(invocation.cwd, oldValue ?? "") === resolve(invocation.cwd, value);
  if (passed && isSame && !run.isInferred) return { change: {} };
  const words = value === undefined ? [name] : [name, value];
  if (!passed) return appendArguments(words, run);
  const removal = oldValue === undefined ? undefined : await removeFlag(invocation.args, name, project);
  const [range] = removal?.words ?? [];
  if (range) return { change: { words: [{ ...range, words }] } };
  const [edit] = run.isInferred ? [] : (removal?.edits ?? []);
  return edit ? { change: { edits: [{ ...edit, text: ` ${name} '${value}'` }] } } : requestArguments(words);
}

/** Adds `words` to the program's arguments. */
export async function appendArguments(words: string[], run: InvocationContext): Promise<Resumption> {
  const { invocation, project, isInferred: isGuess } = run;
  // argparse gives every word after the first positional one to a REMAINDER argument, as detectron2's `opts` is.
  const hasRemainder = (await findFilesContaining(/REMAINDER|default_argument_parser/, run)).length > 0;
  const previous = (hasRemainder ? undefined : invocation.args.at(-1)) ?? invocation.executable;
  if (!previous || isGuess) return requestArguments(words);
  return { change: await insertWordsAfter(previous, words, project) };
}

function requestArguments(words: string[]): Resumption {
  return { obstacle: `To resume, add \`${words.join(" ")}\` to the command.` };
}

function findUses(name: string, tree: SyntaxNode): SyntaxNode[] {
  return tree
    .findDescendants("attribute", "identifier")
    .filter((node) => getLastName(node) === name && node.fieldName !== "attribute" && node.fieldName !== "name");
}

/** Returns the name of the variable or keyword parameter that receives the value of `use` unchanged. */
function findAlias({ parent, fieldName: role }: SyntaxNode): string | undefined {
  if (parent?.type === "assignment" && role === "right") return getLastName(parent.getField("left"));
  return parent?.type === "keyword_argument" ? parent.getField("name")?.text : undefined;
}

/** Returns the name of the function that receives `use` as an argument, looking through `Path(…)` and `str(…)`. */
function getReceivingFunction(use: SyntaxNode): string {
  const list = use.parent?.type === "keyword_argument" ? use.parent.parent : use.parent;
  const call = list?.type === "argument_list" ? list.parent : undefined;
  if (!call) return "";
  return /^(?:Path|str|open)$/.test(getCalleeLastName(call)) ? getReceivingFunction(call) : getCalleeLastName(call);
}

function isJoinedWithName(use: SyntaxNode): boolean {
  const call = use.findAncestor("call");
  return call !== undefined && getCalleeLastName(call) === "join" && findArgument(call, "path", 0) === use;
}

/** Returns whether `use` is passed to a function that loads, or is in an `if` statement that calls one. */
function controlsLoading(use: SyntaxNode): boolean {
  const statement = use.findAncestor("if_statement", "function_definition");
  const calls = statement?.type === "if_statement" ? statement.findDescendants("call") : [];
  return [getReceivingFunction(use), ...calls.map(getCalleeLastName)].some((name) => LOAD_FUNCTION.test(name));
}
