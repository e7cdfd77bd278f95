import { FRAMEWORKS } from "../../frameworks/index.ts";
import type { Scalar } from "../../syntax/offset-range.ts";
import type { ParameterId } from "./definition.ts";

export type DataSplit = "train" | "eval";

export interface ParameterSpec {
  /** The names that projects give it, in snake case. */
  names: RegExp;
  /** Matches the text of every Python file that defines the parameter. */
  prefilter: RegExp;
  /** The `parameterKeys` of every framework. They need no consumer in the project. */
  frameworkKeys?: RegExp;
  /** Sections of a configuration in which the name means something else. */
  excludedSections?: RegExp;
  /** The argument of a data loader that takes it. */
  loaderArgument?: { name: string; position?: number };
  /** Calls that take it as their first argument. */
  positionalCallees?: RegExp;
  /** A `name` that only identifies the parameter where the run's code also matches `needs`. */
  ambiguous?: { name: RegExp; needs: RegExp };
  accepts: (value: Scalar) => boolean;
  /** Set where a remedy lowers it. A `loader` size is independent of the model, and an `input` size shapes it. */
  sizeKind?: "loader" | "input";
  split?: DataSplit;
}

const isCount = (value: Scalar): boolean => Number.isInteger(value) && Number(value) >= 0;
const isSize = (value: Scalar): boolean => isCount(value) && value !== 0;
export const isBoolean = (value: Scalar): boolean => typeof value === "boolean" || value === 0 || value === 1;
const isText = (value: Scalar): boolean => typeof value === "string";

const SPLITS = "train|training|trn|tr|eval|evaluation|val|valid|validation|test|dev|infer|inference|predict";
const BATCH =
  `^(?:(?:per_(?:device|gpu)|total|global|micro|mini|ppo|local|device|${SPLITS})_){0,3}` +
  "(?:(?:mini|micro)?_?batch(?:_?size|_sz)?|bs|bsz|(?:ims|imgs|images)_per_(?:batch|gpu)|(?:samples|videos)_per_gpu|" +
  `max_(?:sentences|tokens))(?:_(?:per_(?:gpu|device|card)|gpu|${SPLITS}))?$`;

const createBatchSpec = (split: DataSplit): ParameterSpec => ({
  names: new RegExp(BATCH),
  prefilter: /batch|\bbsz?\b|_bs\b|per_gpu|max.tokens/i,
  excludedSections: /auto_scale|export|onnx|scheduler|generat|roi_heads|rpn/,
  loaderArgument: { name: "batch_size", position: 1 },
  sizeKind: "loader",
  positionalCallees: /^(?:padded_)?batch$/,
  accepts: isSize,
  split,
});

