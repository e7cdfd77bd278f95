import { findFile } from "../../invocation/find-path.ts";
import { getOptionValue } from "../../invocation/word.ts";
import { getDataFormat } from "../../syntax/data.ts";
import { getCalleeLastName, getStringValue } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { resolve } from "../../workspace/paths.ts";
import { isGeneratedCopy } from "../model/generated-copies.ts";
import { isReferenced } from "../python/call-index.ts";
import { listOptions, resolvePassedValue } from "../python/options.ts";
import { resolveFilePath } from "../python/paths.ts";
import { parseFilesContaining } from "../model/source-files.ts";
import type { InvocationContext } from "../model/invocation-context.ts";
import { flatMapAsync, restartTrace, type ConfigEntry, type TraceContext } from "../model/trace-context.ts";
import { getHydraEntries } from "./hydra.ts";
import { getLayeredEntries } from "./layers.ts";
import { getSacredEntries } from "./sacred.ts";

const MAX_CONFIGS = 8;
const DEEPSPEED_KEY = /^(?:deepspeed|ds_config|deepspeed_config(?:_file)?)$/;
const CONFIG_LITERAL = /\.(?:ya?ml|toml)["']|(?:[Cc]onf|cfg|param|setting|ds_|zero|deepspeed).{0,60}\.(?:json|py)["']/;
const CONFIG_NAME = /\.(?:ya?ml|jsonc?|toml|gin)$/;
/** Data sets and tokenizers are JSON too. */
const DATASET_FILE_NAME =
  /annot|instances|vocab|token|label|class|split|meta|(?:train|val|valid|test|dev|eval|data)(?:set)?\.json$/i;

/** Returns the entries of every configuration that the run reads. The first entry of a key takes precedence. */
export async function getConfigEntries(outer: TraceContext): Promise<ConfigEntry[]> {
  const { run } = outer;
  // Finding the files traces values, which may request the configuration recursively.
  if (outer.isFindingConfigs) return flatMapAsync(await findPassedConfigs(run), (file) => getLayeredEntries(file, run));
  return run.memoize("config entries", async () => {
    const context = { ...restartTrace(outer), isFindingConfigs: true };
    const files = new Set([...(await findPassedConfigs(run)), ...(await findOpenedConfigs(context))]);
    const sacred = await getSacredEntries(run);
    const inFiles = await flatMapAsync([...files].slice(0, MAX_CONFIGS), (file) => getLayeredEntries(file, run));
    const entries = [...(await getHydraEntries(context)), ...sacred.chosen, ...inFiles, ...sacred.defaults];
    const references = entries.filter(({ keys }) => DEEPSPEED_KEY.test(keys.at(-1) ?? ""));
    return [...entries, ...(await flatMapAsync(references, (entry) => getReferencedEntries(entry, context)))];
  });
}

/** Returns the configuration files that the command names, last first. */
export function findPassedConfigs(run: InvocationContext): Promise<string[]> {
  return run.memoize("passed configs", async () => {
    const { args, launchers, cwd } = run.invocation;
    const words = [...launchers.flatMap(({ options }) => options), ...args].map(({ text }) =>
      text.slice(text.indexOf("=") + 1),
    );
    const names = words.filter((word) => (CONFIG_NAME.test(word) && !isDatasetFile(word)) || word.endsWith(".py"));
    const files = await Promise.all(names.toReversed().map((name) => findFile(name, [cwd], run.project)));
    return [run.assumedConfig, ...files, ...(await findConfigByStem(run))].filter((file) => file !== undefined);
  });
}

/** `--config big` usually means `configs/big.yaml` or the like, and only such a flag can name a `.txt` file. */
async function findConfigByStem({ invocation, project }: InvocationContext): Promise<string[]> {
  const stem = getOptionValue(invocation.args, "--config", "--cfg", "--conf", "-c", "-C")?.text;
  if (stem === undefined || /\.(?:ya?ml|jsonc?|toml|py)$/.test(stem)) return [];
  const directories = ["configs", "config", "conf", "cfg", "cfgs", "."].map((name) => resolve(invocation.cwd, name));
  const paths = ["", ".yaml", ".yml", ".json", ".toml"].map((extension) => stem + extension);
  const found = await Promise.all(
    [...paths, `${stem.replaceAll(".", "/")}.py`].map((path) => findFile(path, directories, project)),
  );
  return found.flatMap((file) => (file && (getDataFormat(file) || file.endsWith(".py")) ? [file] : [])).slice(0, 1);
}

function isDatasetFile(path: string): boolean {
  return path.endsWith(".json") && DATASET_FILE_NAME.test(path.slice(path.lastIndexOf("/") + 1));
}

/** Returns the configuration files that the code names, except the default of an option that the command passes. */
async function findOpenedConfigs(context: TraceContext): Promise<string[]> {
  const { run } = context;
  if (run.assumedConfig !== undefined) return [];
  const trees = (await parseFilesContaining(CONFIG_LITERAL, run)).slice(0, 3);
  const strings = trees
    .flatMap((tree) => tree.findDescendants("string"))
    .filter(({ text }) => /^\S+\.(?:ya?ml|jsonc?|toml|py)["']$/.test(text));
  return flatMapAsync(strings.slice(0, 4 * MAX_CONFIGS), async (node) => {
    const option = listOptions(node.root).find(({ call }) => call.contains(node));
    const isUnused = option
      ? !option.defaultValue?.contains(node) || resolvePassedValue([option], run.invocation.args) !== undefined
      : isWritten(node);
    const isCode =
      node.text.includes(".py") && !option && !/fromfile|LazyConfig/.test(node.findAncestor("call")?.text ?? "");
    if (isUnused || isCode || !(await isReferenced(node, run))) return [];
    const file = await resolveFilePath(getPathExpression(node), context);
    return file && !isDatasetFile(file) && !isGeneratedCopy(file, run.project) ? [file] : [];
  });
}

function getPathExpression(node: SyntaxNode): SyntaxNode {
  const { parent } = node;
  const call = parent?.type === "argument_list" ? parent.parent : undefined;
  if (call && /^(?:join|Path|joinpath|with_name)$/.test(getCalleeLastName(call))) return getPathExpression(call);
  if (parent?.type === "attribute" && parent.parent) return parent.parent;
  return parent?.type === "binary_operator" ? getPathExpression(parent) : node;
}

function isWritten(node: SyntaxNode): boolean {
  const path = getPathExpression(node);
  const call = path.parent?.type === "argument_list" ? path.parent.parent : undefined;
  return (
    call !== undefined &&
    (/save|dump|write|print/.test(getCalleeLastName(call)) ||
      /^[wa]/.test(getStringValue(path.parent?.children[1]) ?? ""))
  );
}

async function getReferencedEntries(entry: ConfigEntry, context: TraceContext): Promise<ConfigEntry[]> {
  const [definition] = await entry.resolve(context);
  if (typeof definition?.value !== "string") return [];
  const file = await findFile(definition.value, [context.run.invocation.cwd], context.run.project);
  return file ? getLayeredEntries(file, context.run) : [];
}
