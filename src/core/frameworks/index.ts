import { ACCELERATE } from "./accelerate.ts";
import { DEEPSPEED } from "./deepspeed.ts";
import { DETECTRON2 } from "./detectron2.ts";
import type { Backend, Framework } from "./framework.ts";
import { LIGHTNING } from "./lightning.ts";
import { MMENGINE } from "./mmengine.ts";
import { PYTORCH } from "./pytorch.ts";
import { TRANSFORMERS } from "./transformers.ts";
import { ULTRALYTICS } from "./ultralytics.ts";

/** Where a run uses several, the first one takes precedence. */
export const FRAMEWORKS: readonly Framework[] = [
  ...[TRANSFORMERS, LIGHTNING, MMENGINE, DETECTRON2, ULTRALYTICS, ACCELERATE, DEEPSPEED, PYTORCH],
  { packages: String.raw`torch\w{1,20}|fastai|timm|trl|peft|unsloth|vllm`, backend: "torch" },
  { packages: "fairseq", backend: "torch", skipsVendoredCopy: true },
  { packages: "diffusers", backend: "torch", isMultiBackend: true, skipsVendoredCopy: true },
  { packages: "jax|flax", backend: "jax" },
  { packages: "tensorflow|keras", backend: "tensorflow", skipsVendoredCopy: true },
  { packages: "cupy|paddle" },
];

/** Matches the dotted name of any framework's package or module. */
export const FRAMEWORK_MODULE = new RegExp(`^(?:${joinPackages(() => true)})(?:\\.|$)`);

/** Matches the directory name of a framework whose copy inside a workspace is not searched. */
export const VENDORED_PACKAGE = new RegExp(`^(?:${joinPackages(({ skipsVendoredCopy }) => skipsVendoredCopy)})$`);

/** Each backend with a regular expression source for the packages that indicate it, strongest evidence first. */
export const BACKEND_PACKAGES = [false, true]
  .flatMap((isWeak) =>
    (["torch", "jax", "tensorflow"] as const).map((name): [Backend, string] => [
      name,
      joinPackages(({ backend, isMultiBackend = false }) => backend === name && isMultiBackend === isWeak),
    ]),
  )
  .filter(([, packages]) => packages !== "");

function joinPackages(predicate: (framework: Framework) => boolean | undefined): string {
  return FRAMEWORKS.flatMap((framework) => (predicate(framework) ? [framework.packages] : [])).join("|");
}
