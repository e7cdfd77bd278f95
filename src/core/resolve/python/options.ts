import { toDashCase, type ShellWord } from "../../invocation/word.ts";
import {
  findArgument,
  findCallsByName,
  getCalleeLastName,
  getLastName,
  getLiteralValue,
  getPositionalArguments,
  getStringValue,
} from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import {
  createCommandInsertion,
  createFlagDefinition,
  parseFlags,
  createBooleanFlagDefinition,
} from "../model/command-entries.ts";
import { parseFilesContaining } from "../model/source-files.ts";
import type { InvocationContext } from "../model/invocation-context.ts";
import type { ValueDefinition } from "../model/definition.ts";
import { findFirstNonEmpty, type AccessPathStep, type TraceContext } from "../model/trace-context.ts";
import { resolveWord } from "../model/word-definition.ts";
import { isReferenced } from "./call-index.ts";
import { listSubcommands } from "./subcommands.ts";
import { SCOPES } from "./writes.ts";

/** A command-line option that argparse, optparse, click or absl declares. */
export interface Option {
  /** The attribute or parameter that receives it. */
  dest: string;
  /** Empty for a positional argument. */
  flags: string[];
  call: SyntaxNode;
  defaultValue?: SyntaxNode;
  /** The value that a boolean flag stores. */
  stores?: boolean;
  /** The flags that store false: `--no-x` of `BooleanOptionalAction`, and the second of click's `--x/--no-x`. */
  negatedFlags?: string[];
}

const MAX_DECLARATIONS = 8;
const STORED_VALUES = new Map<string | undefined, boolean>([
  ["store_true", true],
  ["store_false", false],
]);

const optionCache = new WeakMap<SyntaxNode, Option[]>();

export function listOptions(node: SyntaxNode): Option[] {
  const options = optionCache.get(node) ?? node.findDescendants("call").flatMap((call) => parseOption(call) ?? []);
  optionCache.set(node, options);
  return options;
}

function parseOption(call: SyntaxNode): Option | undefined {
  const callee = getCalleeLastName(call);
  if (!/^(?:add_argument|add_option|add_arg|add|option|DEFINE_\w+)$/.test(callee)) return undefined;
  const names = getPositionalArguments(call).flatMap((argument) => getStringValue(argument)?.split("/") ?? []);
  if (callee.startsWith("DEFINE_"))
    return { dest: names[0] ?? "", flags: [`--${names[0]}`], call, defaultValue: findArgument(call, "default", 1) };
  const flags = names.filter((name) => name.startsWith("-"));
  const name = names.find((word) => !word.startsWith("-")) ?? flags.find((flag) => flag.startsWith("--")) ?? flags[0];
  if (name === undefined || (flags.length === 0 && callee !== "add_argument")) return undefined;
  const action = findArgument(call, "action");
  const isNegatable = getLastName(action) === "BooleanOptionalAction";
  const negatedFlags = isNegatable
    ? flags.map((flag) => flag.replace("--", "--no-")).filter((flag) => flag.startsWith("--"))
    : getPositionalArguments(call).flatMap((argument) => getStringValue(argument)?.split("/")[1] ?? []);
  const isFlag = getLiteralValue(findArgument(call, "is_flag")) === true || negatedFlags.length > 0;
  const stores = isFlag || STORED_VALUES.get(getStringValue(action));
  const dest = getStringValue(findArgument(call, "dest")) ?? name.replace(/^-+/, "").replaceAll("-", "_");
  return { dest, flags, call, defaultValue: findArgument(call, "default"), stores, negatedFlags };
}

