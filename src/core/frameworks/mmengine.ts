import type { Framework } from "./framework.ts";

export const MMENGINE: Framework = {
  packages: "mm(?:cv|engine|det(?:3d)?|seg|pose|action|cls|pretrain|ocr|rotate)",
  backend: "torch",
  parameterKeys: {
    "train-batch": String.raw`train_dataloader\.batch_size|data\.samples_per_gpu`,
    "eval-batch": String.raw`val_dataloader\.batch_size`,
    accumulation: String.raw`optim_wrapper\.accumulative_counts`,
    workers: String.raw`train_dataloader\.num_workers|data\.workers_per_gpu`,
    "persistent-workers": String.raw`train_dataloader\.persistent_workers`,
    "prefetch-factor": String.raw`train_dataloader\.prefetch_factor`,
    "multiprocessing-context": String.raw`train_dataloader\.multiprocessing_context`,
    "pin-memory": String.raw`train_dataloader\.pin_memory`,
    "drop-last": String.raw`train_dataloader\.drop_last`,
  },
  skipsVendoredCopy: true,
  checkpoints: {
    usage: /^from mmengine(?:\.runner)? import .*Runner/m,
    name: /^(?:epoch|iter)_\d+\.pth$/,
    directory: { key: /^work_dir$/, defaultPath: getDefaultWorkDirectory },
    resume: { pointerFile: "last_checkpoint", flagUsage: /\.resume\b/ },
  },
};

function getDefaultWorkDirectory(commandArguments: string[]): string {
  const config = commandArguments.find((argument) => argument.endsWith(".py")) ?? "";
  return `work_dirs/${config.slice(config.lastIndexOf("/") + 1, -".py".length)}`;
}
