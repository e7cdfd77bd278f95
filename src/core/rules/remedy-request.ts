import type { ShapeFacts } from "./shape-facts.ts";

/** These ids are public: they appear in JSON reports and on the command line. */
export type RemedyId =
  | "inspect"
  | "launch-blocking"
  | "nccl-debug"
  | "detect-anomaly"
  | "remove-debug-switch"
  | "expandable-segments"
  | "lower-size"
  | "gradient-checkpointing"
  | "evaluation-no-grad"
  | "detach-accumulated"
  | "offload-outputs"
  | "reduce-gathered-logits"
  | "fused-attention"
  | "remove-outer-broadcast"
  | "smaller-optimizer-state"
  | "no-preallocation"
  | "no-workers"
  | "fewer-workers"
  | "spawn-workers"
  | "main-guard"
  | "drop-last"
  | "no-pin-memory"
  | "full-precision"
  | "bf16"
  | "no-cudnn-benchmark"
  | "find-unused-parameters"
  | "non-reentrant-checkpoint"
  | "change-port"
  | "rename-override"
  | "rename-config-option"
  | "rename-target"
  | "rename-flag"
  | "rename-key"
  | "rename-metric"
  | "parse-number"
  | "create-directory"
  | "local-rank"
  | "unwrap-model"
  | "pad-token"
  | "lora-targets"
  | "keep-columns"
  | "label-column"
  | "match-strategies"
  | "optional-resume"
  | "longer-timeout"
  | "device-index"
  | "move-to-device"
  | "register-buffer"
  | "register-submodules"
  | "generator-device"
  | "cpu-lengths"
  | "cpu-dataset"
  | "native-architecture"
  | "slurm-memory"
  | "slurm-time"
  | "directive-memory"
  | "directive-time"
  | "class-count"
  | "zero-based-labels"
  | "ignore-index"
  | "bce-with-logits"
  | "resize-token-embeddings"
  | "vocabulary-size"
  | "position-limit"
  | "clamp-gather-index"
  | "out-of-place"
  | "no-grad-update"
  | "detach-state"
  | "eval-mode"
  | "train-mode"
  | "optimizer-step"
  | "zero-gradients"
  | "lower-learning-rate"
  | "unmask-labels"
  | "update-api"
  | "unify-lightning-imports"
  | "reshape"
  | "detach-cpu"
  | "use-launcher"
  | "long-targets"
  | "autocast-safe-bce"
  | "fewer-kernel-stages"
  | "clone-graph-output"
  | "attention-fallback"
  | "cublas-workspace"
  | "nondeterministic-warning"
  | "finite-mask-value"
  | "float-targets"
  | "cast-inputs"
  | "layer-input-size"
  | "flatten-samples"
  | "channels-first"
  | "target-shape"
  | "padding-collator"
  | "state-dict-prefix"
  | "state-dict-entry"
  | "skip-checkpoint-head"
  | "checkpoint-size"
  | "map-location"
  | "safe-globals";

/** The part of a training step that failed. */
export type Phase = "forward" | "backward" | "optimizer" | "loading" | "evaluation";

/** The values that an operation received, which must be from 0 to `limit` - 1. The counts are of distinct values. */
export interface ObservedIndexRange {
  minimum: number;
  maximum: number;
  limit: number;
  distinctCount: number;
  invalidCount: number;
  /** The range is that of the whole dataset, or of enough random samples. */
  isComplete: boolean;
}

/** A rule's proposal, with the facts from the log that the remedy needs. The remedy still checks the project. */
export interface RemedyRequest extends ShapeFacts {
  id: RemedyId;
  phase?: Phase;
  /** `lower-size`, `fewer-kernel-stages`: the factor by which the failing allocation must shrink, if the memory statistics show it. */
  shrink?: number;
  /** Out-of-memory remedies: the failed allocation plus the allocated memory, divided by the available memory. */
  demandRatio?: number;
  /** `lower-size`: the factor by which the batch must shrink, from the probe's measurements. */
  batchDivisor?: number;
  /** `detach-accumulated`: the probe measured that memory grows from step to step. */
  hasMeasuredGrowth?: boolean;
  /** `remove-outer-broadcast`: the size of the failed allocation. */
  requestedBytes?: number;
  /** `lower-size`: vLLM failed at startup, because its memory reservation has this fault. */
  vllmReservation?: "too-large" | "too-small";
  /** `lower-size`: the fraction of the GPU that vLLM reported as free. */
  freeFraction?: number;
  /** `full-precision`, `bf16`: the dtype that failed, where the error identifies it. */
  failingDtype?: "float16" | "bfloat16";
  /** `full-precision`, `bf16`: the dtype of the trainable weights, where `GradScaler` rejected it. */
  weightDtype?: "float16" | "bfloat16";
  /** The remedies for labels: the value that is out of range. It is the first such value, and may not be the largest. */
  label?: number;
  /** The remedies for labels and ids: what the probe measured. */
  indexRange?: ObservedIndexRange;
  /** `position-limit`: the length of the failing input, and the size of the position table. */
  sequenceLength?: number;
  positionCount?: number;
  /** `out-of-place`: the autograd node that the error names, without `Backward`. */
  gradFunction?: string;
  /** `update-api`: the id of the change in `frameworks/api-changes`. */
  apiChange?: string;
  /** `cast-inputs`, `float-targets`: the dtype that the operation received, and the one that it needs. */
  actualDtype?: string;
  expectedDtype?: string;
  /** `lower-learning-rate`: the log shows that the loss grew by orders of magnitude. */
  hasLossGrown?: boolean;
  /** `change-port`: the port that is in use. */
  port?: number;
  /** The configuration remedies: the key, attribute, metric or path that does not exist, or the rejected flags. */
  unknownName?: string;
  unknownNames?: string[];
  /** The configuration remedies: the metrics or required flags that the error lists. */
  knownNames?: string[];
  /** `longer-timeout`: the timeout that expired. */
  timeoutSeconds?: number;
  /** `device-index`: the requested index and the number of visible devices. */
  device?: number;
  deviceCount?: number;
  /** The device remedies: the operand that is on the CPU, where the error identifies it. */
  cpuOperand?: "weights" | "input" | "indexed" | "generator";
  /** `safe-globals`: the qualified name of the unsupported global. */
  global?: string;
  /** The build is ROCm's, whose environment variables have other names. */
  rocm?: boolean;
  /** Offer the remedy only if the project defines the parameter, with no manual fallback. */
  onlyIfFound?: boolean;
}
