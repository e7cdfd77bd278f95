import { parsePython } from "../../syntax/parse.ts";
import { getArguments, getCalleeLastName, getStringValue } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { getAccessPath } from "../python/literals.ts";
import { findModuleFile } from "../model/modules.ts";
import type { InvocationContext } from "../model/invocation-context.ts";
import type { ConfigEntry } from "../model/trace-context.ts";
import type { Layer } from "./layers.ts";

/** Reads a Python configuration of mmengine, detectron2 or ml_collections, or a plain file of assignments. */
export async function readPythonLayer(file: string, run: InvocationContext): Promise<Layer> {
  const tree = await parsePython(file, run.project);
  const layer: Layer = { entries: [], bases: [] };
  const sections = new Map<string, string[]>();
  const statements = tree?.findDescendants("expression_statement", "import_from_statement") ?? [];
  for (const statement of statements.filter((node) => !node.findAncestor("class_definition"))) {
    const [node] = statement.children;
    const from = statement.getField("module_name")?.text ?? "";
    const imported = /^(?:\.|configs?\.)/.test(from) ? await findModuleFile(from, file, run) : undefined;
    if (imported) layer.bases.push({ path: imported, prefixKeys: [] });
    const isUpdate = node?.type === "call" && /^(?:update|merge)$/.test(getCalleeLastName(node));
    const chain = getAccessPath(isUpdate ? node.getField("function")?.getField("object") : node?.getField("left"));
    const value = isUpdate ? node : node?.getField("right");
    if (!chain || !value) continue;
    if (chain.join() === "_base_")
      layer.bases.push(
        ...value.findDescendants("string").map((base) => ({ path: getStringValue(base) ?? "", prefixKeys: [] })),
      );
    else if (statement.findAncestor("function_definition"))
      layer.entries.unshift(...getFunctionEntries(chain, value, sections));
    else layer.entries.unshift(...getExpressionEntries(value, chain[0] === "_base_" ? chain.slice(1) : chain));
  }
  return layer;
}

/** Inside `get_config()` the first name is a local variable: the root, or one of `sections`. */
function getFunctionEntries(chain: string[], value: SyntaxNode, sections: Map<string, string[]>): ConfigEntry[] {
  const expandKeys = ([first = "", ...rest]: string[]): string[] => [...(sections.get(first) ?? []), ...rest];
  const other = getAccessPath(value.type === "assignment" ? value.getField("left") : value) ?? [];
  const [short = [], long = []] = [chain, other].sort((a, b) => a.length - b.length);
  const namesSection = short.length === 1 && long.length > 1 && (short === chain || value.type === "assignment");
  if (!namesSection) return getExpressionEntries(value, expandKeys(chain));
  sections.set(short[0] ?? "", expandKeys(long));
  return [];
}

/** Returns the entries of an expression that builds dictionaries, under `keys`. */
export function getExpressionEntries(node: SyntaxNode, keys: string[]): ConfigEntry[] {
  const isRecord =
    node.type === "call" &&
    (/^(?:dict|update|merge|[A-Z]\w*)$/.test(getCalleeLastName(node)) || node.getField("function")?.type === "call");
  const isListOfRecords =
    node.type === "list" && node.children.some(({ type }) => type === "call" || type === "dictionary");
  if (isListOfRecords)
    return node.children.flatMap((child, index) => getExpressionEntries(child, [...keys, String(index)]));
  if (!isRecord && node.type !== "dictionary")
    return [{ keys, file: node.source.path, resolve: (context) => context.trace(node, [], context) }];
  return (isRecord ? getArguments(node) : node.children).flatMap((member) => {
    const key = member.getField("name")?.text ?? getStringValue(member.getField("key"));
    const value = member.getField("value");
    if (key !== undefined && value) return getExpressionEntries(value, [...keys, key]);
    return member.type === "call" || member.type === "dictionary" ? getExpressionEntries(member, keys) : [];
  });
}
