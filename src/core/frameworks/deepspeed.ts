import type { Framework } from "./framework.ts";

export const DEEPSPEED: Framework = {
  packages: "deepspeed",
  backend: "torch",
  parameterKeys: {
    "train-batch": "train_micro_batch_size_per_gpu",
    accumulation: "gradient_accumulation_steps",
    fp16: String.raw`fp16\.enabled`,
  },
  skipsVendoredCopy: true,
};

export const DEEPSPEED_MICRO_BATCH_KEY = "train_micro_batch_size_per_gpu";

/** Matches the dotted keys that identify a JSON file as a DeepSpeed configuration. */
export const DEEPSPEED_KEY = /^(?:train_micro_batch_size_per_gpu$|zero_optimization\b|(?:fp16|bf16)\.enabled$)/;

/** The sections whose `enabled` key selects each dtype. At most one dtype may be enabled. */
export const DEEPSPEED_PRECISION_SECTIONS = { fp16: ["fp16"], bf16: ["bf16", "bfloat16"] };

/** Matches Python source that may contain a DeepSpeed configuration as a dictionary. */
export const DEEPSPEED_DICTIONARY = /["'](?:zero_optimization|train_micro_batch_size_per_gpu|(?:fp16|bf16)["']: ?\{)/;
