import { ACCELERATE_PARAMETERS } from "../../frameworks/accelerate.ts";
import { DEEPSPEED_DICTIONARY, DEEPSPEED_KEY } from "../../frameworks/deepspeed.ts";
import {
  TRAINING_ARGUMENT_DEFAULTS,
  TRAINING_ARGUMENTS_CLASS,
  TRAINING_ARGUMENTS_PARSER,
} from "../../frameworks/transformers.ts";
import { TRL_CONFIG_CLASS } from "../../frameworks/trl.ts";
import { findFile } from "../../invocation/find-path.ts";
import { getOptionValue } from "../../invocation/word.ts";
import { findEntryDefinitions } from "../../resolve/search/by-name.ts";
import { createCommandInsertion } from "../../resolve/model/command-entries.ts";
import { createFileInsertion } from "../../resolve/config/insertion.ts";
import { getConfigEntries, findPassedConfigs } from "../../resolve/config/run-configs.ts";
import { findReferencedCalls } from "../../resolve/python/call-index.ts";
import { createTraceContext } from "../../resolve/trace/expressions.ts";
import { traceKeywordArgument } from "../../resolve/python/options.ts";
import { createKeywordInsertion } from "../../resolve/search/trainers.ts";
import { findFilesContaining, parseFilesContaining } from "../../resolve/model/source-files.ts";
import type { ValueDefinition } from "../../resolve/model/definition.ts";
import { flatMapAsync, markUncertain, type ConfigEntry } from "../../resolve/model/trace-context.ts";
import { createWordDefinition } from "../../resolve/model/word-definition.ts";
import { findArgument, getArguments } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { getMemberKey } from "../edit/arguments.ts";
import type { RemedyContext } from "../model/provider.ts";
import { findExpressionDefinitions } from "./definitions.ts";

/**
 * Returns the definition of the `TrainingArguments` field `name`, or an insertion with its default value where the run
 * leaves it unset. Returns undefined if the run does not use Transformers' arguments, or the value cannot be traced.
 */
export async function findTrainingArgument(
  name: keyof typeof TRAINING_ARGUMENT_DEFAULTS,
  context: RemedyContext,
): Promise<ValueDefinition | undefined> {
  const { run } = context;
  const trace = createTraceContext(run, "train");
  const value = TRAINING_ARGUMENT_DEFAULTS[name];
  const findEntries = (key: string): Promise<ValueDefinition[]> =>
    findEntryDefinitions((keys) => keys.join() === key, trace);
  const hasParser = (await findFilesContaining(TRAINING_ARGUMENTS_PARSER, run)).length > 0;
  // DeepSpeed's file and Accelerate's launcher have parameters of the same name.
  const { file: deepSpeedFile } = await findDeepSpeedDefinitions([], context);
  const launcherWords = run.invocation.launchers.flatMap(({ options }) => options);
  const entry = (await findEntries(name)).find(
    ({ range: place, word }) =>
      (deepSpeedFile === undefined || place.file !== deepSpeedFile) &&
      !launcherWords.some((option) => option === (word?.parent ?? word)),
  );
  if (hasParser && entry) return entry;

  const calls = await findReferencedCalls(
    new RegExp(`TrainingArguments|${TRL_CONFIG_CLASS.source}`),
    (callee, call) =>
      (TRAINING_ARGUMENTS_CLASS.test(callee) || TRL_CONFIG_CLASS.test(callee)) && getArguments(call).length > 0,
    run,
  );
  const [call] = calls;
  if (call) {
    const passed = await traceKeywordArgument(call, name, [], trace);
    const found = passed.length > 0 ? passed : createKeywordInsertion(call, name, value);
    const [first] =
      calls.length > 1 || found.length > 1 || (run.isInferred && found[0]?.name.startsWith("-"))
        ? markUncertain(found)
        : found;
    return first && { ...first, consumer: call };
  }

  // An installed program, such as `llamafactory-cli`, is recognized by the fields that it receives.
  if (!hasParser && (run.script !== undefined || (await findEntries("per_device_train_batch_size")).length === 0))
    return undefined;
  if (entry) return entry;
  const definition = { name, keys: [name], value };
  const { args } = run.invocation;
  const readsFile =
    !!getOptionValue(args, "--config") || (args.length > 0 && !args.some(({ text }) => text.startsWith("--")));
  const [file] = readsFile ? (await findPassedConfigs(run)).filter((path) => path !== deepSpeedFile) : [];
  return (
    file ? await createFileInsertion(file, definition, run) : createCommandInsertion(run, `--${name} `, definition)
  )[0];
}

