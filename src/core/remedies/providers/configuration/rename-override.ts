import { listHydraEntries } from "../../../resolve/config/hydra.ts";
import { getConfigEntries } from "../../../resolve/config/run-configs.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { findCalls, findOriginNodes } from "../../../resolve/flow/queries.ts";
import { createTraceContext } from "../../../resolve/trace/expressions.ts";
import { findArgument } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { RemedyContext, RemedyProvider } from "../../model/provider.ts";
import { addUnconfirmed } from "../../propose/candidates.ts";
import { changeStrings, createSubstringDefinition, getKeyName, isEmptyChange } from "./config-values.ts";
import { describeUncertainMatch, findNearestName, type NameMatch } from "./nearest-name.ts";

const MAX_SCHEMA_DEPTH = 4;

export const renameOverride: RemedyProvider = {
  id: "rename-override",
  description: "Replaces the key of a Hydra override with the nearest existing key, or adds or removes its `+`",
  preconditions: {
    omitted: "No key fits, or several do",
    unsafe: "The two keys share only some of their words, or the key is appended for a `_target_`",
  },
  cost: "The override then takes effect.",
  async propose(context) {
    const { unknownName: key = "" } = context.request;
    const overrides = context.run.invocation.args.flatMap((word) => {
      const name = /^\+?[\w./-]+(?==)/.exec(word.text)?.[0];
      return name === undefined || name.startsWith("-") ? [] : [{ word, name }];
    });
    const paths = await listKeyPaths(context);
    const match = await findReplacement(key, paths, context);
    if (!match) return [];
    // Hydra reports only the first invalid override.
    const replacements = overrides.flatMap(({ word, name }) => {
      const other = name.startsWith("+") ? undefined : findNearestPath(name, paths);
      const replacement = name === key ? match : other?.basis === "partial" ? undefined : other;
      return replacement ? [[createSubstringDefinition(word, name), replacement.name] as const] : [];
    });
    const change = await changeStrings(replacements, context);
    if (isEmptyChange(change) || !overrides.some(({ name }) => name === key)) return [];
    const isAppended = match.name.startsWith("+");
    const detail = isAppended
      ? "No config file defines this key, so the override must append it."
      : `The configuration defines \`${match.name}\`.`;
    const candidate = { ...change, action: `Change ${key} to ${match.name}`, detail };
    const reason = isAppended
      ? match.basis === "partial" && "The section's `_target_` may not accept this keyword."
      : describeUncertainMatch(key, match);
    return [addUnconfirmed(candidate, reason)];
  },
};

async function findReplacement(key: string, paths: string[][], context: RemedyContext): Promise<NameMatch | undefined> {
  if (key.startsWith("+")) return { name: key.slice(1), basis: "spelling" };
  const match = findNearestPath(key, paths);
  if (match && match.basis !== "partial") return match;
  const program = await context.getProgram();
  const isOptionalKey = findCalls(/^get$/, program).some((call) => getKeyName(call) === key.split(".").at(-1));
  if (isOptionalKey) return { name: `+${key}`, basis: "spelling" };
  // `instantiate` passes each key of a section with a `_target_` as a keyword argument.
  const targetKey = [...key.split(".").slice(0, -1), "_target_"].join(".");
  return paths.some((path) => path.join(".") === targetKey) ? { name: `+${key}`, basis: "partial" } : match;
}

/** Returns the member of `paths` that the dotted `key` stands for, or undefined if `key` exists or nothing fits. */
function findNearestPath(key: string, paths: string[][]): NameMatch | undefined {
  const keys = key.split(".");
  const corrected: string[] = [];
  let basis: NameMatch["basis"] | undefined;
  for (const [index, name] of keys.entries()) {
    const children = paths.filter((path) => corrected.every((parent, depth) => path[depth] === parent));
    const siblings = children.flatMap((path) => path[index] ?? []);
    if (siblings.includes(name)) {
      corrected.push(name);
      continue;
    }
    const match = findNearestName(name, siblings);
    if (!match || match.basis === "partial") {
      const isLeaf = index === keys.length - 1;
      const partial = match && isLeaf ? { ...match, name: [...corrected, match.name].join(".") } : undefined;
      return findInOtherSection(keys, paths) ?? partial;
    }
    corrected.push(match.name);
    basis = match.basis;
  }
  return basis && { name: corrected.join("."), basis };
}

/** A key under another existing section, such as `critic.lr` for `actor.lr`, can have another meaning. */
function findInOtherSection(keys: string[], paths: string[][]): NameMatch | undefined {
  const leaf = keys.at(-1) ?? "";
  const leaves = paths.flatMap((path) => path.slice(-1));
  const match = leaves.includes(leaf) ? { name: leaf, basis: "spelling" as const } : findNearestName(leaf, leaves);
  const [name, ambiguous] = new Set(paths.filter((path) => path.at(-1) === match?.name).map((path) => path.join(".")));
  if (!match || name === undefined || ambiguous !== undefined) return undefined;
  const isGenericSection = keys.slice(0, -1).every((section) => /^(?:train\w*|optim\w*|model|data\w*)$/.test(section));
  return { name, basis: isGenericSection ? match.basis : "partial" };
}

async function listKeyPaths(context: RemedyContext): Promise<string[][]> {
  const [trace, program] = [createTraceContext(context.run), await context.getProgram()];
  const entries = [...(await listHydraEntries(trace)), ...(await getConfigEntries(trace))];
  const schemas = findCalls(/^store$/, program).filter((call) => !findArgument(call, "group", 2));
  return [
    ...entries.map(({ keys }) => keys),
    ...schemas.flatMap((call) => listSchemaPaths(findArgument(call, "node", 1), [], program)),
  ];
}

/** Returns the key paths of a structured config. `type` names its dataclass. */
function listSchemaPaths(type: SyntaxNode | undefined, prefix: string[], program: Program): string[][] {
  const definition = findOriginNodes(type?.getField("function") ?? type, program).find(
    ({ type }) => type === "class_definition",
  );
  if (!definition || prefix.length > MAX_SCHEMA_DEPTH) return [prefix];
  return (definition.getField("body")?.children ?? []).flatMap(({ children: [field] }) => {
    const name = field?.getField("left")?.text;
    return name ? listSchemaPaths(field?.getField("type")?.children[0], [...prefix, name], program) : [];
  });
}
