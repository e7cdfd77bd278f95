import { parsePython } from "../../syntax/parse.ts";
import { getCalleeLastName, getPositionalArguments } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { isCell } from "../../workspace/paths.ts";
import { findConfiguredValue, findValueInFile } from "../config/lookup.ts";
import type { ValueDefinition } from "../model/definition.ts";
import { listExecutedCells } from "../model/source-files.ts";
import {
  findFirstNonEmpty,
  markUncertain,
  getAccessKeys,
  markIncomplete,
  type TraceContext,
  type AccessPath,
  type TraceResult,
} from "../model/trace-context.ts";
import { isReachable } from "../python/conditions.ts";
import { traceKeywordArgument } from "../python/options.ts";
import { resolveFilePath } from "../python/paths.ts";
import { findGlobalWrites, findWrites, affectsPath, listScopes, type Write } from "../python/writes.ts";
import { traceLoopVariable, traceCopiedKey } from "./loops.ts";

/** The access that requests a function's writes to its first argument, instead of its return value. */
export const MUTATES = "<argument>";

export type Search = () => TraceResult;

/** Traces the name `use` through each enclosing scope. `parameter` traces a function's parameter of that name. */
export async function traceName(
  use: SyntaxNode,
  steps: AccessPath,
  context: TraceContext,
  parameter: (owner: SyntaxNode) => TraceResult | undefined,
  unbound: Search,
): TraceResult {
  const scopes = listScopes(use);
  const traceInScope = async (index: number): TraceResult => {
    const scope = scopes[index];
    if (!scope) return unbound();
    const own = findWrites(use.text, scope).filter(({ node }) => index > 0 || node.end <= use.start);
    const fromFunctions =
      index > 0 && scope.type === "module"
        ? findGlobalWrites(use.text, scope).filter(({ node }) => !node.contains(use))
        : [];
    const writes =
      scope.type === "module" ? [...(await collectCellWrites(own, use, index > 0, context)), ...fromFunctions] : own;
    return traceWrites(writes, [use.text, ...steps], use, context, () => parameter(scope) ?? traceInScope(index + 1));
  };
  return traceInScope(0);
}

/**
 * Notebook cells share one scope. A function sees the writes of every cell, and other code those of preceding cells.
 */
async function collectCellWrites(
  own: Write[],
  use: SyntaxNode,
  isDeferred: boolean,
  { run }: TraceContext,
): Promise<Write[]> {
  const { path } = use.source;
  const cells = isCell(path) ? listExecutedCells(run) : [];
  if (!cells.includes(path)) return own;
  const getCellIndex = (cell: string): number => run.project.workspace.cells.findIndex((other) => other.path === cell);
  const before = cells.filter(
    (cell, index) => cell !== path && (index < cells.indexOf(path) || getCellIndex(cell) < getCellIndex(path)),
  );
  const writes = (isDeferred ? cells : [...before, path]).map(async (cell) => {
    if (cell === path) return own;
    const text = (await run.project.read(cell))?.text ?? "";
    const tree =
      text.includes(use.text) || text.includes("import *") ? await parsePython(cell, run.project) : undefined;
    return tree ? findWrites(use.text, tree) : [];
  });
  return (await Promise.all(writes)).flat();
}

/**
 * Traces the value after the last of `writes`. `steps` start with the name. `traceEarlier` gives the value before them.
 */
export async function traceWrites(
  writes: Write[],
  steps: AccessPath,
  use: SyntaxNode | undefined,
  context: TraceContext,
  traceEarlier: Search = () => Promise.resolve([]),
): TraceResult {
  const applicable = writes.filter((write) => affectsPath(write, steps));
  const possible: ValueDefinition[] = [];
  let isTotal = false;
  const finish = (found: ValueDefinition[]): ValueDefinition[] => {
    const all = possible.length > 0 ? markUncertain([...found, ...possible]) : found;
    return isTotal ? all.map((definition) => ({ ...definition, isTotal, isDerived: true })) : all;
  };
  for (const write of applicable.toReversed()) {
    if ((context.budget.visits -= 1) < 0) return markIncomplete(context, "limit-reached");
    isTotal ||= write.kind === "divide";
    const isExecuted = write.kind === "divide" ? false : await isReachable(write.node, use, context);
    if (isExecuted === false) continue;
    const isDefault = write.kind === "assign" && isDefaultsTree(write, writes);
    const overridden = isDefault ? await findConfiguredValue(getAccessKeys(steps.slice(1)), context) : [];
    const found = overridden.length > 0 ? overridden : await traceWrite(write, steps, context);
    const replaces = write.target[0] !== "*" && /^(?:assign|import|each)$/.test(write.kind);
    // A branch that copies a flag or a configured value is an override, whatever its condition.
    const isOverride = found.some(({ syntax, insertion }) => syntax !== "python" && !insertion);
    if (isOverride || (isExecuted && (replaces || found.length > 0))) return finish(found);
    possible.push(...found.filter(({ value }) => value !== null));
  }
  return finish(await traceEarlier());
}

/** True for a tree of defaults, such as yacs's, that files and the command are merged into later and elsewhere. */
function isDefaultsTree(write: Write, writes: Write[]): boolean {
  const start = writes.findLast(
    (other) => other.target.length === 1 && other.kind === "assign" && other.node.end <= write.node.end,
  );
  const isMerged = writes.some(
    ({ kind, node }) => /merge|pass/.test(kind) && node.end < write.node.end && node.end > (start?.node.end ?? 0),
  );
  if (!start?.value || isMerged) return false;
  if (start.value.type === "dictionary" || getCalleeLastName(start.value) === "dict")
    return /default|config|cfg/i.test(start.target[0] ?? "");
  return (
    /^(?:CN|CfgNode|e?dict|EasyDict|AttrDict|ConfigDict|Dict|get_cfg)$/.test(getCalleeLastName(start.value)) &&
    getPositionalArguments(start.value).length === 0
  );
}

async function traceWrite(
  { kind, target, node, value, item, nestedItems = [] }: Write,
  steps: AccessPath,
  context: TraceContext,
): TraceResult {
  const rest = [...nestedItems, ...(target[0] === "*" ? steps : steps.slice(target.length))];
  const [key, ...deeper] = rest;
  if (kind === "import") return context.trace(value, rest, context);
  if (kind === "assign") return context.trace(value, item === undefined ? rest : [String(item), ...rest], context);
  if (kind === "each") return value ? traceLoopVariable(value, item, rest, context) : [];
  if (typeof key !== "string") return [];
  if (kind === "load") {
    const file = await resolveFilePath(value, context);
    return file === undefined ? [] : findValueInFile(file, getAccessKeys(rest), context);
  }
  if (target[0] === "*") return findConfiguredValue(getAccessKeys(rest), context);
  if (kind === "pass") {
    const isArgument = getPositionalArguments(node)[0]?.text === target.join(".");
    const traceMutation: Search = async () =>
      isArgument ? context.trace(node.getField("function"), [node, MUTATES, ...rest], context) : [];
    return findFirstNonEmpty(traceMutation, () => findConfiguredValue(getAccessKeys(rest), context));
  }
  if (value?.type === "tuple" || value?.type === "list") return traceCopiedKey(value, rest, context);
  if (value !== node) return context.trace(value, rest, context);
  return findFirstNonEmpty(
    () => traceKeywordArgument(node, key, deeper, context),
    () => context.trace(getPositionalArguments(node)[0], rest, context),
  );
}
