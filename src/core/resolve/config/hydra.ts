import { findFile } from "../../invocation/find-path.ts";
import { getOptionValue, sliceWord, type ShellWord } from "../../invocation/word.ts";
import { findArgument, getCalleeLastName } from "../../syntax/python.ts";
import { getDirectoryName, resolve } from "../../workspace/paths.ts";
import type { InvocationContext } from "../model/invocation-context.ts";
import { parseFilesContaining } from "../model/source-files.ts";
import { createEntry, flatMapAsync, TEXT, type ConfigEntry, type TraceContext } from "../model/trace-context.ts";
import { createWordDefinition } from "../model/word-definition.ts";
import { composeConfig, composeDefaults, type DefaultsElement } from "./hydra-defaults.ts";

const GROUP_OVERRIDE = /^([+~]?)([\w/-]+)(?:@([\w.]+))?(?:=(\[[\w./, -]*\]|[\w./,-]+))?$/;
const LEGACY_REQUIREMENT = /hydra-core ?(?:[=~]= ?1\.0|(?:>= ?[\d.]+, ?)?< ?1\.1(?!\d))/;

/** Returns the configuration that Hydra composes for the run. The first entry of a key takes precedence. */
export async function getHydraEntries(context: TraceContext): Promise<ConfigEntry[]> {
  return mergeEntries(await listHydraEntries(context), context);
}

/** Returns the entries of every composed file, including missing values (`???`) and replaced sections. */
export async function listHydraEntries(context: TraceContext): Promise<ConfigEntry[]> {
  const { run } = context;
  const primary = await findPrimaryConfig(context);
  if (!primary) return [];
  const overrides = new Map<string, string[]>();
  const appended: DefaultsElement[] = [];
  for (const { text } of run.invocation.args) {
    const [, operator, group, packageName, value] = GROUP_OVERRIDE.exec(text) ?? [];
    if (group === undefined || (value === undefined && operator !== "~")) continue;
    // Without brackets, commas make a sweep, and the log does not show which of its jobs failed.
    const options = value?.startsWith("[") ? (value.match(/[\w./-]+/g) ?? []) : [value ?? ""];
    if (operator === "+") appended.push({ type: "group", group, package: packageName, options });
    else overrides.set(packageName ? `${group}@${packageName}` : group, operator === "~" ? [] : options);
  }
  const { searchPath, name } = primary;
  const composition = {
    run,
    searchPath,
    overrides,
    choices: new Map(),
    fileCount: 0,
    isLegacy: await isLegacyHydra(run),
  };
  const root = { group: [], package: [] };
  const primaryElement: DefaultsElement = {
    type: "config",
    group: name.slice(0, name.lastIndexOf("/") + 1),
    options: [],
  };
  return [
    ...run.invocation.args.toReversed().flatMap(parseDictionaryOverride),
    ...(await composeDefaults(appended, [], root, composition)),
    ...(await composeConfig(primaryElement, name.slice(primaryElement.group.length), root, composition)),
  ];
}

/** Removes what OmegaConf's merge discards: a missing value (`???`), and a section that a later scalar replaces. */
function mergeEntries(entries: ConfigEntry[], context: TraceContext): Promise<ConfigEntry[]> {
  const leafPaths = new Set<string>();
  return flatMapAsync(entries, async (entry) => {
    const { keys } = entry;
    if (keys.some((_, length) => leafPaths.has(keys.slice(0, length).join(".")))) return [];
    if ((await entry.resolve(context))[0]?.value === "???") return [];
    leafPaths.add(keys.join("."));
    return [entry];
  });
}

/** Returns the scalar members of a flat dictionary override, such as `data={batch_size:8,workers:2}`. */
function parseDictionaryOverride(word: ShellWord): ConfigEntry[] {
  const section = /^\+{0,2}([\w.]+)=\{[^{}]*\}$/.exec(word.text)?.[1];
  if (section === undefined) return [];
  return [...word.text.matchAll(/([{,] ?(\w+): ?)[\w.-]+/g)].map(({ 0: member, 1: head = "", 2: name = "", index }) => {
    const keys = [...section.split("."), name];
    return createEntry(
      keys,
      createWordDefinition(name, sliceWord(word, index + head.length, index + member.length), keys),
    );
  });
}

async function isLegacyHydra({ project, invocation }: InvocationContext): Promise<boolean> {
  const names = ["requirements.txt", "setup.py", "pyproject.toml", "environment.yaml", "environment.yml"];
  const files = await Promise.all(names.map((name) => project.read(resolve(invocation.cwd, name))));
  return files.some((file) => file && LEGACY_REQUIREMENT.test(file.text));
}

async function findPrimaryConfig(context: TraceContext): Promise<{ searchPath: string[]; name: string } | undefined> {
  const { invocation, project } = context.run;
  const { args, cwd } = invocation;
  for (const tree of await parseFilesContaining(/hydra[._](?:main|runner)|from hydra import/, context.run)) {
    const calls = tree
      .findDescendants("call")
      .filter((call) => /^(?:main|initialize|compose|hydra_main|hydra_runner)$/.test(getCalleeLastName(call)));
    const traceArgument = async (name: string, position: number): Promise<string | undefined> => {
      const node = calls
        .map((call) => findArgument(call, name, call.parent?.type === "decorator" ? position : undefined))
        .find(Boolean);
      const [found] = await context.trace(node, [TEXT], context);
      return typeof found?.value === "string" ? found.value : undefined;
    };
    const name = getOptionValue(args, "--config-name", "-cn")?.text ?? (await traceArgument("config_name", 1));
    const path = getOptionValue(args, "--config-path", "-cp")?.text ?? (await traceArgument("config_path", 0)) ?? ".";
    if (name === undefined) continue;
    const file = `${name.replace(/\.ya?ml$/, "")}.yaml`;
    const scriptDirectory = getDirectoryName(tree.source.path);
    const extraDirectory = getOptionValue(args, "--config-dir", "-cd")?.text;
    const found =
      (await findFile(`${path}/${file}`, [scriptDirectory, cwd], project)) ??
      (await findFile(`${extraDirectory ?? "."}/${file}`, [cwd], project));
    if (!found) continue;
    const directories = [found.slice(0, -file.length - 1), resolve(scriptDirectory, path)];
    return {
      name,
      searchPath: [...new Set(extraDirectory ? [...directories, resolve(cwd, extraDirectory)] : directories)],
    };
  }
  return undefined;
}
