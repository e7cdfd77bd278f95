import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { listCommandEntries } from "../model/command-entries.ts";
import { isReferenced } from "../python/call-index.ts";
import { getAccessPath } from "../python/literals.ts";
import { traceOptionDefault, findOptions, resolvePassedValue } from "../python/options.ts";
import { filterBySplit, inferKeySplit } from "../model/parameters.ts";
import { parseFilesContaining } from "../model/source-files.ts";
import { createReference, type ValueDefinition } from "../model/definition.ts";
import {
  flatMapAsync,
  findFirstNonEmpty,
  markIncomplete,
  markUncertain,
  type ConfigEntry,
  type TraceContext,
} from "../model/trace-context.ts";
import { getLayeredEntries } from "./layers.ts";
import { getConfigEntries, findPassedConfigs } from "./run-configs.ts";

const MAX_REFERENCES = 8;
const NAMESPACE_NAME = /^_?(?:args?|opts?|options|h?params|hps|flags|config|cfg)$/i;

/** Resolves `keys` on an object of unknown origin, in the frameworks' order of precedence. */
export function lookUpKeys(keys: string[], context: TraceContext): Promise<ValueDefinition[]> {
  const names = keys.filter((key, index) => index > 0 || !/^\d+$/.test(key));
  if (names.length === 0) return Promise.resolve([]);
  return findFirstNonEmpty(
    () => resolveOption(names, context),
    () => findConfiguredValue(names, context, "tail"),
    () => findDeclaredDefault(names, context),
  );
}

/**
 * Returns the definitions of `keys` in the command or the configuration files. With `tail`, a common suffix is enough.
 */
export async function findConfiguredValue(
  keys: string[],
  context: TraceContext,
  matchMode: "exact" | "tail" | "command" = "exact",
): Promise<ValueDefinition[]> {
  if (keys.length === 0) return [];
  const command = listCommandEntries(context.run);
  const entries = matchMode === "command" ? command : [...command, ...(await getConfigEntries(context))];
  return selectEntries(entries, keys, context, matchMode === "tail");
}

/** Returns the definitions of `keys` when the code shows that `file` was loaded. */
export async function findValueInFile(file: string, keys: string[], context: TraceContext): Promise<ValueDefinition[]> {
  const { run } = context;
  // A plain flag counts only where the code copies it, which is followed separately.
  const overrides = listCommandEntries(run).filter((entry) => entry.keys.length > 1 || !entry.isFlag);
  const files = [...(context.isMergedUnder ? await findPassedConfigs(run) : []), run.assumedConfig ?? file];
  const inFiles = await flatMapAsync(files, (path) => getLayeredEntries(path, run));
  return selectEntries([...overrides, ...inFiles], keys, context, false);
}

async function selectEntries(
  entries: ConfigEntry[],
  keys: string[],
  context: TraceContext,
  matchesSuffix: boolean,
): Promise<ValueDefinition[]> {
  const index = /^\d+$/.test(keys.at(-1) ?? "") && keys.length > 1 ? Number(keys.at(-1)) : undefined;
  const expectedKeys = index === undefined ? keys : keys.slice(0, -1);
  const endsWith = (long: string[], short: string[]): boolean =>
    short.every((key, offset) => key === long.at(offset - short.length));
  const related = applyPrecedence(entries.filter((entry) => entry.keys.at(-1) === expectedKeys.at(-1)));
  const exact = related.filter((entry) => entry.keys.join() === expectedKeys.join());
  const shorter = related
    .filter((entry) => endsWith(expectedKeys, entry.keys))
    .sort((a, b) => b.keys.length - a.keys.length)
    .slice(0, 1);
  const longer = filterBySplit(
    related.filter((entry) => endsWith(entry.keys, expectedKeys)),
    context.split,
    (entry) => inferKeySplit(entry.keys),
    true,
  );
  const chosen = [exact, ...(matchesSuffix ? [longer, shorter] : [])].find((group) => group.length > 0) ?? [];
  const found = await findFirstNonEmpty(
    () => flatMapAsync(chosen, (entry) => resolveEntry(entry, entries, context)),
    () => resolvePath(expectedKeys, entries, context),
  );
  const definitions = index === undefined ? found : found.map((definition) => definition.items?.[index] ?? definition);
  return chosen.length > 1 ? markUncertain(definitions) : definitions;
}

/** Returns the first entry of each key. */
export function applyPrecedence(entries: ConfigEntry[]): ConfigEntry[] {
  return [...new Map(entries.toReversed().map((entry) => [entry.keys.join("."), entry])).values()].reverse();
}

