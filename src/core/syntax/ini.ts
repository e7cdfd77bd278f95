import type { DataMap, DataNode } from "./data-node.ts";
import { parseScalar } from "./offset-range.ts";

/** Reads `name = value` lines under optional `[section]` headers, as configparser, ConfigArgParse and gin do. */
export function readIni(text: string): DataNode {
  const createEmptyMap = (start: number): DataMap => ({ type: "map", start, end: text.length, entries: new Map() });
  const root = createEmptyMap(0);
  let section = root;
  for (const match of text.matchAll(/^(?:\[([^\]\n]+)\]|([\w.-]+)[ \t]*[=:][ \t]*([^\s#;]+))/gm)) {
    const [whole, header, key, value] = match;
    const end = match.index + whole.length;
    if (header) root.entries.set(header, (section = createEmptyMap(end)));
    if (key && value)
      section.entries.set(key, { type: "scalar", start: end - value.length, end, value: parseScalar(value) });
  }
  return root;
}
