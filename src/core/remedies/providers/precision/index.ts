import { bf16 } from "./bf16.ts";
import { fullPrecision } from "./full-precision.ts";
import { finiteMaskValue } from "./finite-mask-value.ts";
import { nondeterministicWarning } from "./nondeterministic-warning.ts";
import { cublasWorkspace } from "./cublas-workspace.ts";
import { attentionFallback } from "./attention-fallback.ts";
import { cloneGraphOutput } from "./clone-graph-output.ts";
import { fewerKernelStages } from "./fewer-kernel-stages.ts";
import { autocastSafeBce } from "./autocast-safe-bce.ts";

export const precision = {
  bf16,
  "full-precision": fullPrecision,
  "finite-mask-value": finiteMaskValue,
  "nondeterministic-warning": nondeterministicWarning,
  "cublas-workspace": cublasWorkspace,
  "attention-fallback": attentionFallback,
  "clone-graph-output": cloneGraphOutput,
  "fewer-kernel-stages": fewerKernelStages,
  "autocast-safe-bce": autocastSafeBce,
};
