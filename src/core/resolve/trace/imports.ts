import { parsePython } from "../../syntax/parse.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { getBaseName } from "../../workspace/paths.ts";
import { findModuleFile, joinName } from "../model/modules.ts";
import { parseFilesContaining } from "../model/source-files.ts";
import {
  flatMapAsync,
  markUncertain,
  markIncomplete,
  type TraceContext,
  type AccessPath,
  type TraceResult,
} from "../model/trace-context.ts";
import { isReferenced } from "../python/call-index.ts";
import { getBoundName } from "../python/imports.ts";
import { findWrites, type Write } from "../python/writes.ts";
import { traceWrites, type Search } from "./names.ts";

/** Limits for one search, since a package may star-import a whole framework. */
const MAX_READ_MODULES = 60;
const MAX_PARSED_MODULES = 20;

/** Traces a name of a file's top level, as it is once the file has run. */
export async function traceGlobal(file: string, steps: AccessPath, context: TraceContext): TraceResult {
  const [name] = steps;
  const { run, budget } = context;
  const addWithinLimit = (files: Set<string>, limit: number): boolean =>
    files.has(file) || (files.size < limit && files.add(file).has(file));
  if (typeof name !== "string") return [];
  if (!addWithinLimit(budget.read, MAX_READ_MODULES)) return markIncomplete(context, "limit-reached");
  const text = (await run.project.read(file))?.text ?? "";
  if (!text.includes(name) && !text.includes("import *")) return traceSubmodule(file, steps, context);
  if (!addWithinLimit(budget.parsed, MAX_PARSED_MODULES)) return markIncomplete(context, "limit-reached");
  return context.trace(await parsePython(file, run.project), steps, context);
}

export function traceModule(tree: SyntaxNode, steps: AccessPath, context: TraceContext): TraceResult {
  const writes = typeof steps[0] === "string" ? findWrites(steps[0], tree) : [];
  return traceWrites(writes, steps, undefined, { ...context, callStack: [] }, () =>
    traceSubmodule(tree.source.path, steps, context),
  );
}

async function traceSubmodule(file: string, [name, ...rest]: AccessPath, context: TraceContext): TraceResult {
  const isPackage = file.endsWith("/__init__.py") && typeof name === "string";
  const inner = isPackage ? await findModuleFile(`.${name}`, file, context.run) : undefined;
  return inner ? traceGlobal(inner, rest, context) : [];
}

/** Traces one of the names of an import statement. */
export async function traceImport(name: SyntaxNode, steps: AccessPath, context: TraceContext): TraceResult {
  const statement = name.parent ?? name;
  if (name.type === "wildcard_import" && context.budget.read.size >= MAX_READ_MODULES)
    return markIncomplete(context, "limit-reached");
  const from = statement.getField("module_name")?.text;
  const boundName = from === undefined ? getBoundName(name) : (name.getField("name") ?? name).text;
  const members = name.type === "wildcard_import" ? [] : boundName.split(".");
  const all = [...members, ...steps];
  // The longest prefix that is a file wins, since a package without `__init__.py` is no file.
  const nameCount = Math.min(4, all.findIndex((step) => typeof step !== "string") >>> 0, all.length - 1);
  for (let length = from === undefined ? 1 : 0; length <= nameCount; length += 1) {
    const moduleName = [...(from === undefined ? [] : [from]), ...(all.slice(0, length) as string[])].reduce(joinName);
    const file = await findModuleFile(moduleName, statement.source.path, context.run);
    if (!file || file === statement.source.path) continue;
    const traceOriginal = (): TraceResult => traceGlobal(file, all.slice(length), context);
    const isModule = members.length === length && name.type !== "wildcard_import";
    return traceModuleAttribute(file, all.slice(length), statement, isModule, context, traceOriginal);
  }
  return name.type === "wildcard_import" ? [] : context.trace(statement, steps, context);
}

/**
 * Follows assignments such as `config.SIZE = 8` in the run's other files. `from config import SIZE` copies the value,
 * so without `isModule` only the modules that are imported before `statement` count.
 */
async function traceModuleAttribute(
  file: string,
  steps: AccessPath,
  statement: SyntaxNode,
  isModule: boolean,
  context: TraceContext,
  traceOriginal: Search,
): TraceResult {
  const [name] = steps;
  if (typeof name !== "string" || !/^\w+$/.test(name)) return traceOriginal();
  const getModuleName = (path: string): string => getBaseName(path.replace(/(?:\/__init__)?\.py$/, ""));
  const module = getModuleName(file);
  const earlierNames = statement.root
    .findDescendants("dotted_name")
    .flatMap((node) => (node.end <= statement.start ? node.text.split(".") : []));
  const patches: Write[][] = [];
  // The entry script is listed first, and runs after the modules that it imports.
  for (const tree of (await parseFilesContaining(`.${name} =`, context.run)).toReversed()) {
    const { path } = tree.source;
    if (path === statement.source.path || !(isModule || earlierNames.includes(getModuleName(path)))) continue;
    const imported = tree
      .findDescendants("aliased_import", "dotted_name")
      .find((node) => node.fieldName === "name" && (node.getField("name") ?? node).children.at(-1)?.text === module);
    const localName = imported?.getField("alias")?.text ?? module;
    const scopes = imported ? [tree, ...tree.findDescendants("function_definition")] : [];
    const writes = await flatMapAsync(
      scopes.flatMap((scope) => findWrites(localName, scope)).filter(({ target }) => target[1] === name),
      async (write) =>
        (await isReferenced(write.node, context.run)) ? [{ ...write, target: [module, ...write.target.slice(1)] }] : [],
    );
    if (writes.length > 0) patches.push(writes);
  }
  const found = await traceWrites(patches.flat(), [module, ...steps], undefined, context, traceOriginal);
  // The order in which several modules assign is not modelled.
  return patches.length > 1 ? markUncertain(found) : found;
}
