import { getDataFormat } from "../../syntax/data.ts";
import type { DataNode } from "../../syntax/data-node.ts";
import { parseScalar } from "../../syntax/offset-range.ts";
import type { Source } from "../../syntax/syntax-node.ts";
import { splitKeyPath, createListDefinition } from "../model/command-entries.ts";
import { createReference, type ValueDefinition } from "../model/definition.ts";
import type { ConfigEntry } from "../model/trace-context.ts";

/** Aliases can expand a small file exponentially. */
const MAX_VISITS = 16;
const MAX_ENTRIES = 20_000;
const MAX_DEPTH = 12;

/** Returns an entry for every value of a YAML, JSON or TOML file, under `prefix`. */
export function getDataEntries(root: DataNode, source: Source, prefix: string[] = []): ConfigEntry[] {
  const entries: ConfigEntry[] = [];
  const visits = new Map<DataNode, number>();
  const visit = (node: DataNode, keys: string[]): void => {
    visits.set(node, (visits.get(node) ?? 0) + 1);
    if ((visits.get(node) ?? 0) > MAX_VISITS || keys.length > MAX_DEPTH || entries.length >= MAX_ENTRIES) return;
    if (node.type === "map") for (const [key, child] of node.entries) visit(child, [...keys, ...splitKeyPath(key)]);
    else if (node.type === "list" && node.items.some(({ type }) => type === "map"))
      node.items.forEach((item, index) => visit(item, [...keys, String(index)]));
    else entries.push({ keys, file: source.path, resolve: () => Promise.resolve(getDefinitions(node, keys, source)) });
  };
  visit(root, prefix);
  return entries;
}

function getDefinitions(node: DataNode, keys: string[], source: Source): ValueDefinition[] {
  const createDefinition = (start: number, end: number, value: ValueDefinition["value"]): ValueDefinition => ({
    name: keys.slice(/^enabled?$/i.test(keys.at(-1) ?? "") ? -2 : -1).join("."),
    keys,
    value,
    range: { file: source.path, start, end },
    syntax: getDataFormat(source.path) ?? "yaml",
    sourceText: source.text.slice(start, end),
    isCertain: true,
  });
  if (node.type !== "scalar") {
    const scalars = node.type === "list" ? node.items.filter((item) => item.type === "scalar") : [];
    const items = scalars.map(({ start, end, value }) => createDefinition(start, end, value));
    return [createListDefinition(items) ?? []].flat();
  }
  const written = source.text.slice(node.start, node.end);
  // yacs reads a tuple from text such as `(640, 800)`, and OmegaConf a default from `${oc.env:NAME,32}`.
  if (/^["']?(?:\([\d, ]+\)|\$\{oc\.(?:decode:\$\{oc\.)?env:[a-z_]+, ?\d+\}+)["']?$/i.test(written)) {
    const items = [...written.matchAll(/\d+/g)].map(({ 0: digits, index }) =>
      createDefinition(node.start + index, node.start + index + digits.length, Number(digits)),
    );
    return [(items.length === 1 ? items[0] : createListDefinition(items)) ?? []].flat();
  }
  const value = /^["']\d+["']$/.test(written) ? parseScalar(written.slice(1, -1)) : node.value;
  const reference = node.alias && createDefinition(node.alias.start, node.alias.end, value);
  return [{ ...createDefinition(node.start, node.end, value), reference: reference && createReference(reference) }];
}
