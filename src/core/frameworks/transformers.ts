import type { Framework } from "./framework.ts";

const ARGUMENTS_CLASS = /TrainingArguments$|^(?:SFT|DPO|GRPO|ORPO|KTO|Reward)Config$/;

export const TRANSFORMERS = {
  packages: "transformers",
  backend: "torch",
  parameterKeys: {
    "train-batch": "per_(?:device|gpu)_train_batch_size",
    "eval-batch": "per_(?:device|gpu)_eval_batch_size",
    accumulation: "gradient_accumulation_steps",
    workers: "dataloader_num_workers",
    "persistent-workers": "dataloader_persistent_workers",
    "prefetch-factor": "dataloader_prefetch_factor",
    "multiprocessing-context": "dataloader_multiprocessing_context",
    "pin-memory": "dataloader_pin_memory",
    "drop-last": "dataloader_drop_last",
  },
  isMultiBackend: true,
  skipsVendoredCopy: true,
  trainer: {
    prefilterPattern: /TrainingArguments|(?:SFT|DPO|GRPO|ORPO|KTO|Reward)Config/,
    callee: ARGUMENTS_CLASS,
    arguments: {
      "train-batch": ["per_device_train_batch_size", 8],
      "eval-batch": ["per_device_eval_batch_size", 8],
      accumulation: ["gradient_accumulation_steps", 1],
      workers: ["dataloader_num_workers", 0],
      "drop-last": ["dataloader_drop_last", false],
      "pin-memory": ["dataloader_pin_memory", true],
      "gradient-checkpointing": ["gradient_checkpointing", false],
      timeout: ["ddp_timeout", 1800],
    },
  },
  checkpoints: {
    usage: /TrainingArguments|HfArgumentParser|TrlParser|(?:SFT|DPO|GRPO|KTO|ORPO|Reward)Config/,
    framePath: /transformers.trainer\.py/,
    name: /^checkpoint-\d+$/,
    lastFile: /^trainer_state\.json$/,
    directory: {
      arguments: [[ARGUMENTS_CLASS, "output_dir", 0]],
      key: /(?:^|\.)output_dir$/,
      defaultPath: "trainer_output",
      needsCall: true,
    },
    resume: {
      method: "train",
      receiver: /trainer(?:\(|$)/i,
      parameter: "resume_from_checkpoint",
      position: 0,
      flagParser: { usage: /HfArgumentParser|TrlParser/, requiredFlag: "--output_dir" },
      newest: { call: "get_last_checkpoint(", unless: "overwrite_output_dir" },
      // Versions 4.36 to 4.57 read the batch size from `trainer_state.json`.
      batchSizeRestore: {
        file: "config.json",
        pattern: /"transformers_version": "4\.(?:3[6-9]|[45]\d)\./,
        message:
          "This version of Transformers restores the old batch size when it resumes. To resume, first change `train_batch_size` in the checkpoint's `trainer_state.json`.",
      },
    },
  },
} satisfies Framework;

/** Matches `TrainingArguments` and its subclasses by name. */
export const TRAINING_ARGUMENTS_CLASS = /TrainingArguments$/;

/** Matches source that fills `TrainingArguments` from flags or from a configuration file. */
export const TRAINING_ARGUMENTS_PARSER = /(?:HfArgument|H4Argument|Trl)Parser\(/;

/** The defaults of the `TrainingArguments` fields that remedies change. */
export const TRAINING_ARGUMENT_DEFAULTS = {
  fp16: false,
  bf16: false,
  gradient_accumulation_steps: 1,
  eval_accumulation_steps: 0,
  optim: "adamw_torch",
};

/**
 * The names of the weights' dtype in `from_pretrained` and in a checkpoint's `config.json`. Transformers 4 loads float32
 * by default, and 5 loads the checkpoint's dtype. `dtype` exists from 4.56; `torch_dtype` works in both major versions.
 */
export const DTYPE_ARGUMENTS = { current: "dtype", portable: "torch_dtype" };

/** Returns the major version of Transformers that `logText` shows, or undefined. */
export function findTransformersMajorVersion(logText: string): number | undefined {
  const printed = /\btransformers(?:_version"| version)?[-=: "]{1,4}(\d)\.\d/i.exec(logText)?.[1];
  if (printed) return Number(printed);
  return /^(?:\[transformers\] |Loading weights: )/m.test(logText) ? 5 : undefined;
}

/** `TrainingArguments` and its common subclasses. */
export const TRAINING_ARGUMENTS_CLASS_NAMES = [
  "TrainingArguments",
  "Seq2SeqTrainingArguments",
  "SFTConfig",
  "DPOConfig",
  "GRPOConfig",
];

/** Matches the columns that `Trainer` keeps because most models accept them. */
export const MODEL_INPUT_NAMES =
  /^(?:input_ids|attention_mask|token_type_ids|position_ids|pixel_values|input_values|labels?|label_ids)$/;
