import type * as Yaml from "yaml";
import type { DataNode } from "./data-node.ts";
import type { Scalar } from "./offset-range.ts";

/** Merge keys copy entries, so a chain of them could grow with the square of the file. */
const MAX_MERGED_ENTRIES = 100_000;

interface Reader {
  yaml: typeof Yaml;
  anchors: Map<string, DataNode>;
  merged: number;
}

/** Reads the first document as PyYAML does: version 1.1, where `yes` is true and a repeated key wins. */
export async function readYaml(text: string): Promise<DataNode | undefined> {
  const yaml = await import("yaml");
  const [document] = yaml.parseAllDocuments(text, { version: "1.1", uniqueKeys: false, prettyErrors: false });
  if (!document || document.errors.length > 0) return undefined;
  return convertNode(document.contents, { yaml, anchors: new Map(), merged: 0 });
}

/** An anchor is known only once its value is complete, so an alias is never expanded and never forms a cycle. */
function convertNode(node: unknown, reader: Reader): DataNode | undefined {
  const { isAlias, isMap, isNode, isScalar, isSeq } = reader.yaml;
  if (isAlias(node)) {
    const target = reader.anchors.get(node.source);
    const [start = 0, end = 0] = node.range ?? [];
    return target?.type === "scalar" ? { ...target, alias: { start, end } } : target;
  }
  if (!isNode(node) || !node.range) return undefined;
  const [start, end] = node.range;
  let converted: DataNode;
  if (isMap(node)) converted = { type: "map", start, end, entries: convertEntries(node, reader) };
  else if (isSeq(node))
    converted = { type: "list", start, end, items: node.items.flatMap((item) => convertNode(item, reader) ?? []) };
  else
    converted = { type: "scalar", start, end, value: isScalar(node) ? convertScalar(node.value, node.source) : null };
  if (node.anchor) reader.anchors.set(node.anchor, converted);
  return converted;
}

function convertEntries(map: Yaml.YAMLMap, reader: Reader): Map<string, DataNode> {
  const entries = new Map<string, DataNode>();
  for (const pair of map.items) {
    const key = reader.yaml.isScalar(pair.key) ? pair.key.source : undefined;
    const value = convertNode(pair.value, reader);
    if (key === undefined || !value) continue;
    if (key !== "<<") entries.set(key, value);
    else for (const base of value.type === "list" ? value.items : [value]) mergeEntries(base, entries, reader);
  }
  return entries;
}

function mergeEntries(base: DataNode, entries: Map<string, DataNode>, reader: Reader): void {
  if (base.type !== "map" || (reader.merged += base.entries.size) > MAX_MERGED_ENTRIES) return;
  for (const [key, value] of base.entries) if (!entries.has(key)) entries.set(key, value);
}

function convertScalar(value: unknown, source = ""): Scalar {
  return value === null || typeof value === "number" || typeof value === "boolean" ? value : source;
}
