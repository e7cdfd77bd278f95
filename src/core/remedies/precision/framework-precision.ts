import { DEEPSPEED_PRECISION_SECTIONS } from "../../frameworks/deepspeed.ts";
import { getOptionValue } from "../../invocation/word.ts";
import { findCalls } from "../../resolve/call-sites.ts";
import { changeDefinition } from "../../resolve/change-definition.ts";
import { createFileInsertion } from "../../resolve/config/insertion.ts";
import { deduplicateDefinitions, hasSameStart, type ValueDefinition } from "../../resolve/model/definition.ts";
import { containsFrame } from "../../resolve/model/frames.ts";
import { findEntryDefinitions } from "../../resolve/search/by-name.ts";
import { createTraceContext } from "../../resolve/trace/expressions.ts";
import type { Scalar } from "../../syntax/offset-range.ts";
import { findArgument, getCalleeLastName, findKeywordArgument } from "../../syntax/python.ts";
import { findDefinitions, findExpressionDefinitions, parseBoolean } from "../analysis/definitions.ts";
import {
  findAccelerateDefinition,
  findDeepSpeedDefinitions,
  findTrainingArgument,
  isDeepSpeedFileMissing,
  usesTrlConfig,
} from "../analysis/framework-definitions.ts";
import { replaceNode, replaceRange } from "../edit/splice.ts";
import { combineChanges, type Change, type RemedyCandidate, type RemedyContext } from "../model/provider.ts";
import {
  formatAction,
  addUnconfirmed,
  describeDefinition,
  listUnconfirmedDefinitions,
  type Reason,
} from "../propose/candidates.ts";
import { findActiveAutocasts } from "./half-precision.ts";

/** The definitions that select a run's precision in Transformers, Accelerate and DeepSpeed. They must agree. */
interface PrecisionSettings {
  /** Boolean definitions for each dtype. The `TrainingArguments` field, if any, is first. */
  fp16: ValueDefinition[];
  bf16: ValueDefinition[];
  /** Accelerate's `mixed_precision`. */
  modes: ValueDefinition[];
  trainer: { fp16?: ValueDefinition; bf16?: ValueDefinition };
  deepSpeedFile?: string;
}

/**
 * Proposes to set every coupled precision definition to `target` at once. Returns an empty list if none of them enables
 * half precision, and undefined if the run already selects bfloat16 and this change cannot help.
 */
export async function proposeFrameworkPrecision(
  target: "bf16" | "no",
  detail: string,
  context: RemedyContext,
): Promise<RemedyCandidate[] | undefined> {
  // The project's own autocast region overrides the framework's setting.
  const regions = (await findActiveAutocasts(context)).map(({ call }) => call.findAncestor("with_statement"));
  if (regions.some((region) => containsFrame(region, context))) return [];

  const definitions = await findPrecisionSettings(context);
  const { trainer, modes } = definitions;
  const listEnabled = (dtype: "fp16" | "bf16"): ValueDefinition[] => [
    ...definitions[dtype].filter(({ value }) => parseBoolean(value)),
    ...modes.filter(({ value }) => value === dtype),
  ];
  const [fp16, bf16] = [listEnabled("fp16"), listEnabled("bf16")];
  // TRL enables an unset `bf16` whenever `fp16` is off.
  const unsetBf16 = trainer.bf16?.insertion && (await usesTrlConfig(context)) ? [trainer.bf16] : [];
  const isFloat16Failure = context.request.failingDtype === "float16";
  if (target === "no" && isFloat16Failure && parseBoolean(trainer.bf16?.value ?? false) && fp16.length > 0)
    return undefined;
  if (fp16.length === 0 && (target === "bf16" || isFloat16Failure)) return [];

  const disabled = target === "no" ? [...fp16, ...bf16, ...unsetBf16] : fp16;
  const [primary] = disabled;
  if (!primary) return [];
  const enabled = target === "bf16" ? await listBf16ToEnable(definitions, context) : [];
  const getValue = (definition: ValueDefinition): Scalar =>
    modes.includes(definition) ? target : enabled.includes(definition);
  const renamed =
    trainer.fp16 === primary && trainer.bf16?.insertion && target === "bf16" && (await renameToBf16(primary, context));
  const changed = deduplicateDefinitions([...disabled, ...enabled]);
  const rewritten = changed.filter(
    (definition) => !renamed || (definition !== trainer.fp16 && definition !== trainer.bf16),
  );
  const changes = await Promise.all(rewritten.map((one) => changeDefinition(one, getValue(one), context.project)));
  // Without a definition that enables bfloat16, the change would select float32.
  const selectsBf16 = enabled.length + bf16.length > 0 || modes.some((mode) => fp16.includes(mode));
  if (changes.includes(undefined) || (target === "bf16" && !selectsBf16)) return [];

  const others = new Set(changed.filter((definition) => definition !== primary).map(({ name }) => `\`${name}\``));
  const candidate: RemedyCandidate = {
    ...combineChanges(renamed || undefined, ...changes),
    action: target === "bf16" ? "Use bf16 instead of fp16" : formatAction(primary, getValue(primary)),
    ...(await describeDefinition(primary, context)),
    detail: others.size > 0 ? `${detail} The change also sets ${[...others].join(", ")} to agree.` : detail,
    unconfirmed: listUnconfirmedDefinitions(...changed),
  };
  const remaining = await findRemainingHalfSetting(target, changed, context);
  return [
    addUnconfirmed(
      candidate,
      remaining && `\`${remaining.name}\` still selects half precision.`,
      ...(await listUnreadConfigs(target, definitions, context)),
    ),
  ];
}