/** The declarations of an attribute in one file: `near` if it has any, or else the first of the run's files that has. */
export async function findOptions(dest: string, run: InvocationContext, near?: SyntaxNode): Promise<Option[]> {
  const findInTree = async (tree: SyntaxNode | undefined): Promise<Option[]> => {
    const options = tree
      ? listOptions(tree)
          .filter((option) => option.dest === dest)
          .slice(0, MAX_DECLARATIONS)
      : [];
    const isReferencedByIndex = await Promise.all(
      options.map(async ({ call }) => isSelected(call, run.invocation.args) && isReferenced(call, run)),
    );
    const selected = options.filter((_, index) => isReferencedByIndex[index]);
    // A subparser's value, even its default, replaces that of the top-level parser.
    const inSubcommand = selected.filter(
      ({ call }) => findSubcommandIndex(call, run.invocation.args) !== -1 && !call.text.includes("SUPPRESS"),
    );
    return inSubcommand.length > 0 ? inSubcommand : selected;
  };
  if (!/^\w+$/.test(dest)) return [];
  const findInOtherFiles = async (): Promise<Option[]> => {
    const trees = await parseFilesContaining(
      new RegExp(
        `(?:["']--?|(?:dest ?= ?|(?:_argument|DEFINE_\\w{1,9})\\(\\s{0,40})["'])${dest.replaceAll("_", "[_-]")}["'/]`,
      ),
      run,
    );
    return findFirstNonEmpty(...trees.map((tree) => () => findInTree(tree)));
  };
  return findFirstNonEmpty(
    () => findInTree(near?.findAncestor("function_definition")),
    () => findInTree(near?.root),
    findInOtherFiles,
  );
}

/** Returns false if `call` configures the parser of a subcommand that `args` does not select. */
function isSelected(call: SyntaxNode, args: ShellWord[]): boolean {
  return args.length === 0 || listSubcommands(call).length === 0 || findSubcommandIndex(call, args) !== -1;
}

function findSubcommandIndex(call: SyntaxNode, args: ShellWord[]): number {
  const subcommands = listSubcommands(call);
  return args.findIndex(({ text }) => subcommands.includes(text));
}

/** Returns the part of `args` that the parser of `call` receives: what follows its subcommand, or precedes its subparsers'. */
function sliceParserArgs(call: SyntaxNode, args: ShellWord[]): ShellWord[] {
  const start = findSubcommandIndex(call, args) + 1;
  const parser = call.getField("function")?.getField("object")?.text;
  const hasSubparsers = findCallsByName(call.root, "add_subparsers").some(({ text }) =>
    text.includes(`${parser}.add_subparsers(`),
  );
  if (!hasSubparsers) return args.slice(start);
  const end = Math.max(...listOptions(call.root).map((option) => findSubcommandIndex(option.call, args)));
  return args.slice(start, end >= start ? end : undefined);
}

/** Returns the options of the parser that `call` configures, including those of its groups and parents. */
function listParserOptions(call: SyntaxNode, args: ShellWord[]): Option[] {
  const options = listOptions(call.root);
  if (findCallsByName(call.root, "add_parser").length === 0) return options;
  const index = findSubcommandIndex(call, args);
  return options.filter((option) => isSelected(option.call, args) && findSubcommandIndex(option.call, args) === index);
}

/** Returns the value that `args` passes for one of `options`: undefined if there is none, empty if it is unknown. */
export function resolvePassedValue(options: Option[], args: ShellWord[]): ValueDefinition[] | undefined {
  const { call, dest } = options[0] ?? {};
  if (!call || dest === undefined) return undefined;
  const otherOptions = listParserOptions(call, args).filter((option) => option.dest !== dest);
  const parserOptions = [...otherOptions, ...options].sort((a, b) => a.call.start - b.call.start);
  const parserArgs = sliceParserArgs(call, args);
  for (const flag of parseFlags(parserArgs)) {
    const [option, spelling = ""] = matchFlag(flag.name, parserOptions) ?? [];
    if (!option || !options.includes(option)) continue;
    const isNegated =
      option.negatedFlags?.includes(spelling) || (!option.flags.includes(spelling) && spelling.startsWith("--no"));
    const definition =
      option.stores !== undefined || isNegated
        ? createBooleanFlagDefinition(flag.name, flag.word, [dest], !isNegated && option.stores === true)
        : createFlagDefinition({ ...flag, values: flag.values.slice(0, getValueCount(option)) }, [dest]);
    return definition ? [definition] : [];
  }
  const positional = options.find(({ flags }) => flags.length === 0);
  if (!positional) return undefined;
  const position = parserOptions.filter(({ flags }) => flags.length === 0).indexOf(positional);
  const words = listPositionalWords(parserArgs, parserOptions);
  return resolveWord(dest, words[position]);
}

/** Returns the words that are neither a flag nor its values. A flag that is not in `options` takes one value. */
export function listPositionalWords(args: ShellWord[], options: Option[] = []): ShellWord[] {
  const optionWords = parseFlags(args).flatMap(({ name, word, values }) => {
    const [option] = matchFlag(name, options) ?? [];
    return values.slice(0, option ? getValueCount(option) : 1).concat(word);
  });
  return args.filter((word) => !word.text.startsWith("-") && !optionWords.includes(word));
}

