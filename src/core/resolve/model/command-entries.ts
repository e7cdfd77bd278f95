import { sliceWord, type ShellWord } from "../../invocation/word.ts";
import type { InvocationContext } from "./invocation-context.ts";
import type { ValueDefinition } from "./definition.ts";
import { createEntry, type ConfigEntry } from "./trace-context.ts";
import { createWordDefinition } from "./word-definition.ts";

export interface Flag {
  /** With its dashes. */
  name: string;
  word: ShellWord;
  /** The words up to the next flag. */
  values: ShellWord[];
}

/** Returns the flags in `words` in reverse order, since the last occurrence takes precedence. */
export function parseFlags(words: readonly ShellWord[]): Flag[] {
  const flags: Flag[] = [];
  for (const word of words) {
    const [head, name] = /^(-[a-z])(?=\d+$)/i.exec(word.text) ?? /^(--?[a-z][\w.-]*)(?:=|$)/i.exec(word.text) ?? [];
    if (name) flags.unshift({ name, word, values: name === word.text ? [] : [sliceWord(word, head?.length ?? 0)] });
    else if (!flags[0]?.word.text.includes("=")) flags[0]?.values.push(word);
  }
  return flags;
}

export function createFlagDefinition({ name, word, values }: Flag, keys: string[]): ValueDefinition | undefined {
  const [first] = values;
  if (!first) return createBooleanFlagDefinition(name, word, keys, true);
  const items = values.flatMap((value) => createWordDefinition(name, value, keys) ?? []);
  const isList =
    items.length > 1 && items.length === values.length && items.every(({ value }) => typeof value === "number");
  return isList ? createListDefinition(items) : createWordDefinition(name, first, keys);
}

export function createBooleanFlagDefinition(
  name: string,
  word: ShellWord,
  keys: string[],
  value: boolean,
): ValueDefinition | undefined {
  const definition = createWordDefinition(name, word, keys);
  return definition && { ...definition, name, value, isBooleanFlag: true };
}

export function createListDefinition(items: ValueDefinition[]): ValueDefinition | undefined {
  const last = items.at(-1);
  return last && { ...last, items };
}

/** Returns the command's entries in reverse order: `--flag value`, `a.b=value` and yacs's `A.B value`. */
export function listCommandEntries(run: InvocationContext): ConfigEntry[] {
  return run.memoize("command entries", () => {
    const launcher = run.invocation.launchers.find(({ name }) => name === "accelerate")?.options ?? [];
    const flags = [...parseFlags(run.invocation.args), ...parseFlags(launcher)].map((flag) => {
      const keys = splitKeyPath(flag.name.replace(/^-+/, "").replaceAll("-", "_"));
      return { ...createEntry(keys, createFlagDefinition(flag, keys)), isFlag: true };
    });
    return [...parseOverrides(run.invocation.args.flatMap(splitOverrides)), ...flags];
  });
}

/** LightningCLI lets `init_args` be left out, so it is no part of a key. */
export function splitKeyPath(name: string): string[] {
  return name.split(".").filter((key) => key !== "init_args");
}

/**
 * Splits an option that contains several overrides, as in `--hparams=a=1,b=2`. Only option names that suggest overrides
 * are split.
 */
function splitOverrides(word: ShellWord, index: number, words: readonly ShellWord[]): ShellWord[] {
  const [joined = ""] = /^--[\w-]+=/.exec(word.text) ?? [];
  const flag = joined || (words[index - 1]?.text ?? "");
  if (!flag.startsWith("-") || !/param|overrid|opt|set|cfg|config/i.test(flag)) return [word];
  const members = word.text.slice(joined.length).split(/[,; ](?=[a-z_][\w.]{0,80}=)/i);
  if (!/^[a-z_][\w.]*=/i.test(members[0] ?? "")) return [word];
  let start = joined.length;
  return members.map(({ length }) => {
    const member = sliceWord(word, start, start + length);
    start += length + 1;
    return member;
  });
}

function parseOverrides(words: readonly ShellWord[]): ConfigEntry[] {
  const entries = words.flatMap((word, index) => {
    const [head = "", assigned] = /^\+{0,2}([a-z_][\w.]*)=/i.exec(word.text) ?? [];
    const isKey = /^(?:[A-Z]\w*(?:\.\w+)+|[A-Z]+_[A-Z_]+|[a-z_]+(?:\.[a-z_]\w*)+)$/.test(word.text);
    const value = assigned ? sliceWord(word, head.length) : isKey ? words[index + 1] : undefined;
    const keys = (assigned ?? word.text).split(".");
    return value && !value.text.startsWith("--")
      ? [createEntry(keys, createWordDefinition(keys.at(-1) ?? "", value, keys))]
      : [];
  });
  return entries.reverse();
}

/** Returns a definition that the command does not pass yet. A change appends `before` and the value to the command. */
export function createCommandInsertion(
  { invocation, isInferred }: InvocationContext,
  before: string,
  definition: Pick<ValueDefinition, "name" | "keys" | "value">,
): ValueDefinition[] {
  const word = invocation.args.at(-1) ?? invocation.executable;
  // A recorded argument has no source range to add to.
  if (!word || word.range.end === 0) return [];
  const range = { ...word.range, start: word.range.end };
  const insertion = { before: ` ${before}`, after: "" };
  return [
    {
      ...definition,
      range,
      syntax: "shell",
      sourceText: "",
      word,
      insertion,
      isCertain: !isInferred && !word.segments.some(({ isUncertain }) => isUncertain),
    },
  ];
}
