import type { AST } from "toml-eslint-parser";
import type { DataMap, DataNode } from "./data-node.ts";

export async function readToml(text: string): Promise<DataNode> {
  const { parseTOML } = await import("toml-eslint-parser");
  const root = createEmptyMap([0, text.length]);
  for (const item of parseTOML(text).body[0].body) {
    if (item.type === "TOMLKeyValue") addPairs(root, [item]);
    else addPairs(getOrCreateMap(root, item.resolvedKey.map(String), item.range), item.body);
  }
  return root;
}

function addPairs(table: DataMap, pairs: AST.TOMLKeyValue[]): DataMap {
  for (const { key, value, range } of pairs) {
    const keys = key.keys.map((part) => (part.type === "TOMLBare" ? part.name : part.value));
    getOrCreateMap(table, keys.slice(0, -1), range).entries.set(keys.at(-1) ?? "", convertNode(value));
  }
  return table;
}

function convertNode(node: AST.TOMLContentNode): DataNode {
  const [start, end] = node.range;
  if (node.type === "TOMLInlineTable") return addPairs(createEmptyMap(node.range), node.body);
  if (node.type === "TOMLArray") return { type: "list", start, end, items: node.elements.map(convertNode) };
  return { type: "scalar", start, end, value: node.value instanceof Date ? String(node.value) : node.value };
}

function getOrCreateMap(table: DataMap, keys: string[], range: AST.Range): DataMap {
  return keys.reduce((parent, key) => {
    const existing = parent.entries.get(key);
    const map = existing?.type === "map" ? existing : createEmptyMap(range);
    parent.entries.set(key, map);
    return map;
  }, table);
}

function createEmptyMap([start, end]: AST.Range): DataMap {
  return { type: "map", start, end, entries: new Map() };
}
