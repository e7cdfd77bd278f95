import { getDataFormat, parseData } from "../../syntax/data.ts";
import { getDataNode } from "../../syntax/data-node.ts";
import { parsePython } from "../../syntax/parse.ts";
import { findArgument } from "../../syntax/python.ts";
import { getBaseName, getExtension, getDirectoryName } from "../../workspace/paths.ts";
import type { InvocationContext } from "../model/invocation-context.ts";
import type { ValueDefinition } from "../model/definition.ts";
import { findWrites } from "../python/writes.ts";
import { getLayeredEntries } from "./layers.ts";
import { findPassedConfigs } from "./run-configs.ts";

type NewDefinition = Pick<ValueDefinition, "name" | "keys" | "value">;

const MAX_SIBLINGS = 40;

/**
 * Editing a base that other configurations inherit would change their runs too. Returns an override in the run's own
 * file first, then the base's definition.
 */
export async function addChildOverride(
  definition: ValueDefinition,
  run: InvocationContext,
): Promise<ValueDefinition[]> {
  const [child] = (await findPassedConfigs(run)).filter((file) => !file.endsWith(".json"));
  const { file } = definition.range;
  if (!child || !file || file === child || definition.items || definition.syntax === "shell") return [definition];
  const entries = await getLayeredEntries(child, run);
  const isInherited = entries.some((entry) => entry.file === file && entry.keys.join() === definition.keys.join());
  const isTreeDefault =
    definition.syntax === "python" &&
    /^_C$|^cfg$/.test(definition.keys[0] ?? "") &&
    /^[A-Z]/.test(definition.keys[1] ?? "");
  if (!isTreeDefault && !(isInherited && (await isShared(file, child, run)))) return [definition];
  const keys = definition.keys.slice(isTreeDefault ? 1 : 0);
  const added = await createFileInsertion(child, { ...definition, keys }, run);
  return added.length > 0 ? [...added, { ...definition, isCertain: false }] : [definition];
}

async function isShared(base: string, child: string, run: InvocationContext): Promise<boolean> {
  const { project } = run;
  const chain = (await getLayeredEntries(child, run)).map(({ file }) => file);
  const directory = getDirectoryName(child);
  const siblings = (await project.workspace.listDirectory(directory))
    .map(({ name }) => `${directory}/${name}`)
    .filter((path) => getExtension(path) === getExtension(child) && path !== child && !chain.includes(path));
  const texts = await Promise.all(siblings.slice(0, MAX_SIBLINGS).map((path) => project.read(path)));
  return /\/(?:_base_|common)\//.test(base) || texts.some((file) => file?.text.includes(getBaseName(base)));
}

/** Returns a definition that inserts a missing key into `file`. */
export async function createFileInsertion(
  file: string,
  definition: NewDefinition,
  run: InvocationContext,
): Promise<ValueDefinition[]> {
  const text = (await run.project.read(file))?.text;
  const syntax = getDataFormat(file) ?? "python";
  const insert = { yaml: insertInYaml, json: insertInJson, python: insertInPython }[syntax as string];
  const found = text === undefined ? undefined : await insert?.(file, text, definition.keys, run);
  if (!found) return [];
  const { offset, ...insertion } = found;
  return [
    { isCertain: true, ...definition, range: { file, start: offset, end: offset }, syntax, sourceText: "", insertion },
  ];
}

type Insert = (
  file: string,
  text: string,
  keys: string[],
  run: InvocationContext,
) => Promise<{ offset: number; before: string; after: string } | undefined>;

const insertAtEnd = (text: string, line: string, close = ""): Awaited<ReturnType<Insert>> => ({
  offset: text.length,
  before: (text.endsWith("\n") ? "" : "\n") + line,
  after: `${close}\n`,
});

const insertInYaml: Insert = async (file, text, keys, { project }) => {
  const root = await parseData(file, project);
  const depth = keys.findIndex((_, offset) => getDataNode(root, keys.slice(0, offset + 1)) === undefined);
  const map = getDataNode(root, keys.slice(0, depth));
  if (depth === -1 || map?.type !== "map" || text[map.start] === "{") return undefined;
  const indent = text.slice(text.lastIndexOf("\n", map.start) + 1, map.start);
  const unit = /^ +\b/m.exec(text)?.[0] ?? "  ";
  const lines = keys.slice(depth).map((key, offset) => `${offset === 0 ? "" : indent + unit.repeat(offset)}${key}:`);
  const before = `${lines.join("\n")} `;
  return depth === 0 ? insertAtEnd(text, before) : { offset: map.start, before, after: `\n${indent}` };
};

const insertInJson: Insert = async (file, text, [key, ...deeper], { project }) => {
  const root = await parseData(file, project);
  if (root?.type !== "map" || root.entries.size === 0 || deeper.length > 0) return undefined;
  const gap = /^\s*/.exec(text.slice(root.start + 1))?.[0].replaceAll("\r", "") ?? "";
  return { offset: root.start + 1, before: `${gap}"${key}": `, after: "," };
};

const insertInPython: Insert = async (file, text, keys, { project }) => {
  const [name = "", ...inner] = keys;
  const tree = await parsePython(file, project);
  const last = tree && findWrites(name, tree).findLast(({ target }) => target.length === 1);
  if (!tree || keys.some((key) => !/^[a-z_]\w*$/i.test(key))) return undefined;
  // An imported section is an object to change. One that `_base_` names is merged with a new dict.
  if (last?.kind === "import") return insertAtEnd(text, `${keys.join(".")} = `);
  const [before, after] = [`${inner.join("=dict(")}=`, ")".repeat(Math.max(0, inner.length - 1))];
  if (!last && inner.length > 0) return insertAtEnd(text, `${name} = dict(${before}`, `${after})`);
  if (!last) return insertAtEnd(text, `${name} = `);
  const [key] = inner;
  const first = last.value?.getField("arguments")?.children[0];
  if (!key || !last.value || first?.type !== "keyword_argument" || findArgument(last.value, key)) return undefined;
  const lineStart = text.slice(text.lastIndexOf("\n", first.start) + 1, first.start);
  return { offset: first.start, before, after: `${after},${lineStart.trim() ? " " : `\n${lineStart}`}` };
};