/** Returns whether the run's training arguments are one of TRL's subclasses, which have other defaults. */
export async function usesTrlConfig({ run }: RemedyContext): Promise<boolean> {
  if (run.invocation.executable?.text === "trl") return true;
  return (await findFilesContaining(TRL_CONFIG_CLASS, run)).some(({ text }) =>
    /^[ \t]{0,16}(?:from|import) trl\b/m.test(text),
  );
}

/** Returns the definition from which Accelerate reads `name`: a launcher flag, else its YAML file, else a variable. */
export async function findAccelerateDefinition(
  name: keyof typeof ACCELERATE_PARAMETERS,
  { project, run }: RemedyContext,
): Promise<ValueDefinition | undefined> {
  const { variable, yamlKey } = ACCELERATE_PARAMETERS[name];
  const options = run.invocation.launchers.find((launcher) => launcher.name === "accelerate")?.options;
  const word = options ? getOptionValue(options, `--${name}`) : run.invocation.env.get(variable);
  if (word) return createWordDefinition(options ? `--${name}` : variable, word, [name]);
  const path = options && getOptionValue(options, "--config_file")?.text;
  const file = path === undefined ? undefined : await findFile(path, [run.invocation.cwd], project);
  const trace = createTraceContext(run);
  const entries = file === undefined ? [] : await getConfigEntries(trace);
  return (await entries.find((entry) => entry.file === file && entry.keys.join(".") === yamlKey)?.resolve(trace))?.[0];
}

/** Returns the definitions of `dottedKeys` in the run's DeepSpeed configuration: a JSON `file`, or else a dictionary. */
export async function findDeepSpeedDefinitions(
  dottedKeys: string[],
  context: RemedyContext,
): Promise<{ file?: string; settings: ValueDefinition[] }> {
  const { run } = context;
  const trace = createTraceContext(run);
  const entries = await getConfigEntries(trace);
  const isDeepSpeedEntry = ({ file, keys }: ConfigEntry): boolean =>
    !!file?.endsWith(".json") && DEEPSPEED_KEY.test(keys.join("."));
  const files = [...new Set(entries.filter(isDeepSpeedEntry).map((entry) => entry.file))];
  const [file] = files;
  if (file !== undefined) {
    const matching = entries.filter((entry) => entry.file === file && dottedKeys.includes(entry.keys.join(".")));
    const definitions = await flatMapAsync(matching, (entry) => entry.resolve(trace));
    return { file, settings: files.length > 1 ? markUncertain(definitions) : definitions };
  }
  const dictionaries = (await parseFilesContaining(DEEPSPEED_DICTIONARY, run))
    .flatMap((tree) => tree.findDescendants("dictionary"))
    .filter((node) => listPairs(node).some(({ dottedKey }) => DEEPSPEED_KEY.test(dottedKey)));
  const pairs = dictionaries.slice(0, 1).flatMap((node) => listPairs(node));
  const definitions = await flatMapAsync(
    pairs.filter(({ dottedKey }) => dottedKeys.includes(dottedKey)),
    async ({ value }) => (await findExpressionDefinitions(value, context)).slice(0, 1),
  );
  return { settings: dictionaries.length > 1 ? markUncertain(definitions) : definitions };
}

/** Returns whether the run names a DeepSpeed JSON file that is not in the workspace, so its copies cannot be changed. */
export async function isDeepSpeedFileMissing(context: RemedyContext): Promise<boolean> {
  const call = (await findTrainingArgument("gradient_accumulation_steps", context))?.consumer;
  const flag = getOptionValue(context.launch.args, "--deepspeed", "--deepspeed_config");
  const isNamed = (!!call && findArgument(call, "deepspeed")?.type === "string") || !!flag?.text.endsWith(".json");
  return isNamed && (await findDeepSpeedDefinitions([], context)).file === undefined;
}

/** Returns the values of a Python `dictionary` and of the dictionaries nested in it. */
function listPairs(dictionary: SyntaxNode, prefix = ""): { dottedKey: string; value: SyntaxNode }[] {
  return dictionary.children.flatMap((pair) => {
    const [dottedKey, value] = [prefix + getMemberKey(pair), pair.getField("value")];
    if (!value) return [];
    return value.type === "dictionary" ? listPairs(value, `${dottedKey}.`) : [{ dottedKey, value }];
  });
}
