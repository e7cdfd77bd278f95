import { findFile } from "../../invocation/find-path.ts";
import { findArgument, getCalleeLastName, getLastName, getStringValue } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { getAccessPath } from "../python/literals.ts";
import { isNamedConfig, findSacredDecorator } from "../python/sacred-scope.ts";
import { findWrites } from "../python/writes.ts";
import { parseFilesContaining } from "../model/source-files.ts";
import type { InvocationContext } from "../model/invocation-context.ts";
import { flatMapAsync, markUncertain, type ConfigEntry } from "../model/trace-context.ts";
import { getLayeredEntries } from "./layers.ts";
import { getExpressionEntries } from "./python-layer.ts";

/** A function whose variables are Sacred's configuration. */
interface Scope {
  /** The name that selects it on the command line. Undefined for a scope that always applies. */
  name?: string;
  entries: ConfigEntry[];
}

const MAX_SCOPES = 100;

/** Returns the entries selected after `with`, and the defaults. In each, the first entry of a key takes precedence. */
export async function getSacredEntries(
  run: InvocationContext,
): Promise<{ chosen: ConfigEntry[]; defaults: ConfigEntry[] }> {
  const trees = await parseFilesContaining(/^@\w+\.(?:named_)?config\b/m, run);
  const scopes = trees
    .flatMap((tree) => tree.findDescendants("function_definition").flatMap(parseScope))
    .slice(0, MAX_SCOPES);
  const defaults = scopes.toReversed().flatMap(({ name, entries }) => (name === undefined ? entries : []));
  const named = scopes.filter(({ name }) => name !== undefined);
  const { args, cwd } = run.invocation;
  if (run.isInferred && args.length === 0) return { chosen: [], defaults: addNamedAlternatives(defaults, named) };
  const chosen = await flatMapAsync(scopes.length > 0 ? args.toReversed() : [], async ({ text }) => {
    const file = /\.(?:ya?ml|json)$/.test(text) ? await findFile(text, [cwd], run.project) : undefined;
    return file ? getLayeredEntries(file, run) : (named.find(({ name }) => name === text)?.entries ?? []);
  });
  return { chosen, defaults };
}

function parseScope(definition: SyntaxNode): Scope[] {
  const owner = findSacredDecorator(definition)?.getField("object");
  if (!owner) return [];
  const constructorCall = findWrites(owner.text, definition.root).at(-1)?.value;
  const path =
    constructorCall && getCalleeLastName(constructorCall) === "Ingredient"
      ? getStringValue(findArgument(constructorCall, "path", 0))
      : undefined;
  const prefix = path?.split(".") ?? [];
  const assignments = definition.findDescendants("assignment").toReversed();
  const entries = assignments.flatMap((assignment) => getAssignmentEntries(assignment, prefix, definition));
  const name = [...prefix, getLastName(definition.getField("name"))].join(".");
  return [{ name: isNamedConfig(definition) ? name : undefined, entries }];
}

function getAssignmentEntries(assignment: SyntaxNode, prefix: string[], definition: SyntaxNode): ConfigEntry[] {
  const [keys, value] = [getAccessPath(assignment.getField("left")), assignment.getField("right")];
  if (!keys || !value) return [];
  const entries = getExpressionEntries(value, [...prefix, ...keys]);
  if (assignment.findAncestor("block") === definition.getField("body")) return entries;
  // In a branch, the value is whichever of the function's assignments runs last.
  return entries.map((entry) => ({
    ...entry,
    resolve: (context) => context.trace(definition.getField("body"), entry.keys.slice(prefix.length), context),
  }));
}

/** With no command, any named configuration may have replaced a default. */
function addNamedAlternatives(defaults: ConfigEntry[], named: Scope[]): ConfigEntry[] {
  const others = named.flatMap(({ entries }) => entries);
  return defaults.map((entry) => ({
    ...entry,
    async resolve(context) {
      const alternatives = others.filter(({ keys }) => keys.join() === entry.keys.join());
      const found = await flatMapAsync([entry, ...alternatives], (one) => one.resolve(context));
      return alternatives.length > 0 ? markUncertain(found) : found;
    },
  }));
}