/** Returns the definitions of `entry`, following OmegaConf's `${other.key}` interpolation. */
export async function resolveEntry(
  entry: ConfigEntry,
  entries: ConfigEntry[],
  context: TraceContext,
  depth = 0,
): Promise<ValueDefinition[]> {
  return flatMapAsync(await entry.resolve(context), async (definition) => {
    const target = parseInterpolation(definition, entry);
    if (!target) return [{ ...definition, keys: entry.keys }];
    const found = await resolvePath(target, entries, context, depth + 1);
    // A reference is edited as text of the same format, so one on the command line is left out.
    const reference = definition.syntax === "yaml" ? createReference({ ...definition, keys: entry.keys }) : undefined;
    return found.map((definition) => (definition.syntax === "yaml" ? { ...definition, reference } : definition));
  });
}

function parseInterpolation({ value }: ValueDefinition, { keys }: ConfigEntry): string[] | undefined {
  const [, dots = "", path] = /^\$\{(\.*)(\w[\w.]*)\}$/.exec(String(value)) ?? [];
  return path === undefined ? undefined : [...(dots ? keys.slice(0, -dots.length) : []), ...path.split(".")];
}

/** Returns the definitions at `keys`. A section on that path may be an interpolation, as in `loader: ${data.train}`. */
async function resolvePath(
  keys: string[],
  entries: ConfigEntry[],
  context: TraceContext,
  depth = 0,
): Promise<ValueDefinition[]> {
  if (depth > MAX_REFERENCES) return markIncomplete(context, "limit-reached");
  for (const entry of entries.filter((candidate) => candidate.keys.every((key, index) => key === keys[index]))) {
    if (entry.keys.length === keys.length) return resolveEntry(entry, entries, context, depth);
    const [definition] = await entry.resolve(context);
    const target = definition && parseInterpolation(definition, entry);
    if (target) return resolvePath([...target, ...keys.slice(entry.keys.length)], entries, context, depth + 1);
  }
  return [];
}

/** The order of precedence is the flag, a configuration file, then the flag's default. */
async function resolveOption(keys: string[], context: TraceContext): Promise<ValueDefinition[]> {
  const dest = keys.at(-1) ?? "";
  if (!keys.slice(0, -1).every((key) => NAMESPACE_NAME.test(key))) return [];
  const options = await findOptions(dest, context.run);
  if (options.length === 0) return [];
  const resolveDefault = async (): Promise<ValueDefinition[]> => {
    const found = await traceOptionDefault(options, [], context);
    return found.every(({ value }) => value === null)
      ? findFirstNonEmpty(
          () => findConfiguredValue([dest], context, "tail"),
          () => found,
        )
      : found;
  };
  return (
    resolvePassedValue(options, context.run.invocation.args) ??
    findFirstNonEmpty(() => findConfiguredValue([dest], context), resolveDefault)
  );
}

/** Finds a field of a class that a library populates, or a default in a tree such as yacs's. */
async function findDeclaredDefault(keys: string[], context: TraceContext): Promise<ValueDefinition[]> {
  const [name = "", section] = keys.toReversed();
  if (!/^\w+$/.test(name)) return [];
  const trees = await parseFilesContaining(new RegExp(`(?:^ {1,8}|\\.)${name}(?::| ?=[^=])`, "m"), context.run);
  const assignments = trees
    .flatMap((tree) => tree.findDescendants("assignment"))
    .filter((node) => {
      const chain = getAccessPath(node.getField("left"));
      if (chain?.at(-1) !== name || context.visits.some((visit) => node.contains(visit.node))) return false;
      const isField =
        chain.length === 1 && node.findAncestor("class_definition", "function_definition")?.type === "class_definition";
      return (
        isField ||
        (chain.length > 1 &&
          chain[0] !== "self" &&
          (section === undefined ? chain.length === 2 : chain.at(-2) === section))
      );
    });
  const getClassName = (node: SyntaxNode): string =>
    node.findAncestor("class_definition")?.getField("name")?.text ?? "";
  const inSection = assignments.filter(
    (node) => section && getClassName(node).toLowerCase().includes(section.toLowerCase()),
  );
  const chosen = filterBySplit(
    inSection.length > 0 ? inSection : assignments,
    context.split,
    (node) => inferKeySplit([getClassName(node)]),
    true,
  );
  const found = await flatMapAsync(chosen, async (node) =>
    (await isReferenced(node, context.run)) ? context.trace(node.getField("right"), [], context) : [],
  );
  // Only the field's name links a section such as `cfg.train` to a class that is named for something else.
  const isUnlinked = section && !NAMESPACE_NAME.test(section) && inSection.length === 0 && chosen.some(getClassName);
  return found.length > 1 || isUnlinked ? markUncertain(found) : found;
}