/** Returns the maximum number of words that `option` consumes. Only argparse's declarations state it. */
function getValueCount({ call, stores }: Option): number {
  if (stores !== undefined || /^(?:count|store_const)$/.test(getStringValue(findArgument(call, "action")) ?? ""))
    return 0;
  const nargs = findArgument(call, "nargs");
  if (!nargs) return getCalleeLastName(call) === "add_argument" ? 1 : Infinity;
  return getStringValue(nargs) === "?" ? 1 : Number(nargs.text) || Infinity;
}

/** Returns the option that the flag `name` selects, and the flag's full spelling. */
function matchFlag(name: string, options: Option[]): readonly [Option, string] | undefined {
  const spellings = options.flatMap((option) =>
    [...option.flags, ...(option.negatedFlags ?? [])].map((flag) => [option, flag] as const),
  );
  // argparse accepts a prefix that only one option has. Other parsers treat `_` as `-`, and accept `--no-x`.
  const prefixed = name.startsWith("--") ? spellings.filter(([, flag]) => flag.startsWith(name)) : [];
  const negated = options.find(({ flags, stores }) => stores && flags.includes(name.replace(/^--no[-_]/, "--")));
  return (
    spellings.findLast(([, flag]) => flag === name) ??
    (new Set(prefixed.map(([{ dest }]) => dest)).size === 1 ? prefixed.at(-1) : undefined) ??
    spellings.findLast(([, flag]) => toDashCase(flag) === toDashCase(name)) ??
    (negated && [negated, name])
  );
}

/** The value that an option has when the command does not pass it. */
export async function traceOptionDefault(
  options: Option[],
  steps: readonly AccessPathStep[],
  context: TraceContext,
): Promise<ValueDefinition[]> {
  const option = options.find(({ defaultValue, stores }) => defaultValue || stores !== undefined) ?? options[0];
  if (!option) return [];
  const { dest, flags, call, defaultValue, stores } = option;
  const name = flags.find((flag) => flag.startsWith("--")) ?? flags[0] ?? dest;
  const { args } = context.run.invocation;
  // A subparser's default replaces its parent's, and within one parser the later default applies.
  const overridden = findCallsByName(call.root, "set_defaults").filter((other) => {
    if (!isSelected(other, args)) return false;
    const levelDifference = findSubcommandIndex(other, args) - findSubcommandIndex(call, args);
    const isEarlier =
      other.end < call.start && other.findAncestor(...SCOPES)?.start === call.findAncestor(...SCOPES)?.start;
    return levelDifference === 0 ? !(defaultValue && isEarlier) : levelDifference > 0;
  });
  const replaced = await findFirstNonEmpty(
    ...overridden.toReversed().map((other) => () => traceKeywordArgument(other, dest, steps, context)),
  );
  if (replaced.length > 0) return replaced;
  if (defaultValue) {
    const found = await context.trace(defaultValue, steps, context);
    return found.map((definition) => (definition.name === "" ? { ...definition, name, keys: [dest] } : definition));
  }
  const place = { file: call.source.path, start: call.end, end: call.end };
  const unset: ValueDefinition = {
    name,
    keys: [dest],
    value: stores === undefined ? null : !stores,
    range: place,
    syntax: "python",
    sourceText: "",
    isCertain: true,
  };
  if (stores === undefined) return [unset];
  const last = call.getField("arguments")?.children.at(-1)?.end ?? call.end;
  const inCode = {
    ...unset,
    range: { ...place, start: last, end: last },
    insertion: { before: ", default=", after: "" },
  };
  const added = createCommandInsertion(context.run, name, unset).map((definition) => ({
    ...definition,
    isBooleanFlag: true,
  }));
  return added.length > 0 ? added : [inCode];
}

/** A keyword argument, whether it is written out or comes from `**options`. */
export function traceKeywordArgument(
  call: SyntaxNode,
  name: string,
  steps: readonly AccessPathStep[],
  context: TraceContext,
  position?: number,
): Promise<ValueDefinition[]> {
  const argument = findArgument(call, name, position);
  if (argument) return context.trace(argument, steps, context);
  const spreads = call.getField("arguments")?.children.filter(({ type }) => type === "dictionary_splat") ?? [];
  return findFirstNonEmpty(
    ...spreads.map((spread) => () => context.trace(spread.children[0], [name, ...steps], context)),
  );
}
