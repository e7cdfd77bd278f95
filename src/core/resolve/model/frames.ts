import type { Source, SyntaxNode } from "../../syntax/syntax-node.ts";
import type { RunQuery } from "./definition.ts";

const lineStartCache = new WeakMap<Source, number[]>();

/** Returns whether one of the user's frames is on a line of `node`. */
export function containsFrame(
  node: SyntaxNode | undefined,
  { query }: { query: { frames?: Readonly<RunQuery["frames"]> } },
): boolean {
  if (!node) return false;
  return !!query.frames?.some(({ file, line }) => {
    if (file !== node.source.path) return false;
    const starts = getLineStarts(node.source);
    return node.start < (starts[line] ?? Infinity) && node.end >= (starts[line - 1] ?? Infinity);
  });
}

function getLineStarts(source: Source): number[] {
  const starts = lineStartCache.get(source) ?? [
    0,
    ...Array.from(source.text.matchAll(/\n/g), ({ index }) => index + 1),
  ];
  lineStartCache.set(source, starts);
  return starts;
}
