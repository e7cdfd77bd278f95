import type { Node, ParseError } from "jsonc-parser";
import type { DataNode } from "./data-node.ts";
import type { Scalar } from "./offset-range.ts";

const STRING_OR_CONSTANT = /"(?:[^"\\\n]|\\.)*"?|(NaN|-?Infinity)/g;

export async function readJson(text: string): Promise<DataNode | undefined> {
  const { parseTree } = await import("jsonc-parser");
  const errors: ParseError[] = [];
  const nonFiniteValues = new Map<number, number>();
  // Python's JSON accepts these constants. Each is replaced by a number of the same length, which keeps the offsets.
  const standardText = text.replace(STRING_OR_CONSTANT, (token, constant: string | undefined, offset: number) => {
    if (constant === undefined) return token;
    nonFiniteValues.set(offset, Number(constant));
    return "1".repeat(constant.length);
  });
  const tree = parseTree(standardText, errors, { allowTrailingComma: true });
  return tree && errors.length === 0 ? convertNode(tree, nonFiniteValues) : undefined;
}

function convertNode(node: Node, nonFiniteValues: ReadonlyMap<number, number>): DataNode {
  const offsets = { start: node.offset, end: node.offset + node.length };
  const children = node.children ?? [];
  if (node.type === "array")
    return { type: "list", ...offsets, items: children.map((child) => convertNode(child, nonFiniteValues)) };
  if (node.type !== "object")
    return { type: "scalar", ...offsets, value: nonFiniteValues.get(node.offset) ?? (node.value as Scalar) };
  const entries = new Map<string, DataNode>();
  for (const { children: [key, value] = [] } of children) {
    if (key && value) entries.set(String(key.value), convertNode(value, nonFiniteValues));
  }
  return { type: "map", ...offsets, entries };
}