export const PARAMETERS: Record<ParameterId, ParameterSpec> = {
  "train-batch": createBatchSpec("train"),
  "eval-batch": createBatchSpec("eval"),
  "global-batch": { names: /^train_batch_size$/, prefilter: /["']train_batch_size["']/, accepts: isSize },
  accumulation: {
    names:
      /^(?:(?:num_)?(?:grad(?:ient)?_)?acc(?:um(?:ulat(?:e|ion))?)?_(?:steps?|iters?|freq|every|grad|count)|(?:grad(?:ient)?_)?accum(?:ulat(?:e|ion))?|accumulate_grad_batches|accumulative_counts|cumulative_iters|update_freq|grad_acc)$/,
    prefilter: /accum|acc_step|grad_acc|update.freq/i,
    accepts: isSize,
  },
  "sequence-length": {
    sizeKind: "input",
    names:
      /^(?:(?:model_|train_)?max_(?:seq(?:uence)?_|source_|src_|input_|text_|token_|doc_|document_|passage_|completion_|response_)?len(?:gth)?|seq(?:uence)?_?len(?:gth)?|maxlen|max_(?:seq|tokens)|block_size|cutoff_len|(?:max_)?(?:context|ctx)(?:_(?:len(?:gth)?|size|window|tokens))?|n_ctx|bptt|(?:num_?|n_?)(?:frames|points?)|clip_len(?:gth)?)$/,
    prefilter:
      /max[_-]?(?:\w{3,10}[_-])?(?:len|seq|tokens)|seq(?:uence)?.?len|block.size|cutoff.len|context[ _-][=lswt]|ctx|bptt|n(?:um)?.?(?:frames|point)|clip.len/i,
    excludedSections: /generat|drop|quant/,
    accepts: isSize,
    split: "train",
  },
  "image-size": {
    sizeKind: "input",
    names:
      /^(?:train_)?(?:(?:img|image|im|input|crop|load|fine|patch|tile|spatial)_?(?:size|sz|side|res|resolution|scale|shape)|img|crop|resolution|roi_size|(?:min|max)_size_train)$/,
    prefilter:
      /(?:img|image|im|input|crop|load|roi|patch|tile|spatial).?(?:size|sz|side|res|shape)|resolution|Resize|Crop/i,
    positionalCallees: /^(?:Resize|RandomResizedCrop|RandomCrop|CenterCrop)$/,
    ambiguous: { name: /input/i, needs: /Resize|Crop|create_transform|resize\(/ },
    // A smaller patch is a transformer's token, which takes more memory when it shrinks.
    accepts: (value) => isCount(value) && Number(value) > 64,
    split: "train",
  },
  "max-pixels": {
    sizeKind: "input",
    names: /^(?:image_)?max_pixels$/,
    prefilter: /max.pixels/i,
    accepts: isSize,
    split: "train",
  },
  "min-pixels": {
    sizeKind: "input",
    names: /^(?:image_)?min_pixels$/,
    prefilter: /min.pixels/i,
    accepts: isSize,
    split: "train",
  },
  "class-count": {
    names: /^(?:n|num)_(?:classes|labels)$/,
    prefilter: /n(?:um)?.?(?:classes|labels)/i,
    accepts: isSize,
  },
  proposals: {
    sizeKind: "input",
    names: /^(?:num|n|max)_(?:[a-z]{1,12}_)?(?:proposals?|quer(?:y|ies))$/,
    prefilter: /proposals|quer(?:y|ies)/i,
    accepts: isSize,
  },
  workers: {
    names: new RegExp(
      `^(?:(?:data_?loader|loader|data|${SPLITS})_){0,2}(?:(?:num|n|nb|max)_?)?(?:(?:data|loader)_)?(?:workers?|nw)(?:_per_gpu|_(?:${SPLITS}))?$`,
    ),
    prefilter: /workers?\b/i,
    loaderArgument: { name: "num_workers", position: 5 },
    sizeKind: "loader",
    accepts: isCount,
    split: "train",
  },
  "persistent-workers": createLoaderSpec("persistent_workers", isBoolean),
  "prefetch-factor": { ...createLoaderSpec("prefetch_factor", isSize), sizeKind: "loader" },
  "multiprocessing-context": createLoaderSpec("multiprocessing_context", isText),
  "pin-memory": {
    ...createLoaderSpec("pin_memory", isBoolean),
    names: /^(?:dataloader_|use_)?pin_mem(?:ory)?$/,
    prefilter: /pin.mem/i,
  },
  "drop-last": createLoaderSpec("drop_last", isBoolean),
  fp16: {
    names:
      /^(?:(?:use|enable|with|native|apex|memory_efficient)_)?(?:fp16|amp|half|half_precision|mixed_precision|autocast)(?:_(?:enabled?|run|training))?$/,
    prefilter: /fp16|amp\b|amp_|half|mixed.precision/i,
    accepts: isBoolean,
  },
  bf16: {
    names: /^(?:(?:use|enable)_)?(?:bf16|bfloat16)(?:_enabled?)?$/,
    prefilter: /bf16|bfloat16/i,
    accepts: isBoolean,
  },
  precision: {
    names: /^(?:(?:mixed|amp|train|training)_)?precision$|^(?:(?:amp|autocast|torch|compute)_)?dtype$/,
    prefilter: /precision|dtype[\t ]*(?::[\t ]*\w+[\t ]*)?=[\t ]*["']|-dtype/i,
    accepts: (value) => /^(?:b?f(?:p|loat))?(?:16|32)(?:-mixed|-true)?$|^(?:no|amp|half)$/.test(String(value)),
  },
  "gradient-checkpointing": {
    names: /^(?:(?:use|enable)_)?(?:grad(?:ient)?|activation)_(?:checkpoint(?:ing)?|ckpt)$|^use_checkpoint$|^with_cp$/,
    prefilter: /(?:grad(?:ient)?|activation|use).c(?:heckpoint|kpt)/i,
    accepts: isBoolean,
  },
  "find-unused-parameters": {
    names: /^(?:ddp_)?find_unused(?:_param(?:eter)?s)?$/,
    prefilter: /find.unused/i,
    accepts: isBoolean,
  },
  strategy: { names: /^strategy$/, prefilter: /strategy/, accepts: (value) => /^(?:ddp|auto)/.test(String(value)) },
  "cudnn-benchmark": {
    names: /^cudnn_benchmark$/,
    prefilter: /cudnn.benchmark/i,
    accepts: isBoolean,
  },
  port: {
    names: /^(?:(?:master|main_process|dist|ddp|distributed|tcp)_)?port$|^dist_url$|^init_method$/,
    prefilter: /\bport\b|_port|dist.url|init.method/i,
    excludedSections: /visdom|tensorboard|server|wandb/,
    accepts: (value) => /(?:^|:)\d{4,5}$/.test(String(value)),
  },
  timeout: {
    names: /^(?:ddp|dist|distributed|nccl)_timeout(?:_s(?:ec(?:onds)?)?)?$/,
    prefilter: /(?:ddp|dist|distributed|nccl).timeout/i,
    accepts: isSize,
  },
  device: {
    names: /^(?:(?:cuda|gpu)_)?devices?(?:_(?:ids?|index|idx))?$|^(?:gpu|cuda)s?(?:_?(?:ids?|index|idx|num))?$/,
    prefilter: /gpu|device|cuda/i,
    accepts: (value) => isCount(value) || (isText(value) && /^(?:cuda:)?\d[\d,]*$/.test(String(value))),
  },
};

for (const [parameter, spec] of Object.entries(PARAMETERS)) {
  const sources = FRAMEWORKS.flatMap(({ parameterKeys }) => parameterKeys?.[parameter] ?? []);
  if (sources.length > 0) spec.frameworkKeys = new RegExp(`^(?:${sources.join("|")})$`);
}

function createLoaderSpec(name: string, accepts: ParameterSpec["accepts"]): ParameterSpec {
  return {
    names: new RegExp(`^(?:dataloader_)?${name}$`),
    prefilter: new RegExp(name.replace("_", "."), "i"),
    loaderArgument: { name },
    accepts,
    split: "train",
  };
}

/** Returns whether `keys` identify the parameter of `spec`. `amp.enabled` is identified by its section. */
export function matchesParameter(spec: ParameterSpec, keys: readonly string[]): boolean {
  const names = keys.map(toSnakeCase);
  const [last = "", section = ""] = names.toReversed();
  if (spec.excludedSections?.test(names.slice(0, -1).join("."))) return false;
  return (
    spec.names.test(/^enabled?$/.test(last) ? section : last) || (spec.frameworkKeys?.test(names.join(".")) ?? false)
  );
}

export function toSnakeCase(name: string): string {
  return name
    .replace(/^[-_]+/, "")
    .replace(/(?<=[a-z])(?=[A-Z])|-/g, "_")
    .toLowerCase();
}

/** Returns the split that the names in `text` indicate, or undefined if they indicate neither or both. */
export function inferSplit(text: string): DataSplit | undefined {
  const words = new Set(toSnakeCase(text).split(/[^a-z]+/));
  const hasWord = (pattern: RegExp): boolean => [...words].some((word) => pattern.test(word));
  const isTrain = hasWord(/^(?:train(?:ing|set|loader|data|ds)?|trn|fit)$/);
  const isEval = hasWord(
    /^(?:(?:val|valid|test|eval)(?:set|loader|data|ds)?|validat(?:e|ion)|evaluat(?:e|ion)|dev|infer(?:ence)?|predict)$/,
  );
  return isTrain === isEval ? undefined : isTrain ? "train" : "eval";
}

/** Returns the split of the innermost key that has one: `train.val_batch_size` is for evaluation. */
export function inferKeySplit(keys: readonly string[]): DataSplit | undefined {
  return keys.map(inferSplit).findLast((split) => split !== undefined);
}

/** Returns the `items` of the `expected` split, else those of no split, else all of them if `allowsOtherSplit`. */
export function filterBySplit<T>(
  items: T[],
  expected: DataSplit | undefined,
  split: (item: T) => DataSplit | undefined,
  allowsOtherSplit = false,
): T[] {
  if (expected === undefined) return items;
  const groups = [expected, undefined].map((value) => items.filter((item) => split(item) === value));
  return groups.find((group) => group.length > 0) ?? (allowsOtherSplit ? items : []);
}
