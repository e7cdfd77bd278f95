import { getCalleeLastName, getPositionalArguments, getStringValue } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { inferSplit } from "../model/parameters.ts";
import {
  flatMapAsync,
  findFirstNonEmpty,
  markUncertain,
  takeWithinLimit,
  type TraceContext,
  type AccessPath,
  type TraceResult,
} from "../model/trace-context.ts";

const MAX_MEMBERS = 4;

/** Traces a loop variable. In a loop over the splits, only the iteration for `context.split` counts. */
export async function traceLoopVariable(
  iterated: SyntaxNode,
  item: number | undefined,
  steps: AccessPath,
  context: TraceContext,
): TraceResult {
  const isExpectedSplit = (node: SyntaxNode): boolean =>
    inferSplit(getStringValue(node) ?? "") === (context.split ?? "train");
  if (iterated.type === "call" && getCalleeLastName(iterated) === "items") {
    if (item === 1) return traceSplitKey(iterated.getField("function")?.getField("object"), steps, context);
    const compared = iterated.parent
      ?.findDescendants("comparison_operator")
      .flatMap((test) => test.findDescendants("string"));
    return context.trace(compared?.find(isExpectedSplit), steps, context);
  }
  const members = iterated.type === "list" || iterated.type === "tuple" ? iterated.children : [];
  const split = members.find(isExpectedSplit);
  const inner = item === undefined ? steps : [String(item), ...steps];
  if (split) return context.trace(split, inner, context);

  return markUncertain(
    await flatMapAsync(takeWithinLimit(members, MAX_MEMBERS, context), (member) =>
      context.trace(member, inner, context),
    ),
  );
}

/** A key that is not known is often the split, as in `sizes[split]`. */
export function traceSplitKey(owner: SyntaxNode | undefined, steps: AccessPath, context: TraceContext): TraceResult {
  const splits = context.split === "eval" ? ["val", "valid", "eval", "test"] : ["train"];
  return findFirstNonEmpty(...splits.map((split) => () => context.trace(owner, [split, ...steps], context)));
}

/**
 * Traces the value that a loop over literal `keys` copies: from `(("lr", args.lr), …)`, or with `getattr(args, key)`.
 */
export function traceCopiedKey(keys: SyntaxNode, [key, ...rest]: AccessPath, context: TraceContext): TraceResult {
  const pair = keys.children.find(
    ({ type, children }) => /^(?:tuple|list)$/.test(type) && getStringValue(children[0]) === key,
  );
  if (pair) return context.trace(pair.children[1], rest, context);
  if (typeof key !== "string" || !keys.children.some((member) => getStringValue(member) === key))
    return Promise.resolve([]);
  const loop = keys.findAncestor("for_statement");
  const [owner] =
    loop
      ?.findDescendants("call")
      .filter((call) => getCalleeLastName(call) === "getattr")
      .map(getPositionalArguments)
      .find(([, name]) => name?.text === loop.getField("left")?.text) ?? [];
  return context.trace(owner, [key, ...rest], context);
}
