/** Returns the notebook `json` with the source of cell `index` replaced by `source`. Every other byte is kept. */
export async function replaceCellSource(json: string, index: number, source: string): Promise<string> {
  const { findNodeAtLocation, parseTree } = await import("jsonc-parser");
  const tree = parseTree(json.replace(/^\uFEFF/, " "));
  const node = tree && findNodeAtLocation(tree, ["cells", index, "source"]);
  if (!node) throw new Error(`cell ${index + 1} has no source`);
  const [first] = node.children ?? [];
  if (!first) return json.slice(0, node.offset) + JSON.stringify(source) + json.slice(node.offset + node.length);
  const last = node.children?.at(-1) ?? first;
  const whitespace = json.slice(node.offset + 1, first.offset);
  const lines = source.split(/(?<=\n)/).map((line) => JSON.stringify(line));
  return json.slice(0, first.offset) + lines.join(`,${whitespace}`) + json.slice(last.offset + last.length);
}
