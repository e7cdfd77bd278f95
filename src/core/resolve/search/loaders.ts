import { findArgument, getArguments, getLastName } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { getIndentation, splitLines } from "../../text/text.ts";
import { parseTargetFiles } from "../config/targets.ts";
import type { DataSplit } from "../model/parameters.ts";
import type { InvocationContext } from "../model/invocation-context.ts";
import { flatMapAsync, findFirstNonEmpty } from "../model/trace-context.ts";
import { createTraceContext } from "../trace/expressions.ts";
import { findReferencedCalls, filterReferencedCalls, inferCallSplit } from "../python/call-index.ts";
import { isReachable } from "../python/conditions.ts";
import { findWrites } from "../python/writes.ts";

export interface Loader {
  call: SyntaxNode;
  /** `both` when no enclosing name indicates a split, as in a helper that builds every loader. */
  split: DataSplit | "both";
  /** The failing code names it. */
  isOnStack: boolean;
}

const MAX_FRAMES = 8;

/** Returns the run's data loaders: training loaders first, then those of unknown split. */
export function listLoaders(run: InvocationContext): Promise<Loader[]> {
  return run.memoize("loaders", async () => {
    const context = createTraceContext(run);
    const calls = await findFirstNonEmpty(
      () => findReferencedCalls(/DataLoader\w{0,3}(?:\(| as | if )|= \w*DataLoader\b|[a-z]Loader\(/, isLoader, run),
      async () => filterReferencedCalls(await parseTargetFiles(context), isLoader, run),
    );
    const failing = await collectFrameNames(run);
    const loaders = await flatMapAsync(calls, async (call): Promise<Loader[]> => {
      if ((await isReachable(call, undefined, context)) === false) return [];
      const name = getLastName(call.findAncestor("assignment", "block")?.getField("left"));
      return [{ call, split: inferCallSplit(call) ?? "both", isOnStack: failing.has(name) }];
    });
    const order = ["train", "both", "eval"];
    return loaders.sort(
      (a, b) => order.indexOf(a.split) - order.indexOf(b.split) || Number(b.isOnStack) - Number(a.isOnStack),
    );
  });
}

/** Returns the names on the frames' lines and in the headers of the enclosing loops. */
async function collectFrameNames({ query, project }: InvocationContext): Promise<Set<string>> {
  const names = await flatMapAsync(query.frames?.slice(0, MAX_FRAMES) ?? [], async ({ file, line }) => {
    const lines = splitLines((await project.read(file))?.text ?? "").slice(0, line);
    const own = lines.at(-1) ?? "";
    const loop = lines.findLast(
      (text) => /^\s*(?:for|def) /.test(text) && getIndentation(text).length < getIndentation(own).length,
    );
    return `${own} ${loop?.includes("def ") ? "" : (loop ?? "")}`.match(/\w+/g) ?? [];
  });
  return new Set(names);
}

function isLoader(name: string, call: SyntaxNode): boolean {
  const isOwnClass =
    name.includes("Loader") &&
    call.root
      .findDescendants("class_definition")
      .some(
        (node) => node.getField("name")?.text === name && !node.getField("superclasses")?.text.includes("DataLoader"),
      );
  if (name === "DataLoader") return !isOwnClass;
  const takesOptions =
    findArgument(call, "num_workers") !== undefined ||
    getArguments(call).some(({ type }) => type === "dictionary_splat");
  if (/^[A-Z]/.test(name))
    return (
      /Loader\w{0,3}$/.test(name) && !isOwnClass && (takesOptions || findArgument(call, "batch_size") !== undefined)
    );
  // The class may be chosen first, as in `loader = DataLoader if … else InfiniteDataLoader`.
  const scope = takesOptions ? (call.findAncestor("function_definition") ?? call.root) : undefined;
  return (
    scope !== undefined &&
    findWrites(name, scope).some(
      ({ value }) => value?.type !== "function_definition" && value?.text.includes("DataLoader"),
    )
  );
}
