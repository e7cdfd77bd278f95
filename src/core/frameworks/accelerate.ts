import type { Framework, PathSource } from "./framework.ts";

export const ACCELERATE: Framework = { packages: "accelerate", backend: "torch", skipsVendoredCopy: true };

/**
 * `accelerate launch` exports these parameters, from its flags or else from its YAML file, as environment variables.
 * `Trainer` falls back to `mixed_precision` when neither `fp16` nor `bf16` is set. With DeepSpeed it rejects a
 * `gradient_accumulation_steps` that differs from its own.
 */
export const ACCELERATE_PARAMETERS = {
  mixed_precision: { variable: "ACCELERATE_MIXED_PRECISION", yamlKey: "mixed_precision" },
  gradient_accumulation_steps: {
    variable: "ACCELERATE_GRADIENT_ACCUMULATION_STEPS",
    yamlKey: "deepspeed_config.gradient_accumulation_steps",
  },
};

/** Without a path, `save_state` writes the directory `name` to `checkpoints` in the `project` directory. */
export const ACCELERATE_SAVE = {
  method: "save_state",
  name: /^checkpoint_\d+$/,
  lastFile: /^random_states_\d+\.pkl$/,
  projectUsage: /ProjectConfiguration/,
  project: { arguments: [[/^ProjectConfiguration$/, "project_dir", 0]] } satisfies PathSource,
};
