import type { Framework } from "./framework.ts";

export const LIGHTNING_IMPORT = /^(?:import|from) (?:pytorch_)?lightning\b/m;
const LOGGER = /^(?:TensorBoard|CSV)Logger$/;

export const LIGHTNING: Framework = {
  packages: "(?:pytorch_)?lightning",
  backend: "torch",
  skipsVendoredCopy: true,
  checkpoints: {
    usage: LIGHTNING_IMPORT,
    name: /\.ckpt$/,
    directory: { arguments: [[/^ModelCheckpoint$/, "dirpath", 0]], key: /(?:^|\.)dirpath$/ },
    versionedDirectory: {
      logger: LOGGER,
      root: {
        arguments: [
          [LOGGER, "save_dir", 0],
          [/^Trainer$/, "default_root_dir"],
        ],
        key: /(?:^|\.)default_root_dir$/,
        defaultPath: ".",
      },
      experiment: { arguments: [[LOGGER, "name", 1]], defaultPath: "lightning_logs" },
    },
    resume: { method: "fit", receiver: /trainer/i, parameter: "ckpt_path", position: 4, cliClass: "LightningCLI" },
  },
};

/** Modules that only one major version of Lightning has. */
const VERSION_1_MODULES =
  /lightning(?:\/pytorch)?\/(?:loops\/(?:epoch\/|batch\/|base\.py)|plugins\/training_type\/|strategies\/ddp_spawn\.py)/;
const VERSION_2_MODULES =
  /lightning(?:\/pytorch)?\/loops\/(?:training_epoch_loop|optimization\/(?:automatic|manual))\.py/;
const DDP_STRATEGY = /^(ddp(?:_spawn|_fork|_notebook)?|auto)(_find_unused_parameters_false)?$/;

/** Returns Lightning's major version from the frame `paths` and the `message` of DDP's unused-parameter error. */
export function inferLightningVersion(paths: string[], message: string): 1 | 2 | undefined {
  if (paths.some((path) => VERSION_1_MODULES.test(path))) return 1;
  // Lightning 2 replaces PyTorch's message with its own.
  if (message.includes("your LightningModule has parameters") || paths.some((path) => VERSION_2_MODULES.test(path)))
    return 2;
  const passedThroughTrainer = paths.some((path) => /lightning(?:\/pytorch)?\/trainer\//.test(path));
  return passedThroughTrainer && message.includes("Expected to have finished reduction") ? 1 : undefined;
}

/**
 * Returns the strategy name that makes the failed `strategy` search for unused parameters, or undefined if there is none.
 * Lightning 1 searches by default and registers only `…_false` names. Lightning 2 needs `…_true`.
 */
export function getUnusedParameterStrategy(
  strategy: string,
  version: 1 | 2 | undefined,
): { name: string; isConfirmed: boolean } | undefined {
  const [, base, suffix] = DDP_STRATEGY.exec(strategy) ?? [];
  if (base === undefined) return undefined;
  if (version === 1) return suffix ? { name: base, isConfirmed: true } : undefined;
  // A name without the suffix cannot fail in this way under Lightning 1.
  return {
    name: `${base === "auto" ? "ddp" : base}_find_unused_parameters_true`,
    isConfirmed: version === 2 || !suffix,
  };
}