async function findPrecisionSettings(context: RemedyContext): Promise<PrecisionSettings> {
  const { query, project, run } = context;
  const trace = createTraceContext(run);
  const trainer = {
    fp16: await findTrainingArgument("fp16", context),
    bf16: await findTrainingArgument("bf16", context),
  };
  const { file: deepSpeedFile } = await findDeepSpeedDefinitions([], context);
  const findFlags = async (dtype: "fp16" | "bf16"): Promise<ValueDefinition[]> => {
    const sections = DEEPSPEED_PRECISION_SECTIONS[dtype];
    const inDeepSpeed = await findDeepSpeedDefinitions(
      sections.map((section) => `${section}.enabled`),
      context,
    );
    // A script that calls DeepSpeed directly often has its own flag, with which it casts the inputs.
    const scriptFlags =
      deepSpeedFile && !trainer[dtype] ? await findEntryDefinitions((keys) => keys.join() === dtype, trace) : [];
    const all = [trainer[dtype] ?? [], scriptFlags, inDeepSpeed.settings].flat();
    return all.filter(({ value, isDerived }) => !isDerived && parseBoolean(value) !== undefined);
  };
  const [accelerator] = await findCalls(["Accelerator"], query, project);
  const argument = accelerator && findArgument(accelerator, "mixed_precision");
  const modes = [
    (argument ? await findExpressionDefinitions(argument, context) : []).slice(0, 1),
    (await findAccelerateDefinition("mixed_precision", context)) ?? [],
  ].flat();
  return { fp16: await findFlags("fp16"), bf16: await findFlags("bf16"), modes, trainer, deepSpeedFile };
}

/** Returns the `bf16` flags that are off, and a `bf16` section to insert if DeepSpeed's JSON file needs one. */
async function listBf16ToEnable(
  { fp16, bf16, deepSpeedFile }: PrecisionSettings,
  context: RemedyContext,
): Promise<ValueDefinition[]> {
  const disabled = bf16.filter(({ value }) => !parseBoolean(value));
  const { settings: declared } = await findDeepSpeedDefinitions(["bf16.enabled", "bfloat16.enabled"], context);
  const isEnabledInJson = fp16.some(({ range: place, value }) => place.file === deepSpeedFile && parseBoolean(value));
  if (deepSpeedFile === undefined || declared.length > 0 || !isEnabledInJson) return disabled;
  const { run } = context;
  const [section] = await createFileInsertion(
    deepSpeedFile,
    { name: "bf16.enabled", keys: ["bf16"], value: false },
    run,
  );
  if (!section?.insertion) return disabled;
  const { before, after } = section.insertion;
  return [...disabled, { ...section, insertion: { before: `${before}{"enabled": `, after: `}${after}` } }];
}

/** Renames the `TrainingArguments` field itself. Returns undefined where `fp16` is a name of the project's own. */
async function renameToBf16(
  { name, range: place, word, consumer }: ValueDefinition,
  { project, query }: RemedyContext,
): Promise<Change | undefined> {
  if (consumer) {
    const keyword = findKeywordArgument(consumer, "fp16");
    const identifier = keyword?.getField("value")?.type === "true" ? keyword.getField("name") : undefined;
    return identifier && { edits: [replaceNode(identifier, "bf16")] };
  }
  if (name.replace(/^--/, "") !== "fp16") return undefined;
  const text = (place.file === undefined ? query.run.command : (await project.read(place.file))?.text) ?? "";
  const start = text.lastIndexOf("fp16", word ? place.end - "fp16".length : place.start);
  const end = start + "fp16".length;
  if (start === -1 || !/^["']?[\s=:]*$/.test(text.slice(end, Math.max(end, place.start)))) return undefined;
  if (place.file === undefined) return { words: [{ start, end, words: ["bf16"] }] };
  return { edits: [replaceRange({ path: place.file, text }, start, end, "bf16")] };
}

/** Returns a precision setting outside `changed` that contradicts `target`, such as Lightning's `precision` or a `dtype` flag. */
async function findRemainingHalfSetting(
  target: "bf16" | "no",
  changed: ValueDefinition[],
  context: RemedyContext,
): Promise<ValueDefinition | undefined> {
  const contradicts = target === "no" ? /16|half/ : /^(?:16|fp16|float16|half)/;
  return (await findDefinitions("precision", context)).find(
    (definition) =>
      contradicts.test(String(definition.value)) &&
      !changed.some((other) => hasSameStart(other, definition)) &&
      // `addWeightChanges` handles the argument of `from_pretrained`.
      (!definition.consumer || getCalleeLastName(definition.consumer) !== "from_pretrained"),
  );
}

/** Returns a reason for each definition that could still select half precision, but could not be read. */
async function listUnreadConfigs(
  target: "bf16" | "no",
  { trainer, modes }: PrecisionSettings,
  context: RemedyContext,
): Promise<Reason[]> {
  const options = context.launch.launchers.find(({ name }) => name === "accelerate")?.options;
  const usesDefaultYaml = options && modes.length === 0 && !getOptionValue(options, "--config_file");
  return [
    target === "no" &&
      usesDefaultYaml &&
      "Accelerate's default configuration was not read, and may set `mixed_precision`.",
    (await isDeepSpeedFileMissing(context)) && "DeepSpeed's JSON file was not found, and its precision must match.",
    trainer.fp16 && !trainer.bf16 && "The value of `bf16` in the training arguments could not be traced.",
  ];
}
