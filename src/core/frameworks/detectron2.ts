import type { Framework } from "./framework.ts";

export const DETECTRON2: Framework = {
  packages: "detectron2",
  backend: "torch",
  parameterKeys: {
    "train-batch": String.raw`solver\.ims_per_batch|dataloader\.train\.total_batch_size`,
    "image-size": String.raw`input\.(?:min|max)_size_train`,
    proposals: String.raw`model\..*num_(?:[a-z]{1,12}_)?(?:proposals|queries)`,
    workers: String.raw`dataloader\.(?:train\.)?num_workers`,
    fp16: String.raw`(?:solver|train)\.amp\.enabled`,
    "cudnn-benchmark": String.raw`cudnn\.benchmark`,
  },
  skipsVendoredCopy: true,
  checkpoints: {
    usage: /^from detectron2\.(?:engine|checkpoint)\b/m,
    name: /^model_(?:\d+|final)\.pth$/,
    directory: { key: /^(?:OUTPUT_DIR|train\.output_dir)$/, defaultPath: "output" },
    resume: {
      pointerFile: "last_checkpoint",
      declaresFlag: true,
      flagUsage: /resume(?:=|_or_load\()args\.resume\b/,
      unconditionalUsage: /resume_or_load\((?:resume=True|True)?\)/,
    },
  },
};

/** The defaults of `get_cfg()`, by parameter id. */
export const DETECTRON2_DEFAULTS: Record<string, { name: string; keys: string[]; value: number }> = {
  "train-batch": { name: "IMS_PER_BATCH", keys: ["SOLVER", "IMS_PER_BATCH"], value: 16 },
  workers: { name: "NUM_WORKERS", keys: ["DATALOADER", "NUM_WORKERS"], value: 4 },
};
