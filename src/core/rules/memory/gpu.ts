import type { LogExcerpt } from "../../log/stream/line.ts";
import { formatBytes } from "../../text/bytes.ts";
import { createStatusPattern, STATUS_TRIGGERS } from "../cuda/status.ts";
import { findErrorMessage, findFrame } from "../evidence.ts";
import { captureGroups, getMessage } from "../message.ts";
import type { Explanation } from "../explanation.ts";
import { defineRule, type MatchContext } from "../rule.ts";
import { Specificity } from "../traits.ts";
import { explainAllocatorStats } from "./gpu-allocator.ts";
import { analyzeDemand, type MemoryDemand } from "./gpu-demand.ts";
import { parseAllocatorStats, parseMpsStats, parseRequestedBytes } from "./gpu-stats.ts";

const ALLOCATOR =
  /(?:CUDA|[Cc]uda|GPU|HIP|XPU|NPU|MPS backend) out of memory|Invalid buffer size: \d|Allocation on device|OutOfMemoryError(?!: (?:Task|Java))|Tried to allocate [\d.]{1,20} [KMG]iB|Insufficient Memory \(0{1,8}8:kIOGPU|enough GPU RAM to fit the quantized|No available memory for the cache blocks|is less than desired GPU memory utilization|larger than the available KV cache memory|No executable batch size found|Out of memory error on GPU|Failed to allocate memory for requested buffer/;
const TENSORFLOW_OR_XLA =
  /OOM when allocating|Resource.?exhausted(?:Error)?: ?.{0,200}?(?:out of memory|failed to allocate|allocating device buffer|OOM)|Ran out of memory in memory space|^[\w.]{0,80}ResourceExhaustedError(?:: Graph execution error|.*(?:failed to allocate|out of memory))|Dst tensor is not initialized/i;
const LIBRARY =
  /_ALLOC_FAILED|DEVICE_ALLOCATION_FAILED|CURAND_STATUS_ALLOCATION_FAILED|cublas runtime error : resource allocation failed|miopenStatusAllocFailed|Failed to CUDA calloc|out of memory at line \d{1,6} in file|cudaMalloc fail|failed to cudaMalloc|cuda execution failed with error 2\b/;
/** Messages of other frameworks and extensions, which all name the device. */
const GENERIC_OOM =
  /\b(?:gpu|cuda|vram)\w{0,40}(?:Exception|Error): (?:\w{1,20} ){0,4}out of memory|(?:not enough|insufficient|out of) (?:free |available )?(?:GPU|CUDA|video|device) (?:video )?memory|\b(?:CUDA|GPU) OOM\b|out of vram/i;
/** The allocator queries NVML only to format an out-of-memory error, and the query fails on a MIG instance. */
const NVML_ASSERTION = /NVML_SUCCESS == .{0,200}CUDACachingAllocator/;
const CORRUPT_SIZE = "more than 1EB";
const RUNTIME = createStatusPattern("out of memory", "(?:out_?of_?memory|memoryallocation)");

export const memoryGpuRule = defineRule({
  kind: "memory.gpu",
  name: "GPU out of memory",
  about:
    "A GPU memory allocation failed. The memory statistics distinguish a workload that is too large, fragmentation, another process on the GPU, a per-process limit, and a single oversized tensor. The stack shows which phase failed: a smaller batch size helps in the forward pass, the backward pass and evaluation, but not in model loading or the optimizer step. `torch.cuda.empty_cache()` does not help, because PyTorch frees its cache before it raises the error.",
  priority: 10,
  triggers: [
    ...STATUS_TRIGGERS,
    "CUDA out of memory",
    "HIP out of memory",
    "XPU out of memory",
    "MPS backend out of memory",
    "OOM when allocating",
    "RESOURCE_EXHAUSTED: ",
    "_ALLOC_FAILED",
    "Failed to CUDA calloc",
    "out of memory at line ",
  ],
  match: (context) =>
    findErrorMessage(context, ALLOCATOR) ??
    findErrorMessage(context, TENSORFLOW_OR_XLA) ??
    findErrorMessage(context, NVML_ASSERTION) ??
    findErrorMessage(context, LIBRARY) ??
    findErrorMessage(context, RUNTIME) ??
    (context.failure && findErrorMessage(context, GENERIC_OOM)),
  // Desynchronized ranks read a corrupt size from each other.
  traits: ({ text }) => ({
    specificity: text.includes(CORRUPT_SIZE) ? Specificity.Symptom : Specificity.Definite,
    usesGpu: true,
  }),
  explain(error, context) {
    if (error.text.includes(CORRUPT_SIZE)) return explainCorruptSize(error);
    const stats = parseAllocatorStats(getMessage(context));
    return stats ? explainAllocatorStats(stats, error, context) : explainWithoutStats(error, context);
  },
});

type DefaultExplanation = Omit<Explanation, keyof MemoryDemand> & Omit<MemoryDemand, "when">;

function explainWithoutStats(error: LogExcerpt, context: MatchContext): Explanation {
  const message = getMessage(context);
  const { when, ...demand } = analyzeDemand(context, error);
  const request = parseRequestedBytes(message);
  const defaults: DefaultExplanation = {
    title: `GPU out of memory${when}${request ? `: tried to allocate ${formatBytes(request)}` : ""}`,
    verdict: "GPU memory is exhausted, and the log has no memory statistics.",
    confidence: "likely",
    ...demand,
  };
  if (/MPS|Invalid buffer size|kIOGPU/.test(message)) return explainMps(defaults, message);
  if (TENSORFLOW_OR_XLA.test(message)) return explainTensorFlowOrXla(defaults, message);
  const forTensor = [ALLOCATOR, NVML_ASSERTION, GENERIC_OOM].some((pattern) => pattern.test(message));
  return forTensor ? defaults : explainRuntimeAllocation(defaults, error, context);
}

function explainCorruptSize(error: LogExcerpt): Explanation {
  return {
    title: "Tried to allocate more than 1 EB",
    verdict: "The requested size is corrupt, so a smaller batch size will not help.",
    confidence: "likely",
    causes: [
      ["The ranks called mismatched collectives, so an object gather read unrelated data as a size.", error],
      ["A size overflowed or went negative in an extension."],
    ],
    advice: "Look for an earlier timeout, and check that all ranks call the same collectives in the same order.",
    remedies: [],
  };
}

function explainMps(defaults: DefaultExplanation, message: string): Explanation {
  const picture = parseMpsStats(message);
  return {
    ...defaults,
    verdict: picture
      ? `The MPS backend reached its limit of ${formatBytes(picture.total)} of unified memory.`
      : "The MPS backend cannot allocate a buffer of this size.",
    confidence: "certain",
    advice: [
      ...defaults.advice,
      "Do not set `PYTORCH_MPS_HIGH_WATERMARK_RATIO=0.0`: it adds no memory, and can freeze the machine.",
    ],
    picture,
  };
}

function explainTensorFlowOrXla(defaults: DefaultExplanation, message: string): Explanation {
  const [shape] = captureGroups(message, /tensor (?:with|of) shape ?(\[[\d, ]{1,80}\])/);
  const jax = /jax|Xla/i.test(message);
  return {
    ...defaults,
    verdict: shape
      ? `A tensor of shape \`${shape}\` did not fit in the remaining GPU memory.`
      : "The step needs more device memory than the framework could allocate.",
    confidence: "certain",
    advice: jax
      ? "`jax.checkpoint` reduces activation memory. From JAX 0.12 the pool grows to the whole GPU, unless `XLA_CLIENT_MEM_FRACTION` or `XLA_PYTHON_CLIENT_MEM_FRACTION` fixes its size or preallocation is off, so unset those. Earlier versions stop at 75%, which `XLA_PYTHON_CLIENT_MEM_FRACTION=.95` raises."
      : "TensorFlow preallocates nearly all GPU memory, so stop any other run or notebook that uses the GPU.",
    remedies: defaults.remedies.filter(({ id }) => id === "lower-size"),
  };
}

function explainRuntimeAllocation(defaults: DefaultExplanation, error: LogExcerpt, context: MatchContext): Explanation {
  const starting = findFrame(context, /_lazy_init|set_device|mem_get_info|init_process_group/);
  return {
    ...defaults,
    verdict:
      "The allocation failed in the driver or a library, outside PyTorch's allocator, so allocator settings will not help.",
    causes: [
      ["GPU memory was already exhausted by another job, or by ranks that all initialize on GPU 0.", error, starting],
      ...(starting ? [] : defaults.causes),
    ],
    advice: "Check `nvidia-smi` before the run starts, and choose a free GPU with `CUDA_VISIBLE_DEVICES`.",
    remedies: [{ id: "no-preallocation" }, ...(starting ? [] : defaults.remedies)],
  };
}
