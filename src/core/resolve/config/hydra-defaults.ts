import { parseData } from "../../syntax/data.ts";
import { getDataNode, getStrings, type DataNode } from "../../syntax/data-node.ts";
import { resolve } from "../../workspace/paths.ts";
import type { InvocationContext } from "../model/invocation-context.ts";
import { findFirstNonEmpty, flatMapAsync, type ConfigEntry } from "../model/trace-context.ts";
import { getDataEntries } from "./data-entries.ts";
import { MAX_LAYERS } from "./layers.ts";

/** An element of a defaults list: `group@package: option`, or `path@package` for a single config. */
export interface DefaultsElement {
  type: "group" | "override" | "config";
  /** Relative to the containing config's group, unless it starts with `/`. For a config, its directory. */
  group: string;
  package?: string;
  options: string[];
}

interface Composition {
  run: InvocationContext;
  searchPath: string[];
  /** Hydra 1.0 merges a config before its defaults, and its default package is `_global_`. */
  isLegacy: boolean;
  /** The options from the command line and from `override` elements, by override key. */
  overrides: Map<string, string[]>;
  /** The option selected for each override key so far, for interpolations in defaults lists. */
  choices: Map<string, string>;
  fileCount: number;
}

/** The group and package of the config that contains a defaults list. */
interface Parent {
  group: string[];
  package: string[];
}

const SELF: DefaultsElement = { type: "config", group: "", options: ["_self_"] };

/** Returns the entries of `option` and of its defaults list, highest precedence first. */
export function composeConfig(
  element: DefaultsElement,
  option: string,
  parent: Parent,
  composition: Composition,
): Promise<ConfigEntry[]> {
  const { run, searchPath, isLegacy } = composition;
  const group = getGroupPath(element, parent);
  const relativePath = `${[...group, option.replace(/\.ya?ml$/, "")].join("/")}.yaml`;
  const composeFile = async (path: string): Promise<ConfigEntry[]> => {
    const [root, file] = await Promise.all([parseData(path, run.project), run.project.read(path)]);
    if (!root || !file || (composition.fileCount += 1) > MAX_LAYERS) return [];
    const header = /^# *@package +([\w.]+)/m.exec(file.text)?.[1] ?? (isLegacy ? "" : "_group_");
    // A package in the defaults list takes precedence over the header, which is always absolute.
    const packageName = element.package ?? (header === "_group_" ? undefined : `_global_.${header}`);
    const keys = getPackage(
      { ...element, package: packageName?.replace("_group_", group.join(".")).replace("_name_", option) },
      parent,
    );
    const entries = getDataEntries(root, { path, text: file.text }, keys);
    return composeDefaults(parseDefaults(root), entries, { group, package: keys }, composition);
  };
  return findFirstNonEmpty(...searchPath.map((directory) => () => composeFile(resolve(directory, relativePath))));
}

/** Expands `defaults` last to first, as Hydra does, so that an `override` reaches the elements before it. */
export async function composeDefaults(
  defaults: DefaultsElement[],
  ownEntries: ConfigEntry[],
  parent: Parent,
  composition: Composition,
): Promise<ConfigEntry[]> {
  const { overrides, choices, isLegacy } = composition;
  for (const element of defaults) {
    const key = getOverrideKey(element, parent);
    if (element.type === "override" && !overrides.has(key)) overrides.set(key, element.options);
  }
  const expand = (element: DefaultsElement): Promise<ConfigEntry[]> => {
    const key = element.type === "group" ? getOverrideKey(element, parent) : "";
    return flatMapAsync((overrides.get(key) ?? element.options).toReversed(), async (template) => {
      if (template === "_self_") return ownEntries;
      const option = template.replace(/\$\{([\w/@.]+)\}/g, (text, name: string) => choices.get(name) ?? text);
      choices.set(key, option);
      return composeConfig(element, option, parent, composition);
    });
  };
  const implicitSelf = defaults.some(({ options }) => options[0] === "_self_") ? [] : [SELF];
  const elements = (isLegacy ? [...implicitSelf, ...defaults] : [...defaults, ...implicitSelf])
    .filter(({ type }) => type !== "override")
    .toReversed();
  // Interpolated options are expanded last, when the choices that they name are known.
  const isInterpolated = ({ options }: DefaultsElement): number => Number(options[0]?.includes("${") ?? false);
  const expanded = new Map<DefaultsElement, ConfigEntry[]>();
  for (const element of elements.toSorted((a, b) => isInterpolated(a) - isInterpolated(b)))
    expanded.set(element, await expand(element));
  return elements.flatMap((element) => expanded.get(element) ?? []);
}

function getGroupPath({ group }: DefaultsElement, parent: Parent): string[] {
  return [...(group.startsWith("/") ? [] : parent.group), ...group.split("/").filter(Boolean)];
}

function getPackage(element: DefaultsElement, parent: Parent): string[] {
  const keys = [...parent.package, ...(element.package ?? element.group).split(/[./]/)];
  return keys.slice(keys.lastIndexOf("_global_") + 1).filter((key) => key !== "" && key !== "_here_");
}

/** Returns the name by which a command line overrides `element`: its group, with the package unless that is the default. */
function getOverrideKey(element: DefaultsElement, parent: Parent): string {
  const [group, packageName] = [getGroupPath(element, parent), getPackage(element, parent).join(".")];
  return group.join("/") + (packageName === group.join(".") ? "" : `@${packageName || "_global_"}`);
}

function parseDefaults(root: DataNode): DefaultsElement[] {
  const list = getDataNode(root, ["defaults"]);
  return (list?.type === "list" ? list.items : []).flatMap((item): DefaultsElement[] => {
    if (item.type !== "map") {
      const [path = "", packageName] = getStrings(item)[0]?.split("@") ?? [];
      const nameIndex = path.lastIndexOf("/") + 1;
      return [
        { type: "config", group: path.slice(0, nameIndex), package: packageName, options: [path.slice(nameIndex)] },
      ];
    }
    return [...item.entries].map(([key, value]) => {
      const [group = "", packageName] = key.split(" ").at(-1)?.split("@") ?? [];
      const type = key.includes("override ") ? "override" : "group";
      // An option may be a number, as in `resolution: 224`.
      const options = value.type === "scalar" && value.value !== null ? [String(value.value)] : getStrings(value);
      return { type, group, package: packageName, options };
    });
  });
}
