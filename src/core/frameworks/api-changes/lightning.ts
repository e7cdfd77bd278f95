import {
  convertToBoolean,
  defineKeywords,
  defineNames,
  isExpression,
  selectValue,
  type ApiChange,
  type ArgumentValue,
  type Keywords,
} from "./api-change.ts";

const library = "Lightning";
export const LIGHTNING_PACKAGES = ["lightning.pytorch", "pytorch_lightning"] as const;

const qualify = (name: string): string[] => LIGHTNING_PACKAGES.map((module) => `${module}.${name}`);
const TRAINER = qualify("Trainer");
const MOVED_NAMES = {
  "core.lightning": "core.module",
  "utilities.seed.seed_everything": "seed_everything",
  "utilities.distributed.rank_zero_only": "utilities.rank_zero_only",
  "utilities.distributed.rank_zero_info": "utilities.rank_zero_info",
  "utilities.cli": "cli",
  "callbacks.base": "callbacks.callback",
  "loggers.LightningLoggerBase": "loggers.Logger",
  "loggers.base.LightningLoggerBase": "loggers.Logger",
  "callbacks.ProgressBarBase": "callbacks.ProgressBar",
  "plugins.DDPPlugin": "strategies.DDPStrategy",
  "plugins.DeepSpeedPlugin": "strategies.DeepSpeedStrategy",
  profiler: "profilers",
};

export const LIGHTNING_CHANGES: ApiChange[] = [
  ...defineKeywords(
    { library, version: "2.0", since: "1.7", callees: TRAINER },
    {
      gpus: convertGpus,
      num_processes: (value) => ({ accelerator: "cpu", devices: value }),
      tpu_cores: (value): Keywords => (value === null ? {} : { accelerator: "tpu", devices: value }),
      auto_select_gpus: null,
      move_metrics_to_cpu: null,
      amp_backend: null,
      amp_level: null,
      // Both only took effect in `trainer.tune()`.
      auto_lr_find: null,
      auto_scale_batch_size: null,
      track_grad_norm: null,
    },
  ),
  ...defineKeywords({ library, version: "2.0", callees: TRAINER }, { replace_sampler_ddp: "use_distributed_sampler" }),
  ...defineKeywords(
    { library, version: "2.0", since: "1.5", callees: TRAINER, destination: { method: "fit" } },
    { resume_from_checkpoint: (value): Keywords => (value === null ? {} : { ckpt_path: value }) },
  ),
  ...defineKeywords(
    { library, version: "1.7", callees: TRAINER },
    {
      progress_bar_refresh_rate: (value) => ({ enable_progress_bar: value === null || convertToBoolean(value) }),
      weights_summary: (value) => ({ enable_model_summary: convertToBoolean(value) }),
      checkpoint_callback: (value) => (isExpression(value) ? undefined : { enable_checkpointing: value }),
      terminate_on_nan: "detect_anomaly",
      flush_logs_every_n_steps: null,
      log_gpu_memory: null,
      process_position: null,
    },
  ),
  ...defineKeywords(
    { library, version: "1.5", callees: TRAINER },
    {
      distributed_backend: (value): Keywords | undefined =>
        value === null ? {} : value === "dp" ? undefined : { strategy: value },
      reload_dataloaders_every_epoch: (value) => ({ reload_dataloaders_every_n_epochs: selectValue(value, 1, 0) }),
    },
  ),
  ...defineKeywords(
    { library, version: "1.5", callees: qualify("callbacks.ModelCheckpoint") },
    { period: "every_n_epochs", every_n_val_epochs: "every_n_epochs" },
  ),
  ...defineKeywords(
    { library, version: "1.6", callees: qualify("Trainer.fit") },
    { train_dataloader: "train_dataloaders" },
  ),
  ...defineKeywords({ library, version: "1.6", callees: qualify("Trainer.test") }, { test_dataloaders: "dataloaders" }),
  ...defineKeywords(
    { library, version: "1.6", callees: qualify("Trainer.validate") },
    { val_dataloaders: "dataloaders" },
  ),
  ...LIGHTNING_PACKAGES.flatMap((module) =>
    defineNames(
      { library, version: "1.8" },
      Object.fromEntries(
        Object.entries(MOVED_NAMES).map(([old, current]) => [`${module}.${old}`, `${module}.${current}`]),
      ),
    ),
  ),
  ...Object.entries({ training: "train", validation: "validation", test: "test" }).map(
    ([prefix, stage]): ApiChange => ({
      type: "epoch-hook",
      library,
      version: "2.0",
      name: `${prefix}_epoch_end`,
      stage,
    }),
  ),
  ...["validation", "test", "predict"].flatMap((stage) =>
    ["start", "end"].map((event) => defineSignature(`on_${stage}_batch_${event}`, "dataloader_idx", "default")),
  ),
  { ...defineSignature("on_train_batch_start", "dataloader_idx", "remove"), version: "1.7" },
  { ...defineSignature("on_train_batch_end", "dataloader_idx", "remove"), version: "1.7" },
  defineSignature("lr_scheduler_step", "optimizer_idx", "remove"),
  defineSignature("optimizer_zero_grad", "optimizer_idx", "remove"),
  defineSignature("on_before_optimizer_step", "optimizer_idx", "remove"),
  defineSignature("on_before_optimizer_step", "opt_idx", "remove"),
];

function convertGpus(value: ArgumentValue): Keywords {
  if (!isExpression(value)) return value ? { accelerator: "gpu", devices: value } : { accelerator: "cpu" };
  if (value.code.startsWith("[")) return { accelerator: "gpu", devices: value };
  if (/^\(1 if torch\.cuda\.is_available\(\) else (?:0|None)\)$/.test(value.code))
    return { accelerator: "auto", devices: 1 };
  return { accelerator: selectValue(value, "gpu", "cpu"), devices: { code: `${value.code} or 1` } };
}

function defineSignature(name: string, parameter: string, action: "default" | "remove"): ApiChange {
  return {
    type: "signature",
    library,
    version: "2.0",
    base: "lightning.pytorch.LightningModule",
    name,
    parameter,
    action,
  };
}
