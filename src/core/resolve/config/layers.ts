import { findFile } from "../../invocation/find-path.ts";
import { parseData } from "../../syntax/data.ts";
import { getStrings, type DataNode } from "../../syntax/data-node.ts";
import { getExtension, getDirectoryName } from "../../workspace/paths.ts";
import type { InvocationContext } from "../model/invocation-context.ts";
import { flatMapAsync, type ConfigEntry } from "../model/trace-context.ts";
import { getDataEntries } from "./data-entries.ts";
import { readPythonLayer } from "./python-layer.ts";

export const MAX_LAYERS = 40;
const BASE_KEY =
  /^_{0,2}(?:bases?|base_configs?|includes?|extends|inherits?(?:_from)?|parent|defaults|imports?)_{0,2}$/i;

/**
 * Returns the entries of `file`, then those of the files that it inherits from. The first entry of a key takes
 * precedence.
 */
export function getLayeredEntries(file: string, run: InvocationContext): Promise<ConfigEntry[]> {
  return run.memoize(`layers ${file}`, () => readLayers(file, [], new Set(), run));
}

async function readLayers(
  file: string,
  prefix: string[],
  seen: Set<string>,
  run: InvocationContext,
): Promise<ConfigEntry[]> {
  if (seen.has(file) || seen.size >= MAX_LAYERS) return [];
  seen.add(file);
  const { entries, bases } = await (getExtension(file) === ".py"
    ? readPythonLayer(file, run)
    : readDataLayer(file, prefix, run));
  const inherited = await flatMapAsync(bases.toReversed(), async ({ path, prefixKeys }) => {
    const directories = [getDirectoryName(file), run.invocation.cwd, ...run.project.workspace.roots];
    const base = await findFile(getExtension(path) ? path : path + getExtension(file), directories, run.project);
    return base ? readLayers(base, prefixKeys, seen, run) : [];
  });
  const deleted = entries.filter(({ keys }) => keys.at(-1) === "_delete_").map(({ keys }) => keys.slice(0, -1));
  return [
    ...entries,
    ...inherited.filter(
      ({ keys }) => !deleted.some((deletedKeys) => deletedKeys.every((key, index) => key === keys[index])),
    ),
  ];
}

export interface Layer {
  entries: ConfigEntry[];
  bases: { path: string; prefixKeys: string[] }[];
}

async function readDataLayer(path: string, prefix: string[], { project }: InvocationContext): Promise<Layer> {
  const [root, file] = await Promise.all([parseData(path, project), project.read(path)]);
  if (root?.type !== "map" || !file) return { entries: [], bases: [] };
  const getBases = (node: DataNode, prefixKeys: string[]): Layer["bases"] =>
    [...(node.type === "map" ? node.entries : [])]
      .filter(([key]) => BASE_KEY.test(key))
      .flatMap(([, value]) => getStrings(value).map((base) => ({ path: base, prefixKeys })));
  const inSections = [...root.entries]
    .flatMap(([key, section]) => getBases(section, [...prefix, key]))
    .filter((base) => getExtension(base.path));
  return {
    entries: getDataEntries(root, { path, text: file.text }, prefix),
    bases: [...getBases(root, prefix), ...inSections],
  };
}
