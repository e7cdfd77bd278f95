import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { deduplicateDefinitions, type ValueDefinition } from "./definition.ts";
import type { InvocationContext } from "./invocation-context.ts";
import type { DataSplit } from "./parameters.ts";

/** The access that requests an expression's string value, even if it is computed, as a path is. */
export const TEXT = Symbol("text");

/**
 * An access that remains to be applied to an expression: an attribute or item by name, or a call. For
 * `cfg.train["batch"]`, `cfg` is traced with the steps `train` and `batch`.
 */
export type AccessPathStep = string | SyntaxNode | typeof TEXT;

export type AccessPath = readonly AccessPathStep[];

export type TraceResult = Promise<ValueDefinition[]>;

export type IncompleteReason = "limit-reached" | "unsupported-syntax";

/** The state of one backward trace from a consumer. */
export interface TraceContext {
  /** A later configuration is merged over this one, and may define what its references point to. */
  isMergedUnder?: boolean;
  run: InvocationContext;
  /** Selects between callers and sections that are otherwise equal. */
  split?: DataSplit;
  /** The calls through which the search entered functions, innermost last. */
  callStack: readonly { call: SyntaxNode; definition: SyntaxNode }[];
  /** The search is for the run's configuration files, so it must not wait for them. */
  isFindingConfigs?: boolean;
  /** The nodes on the current path, for cycle detection. */
  visits: readonly { node: SyntaxNode; steps: AccessPath }[];
  budget: { visits: number; read: Set<string>; parsed: Set<string> };
  /** Why the trace skipped something that may define the value. While it is empty, no result means no definition. */
  incompleteReasons: Set<IncompleteReason>;
  trace: (node: SyntaxNode | undefined, steps: AccessPath, context: TraceContext) => TraceResult;
}

const MAX_VISITS = 3000;

/** Returns a new context with its own budget. */
export function restartTrace({ run, trace }: Pick<TraceContext, "run" | "trace">): TraceContext {
  const budget = { visits: MAX_VISITS, read: new Set<string>(), parsed: new Set<string>() };
  return { run, trace, callStack: [], visits: [], budget, incompleteReasons: new Set() };
}

/** A named value in a command or configuration. */
export interface ConfigEntry {
  keys: string[];
  /** Undefined for the command. */
  file?: string;
  isFlag?: boolean;
  resolve(context: TraceContext): TraceResult;
}

export function createEntry(keys: string[], definition: ValueDefinition | undefined): ConfigEntry {
  return { keys, resolve: () => Promise.resolve(definition ? [definition] : []) };
}

/** Returns the keys after the last call in `steps`. */
export function getAccessKeys(steps: AccessPath): string[] {
  const afterCall = steps.slice(steps.findLastIndex((step) => typeof step === "object") + 1);
  return afterCall.filter((step) => typeof step === "string");
}

/** Runs `searches` in order, and returns the first non-empty result. */
export async function findFirstNonEmpty<T>(...searches: (() => Promise<T[]> | T[])[]): Promise<T[]> {
  for (const search of searches) {
    const found = await search();
    if (found.length > 0) return found;
  }
  return [];
}

/** Maps `items` sequentially, so that the shared budget is spent in a fixed order. */
export async function flatMapAsync<T, R>(items: readonly T[], search: (item: T) => Promise<R[]>): Promise<R[]> {
  const found: R[] = [];
  for (const item of items) found.push(...(await search(item)));
  return found;
}

export function filterAsync<T>(items: readonly T[], predicate: (item: T) => Promise<boolean>): Promise<T[]> {
  return flatMapAsync(items, async (item) => ((await predicate(item)) ? [item] : []));
}

/** Returns the first `maximum` of `items`, and marks `context` as incomplete if there are more. */
export function takeWithinLimit<T>(items: T[], maximum: number, context: TraceContext): T[] {
  if (items.length > maximum) markIncomplete(context, "limit-reached");
  return items.slice(0, maximum);
}

export function markUncertain(definitions: ValueDefinition[]): ValueDefinition[] {
  return definitions.map((definition) => ({ ...definition, isCertain: false }));
}

export function markUncertainIfSeveral(definitions: ValueDefinition[]): ValueDefinition[] {
  return deduplicateDefinitions(definitions).length > 1 ? markUncertain(definitions) : definitions;
}

/** Records that the trace skipped a possible definition for `reason`, and returns an empty result. */
export function markIncomplete(context: TraceContext, reason: IncompleteReason): never[] {
  context.incompleteReasons.add(reason);
  return [];
}

/** Traces a condition or a path. Its caller handles an unknown value, so it does not make `context` incomplete. */
export function traceAuxiliary(node: SyntaxNode | undefined, steps: AccessPath, context: TraceContext): TraceResult {
  return context.trace(node, steps, { ...context, incompleteReasons: new Set() });
}
