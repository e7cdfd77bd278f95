import type { LogExcerpt } from "../../log/stream/line.ts";
import { formatBytes, GIB } from "../../text/bytes.ts";
import { createCause } from "../evidence.ts";
import { findWindowsFrame, isRocm } from "../indicators.ts";
import { getMessage } from "../message.ts";
import type { Explanation } from "../explanation.ts";
import type { MatchContext } from "../rule.ts";
import { analyzeDemand, requestBroadcastRemoval, type MemoryDemand } from "./gpu-demand.ts";
import { parseProcessUsage, type GpuMemoryStats } from "./gpu-stats.ts";

/** The maximum size of a CUDA context and its libraries, in addition to PyTorch's allocations. */
const CONTEXT_BYTES = 2 * GIB;
/** A request above this multiple of the GPU's capacity indicates a wrong shape, not a large batch. */
const MAX_REQUEST_RATIO = 16;

interface OomContext {
  stats: GpuMemoryStats;
  demand: MemoryDemand;
  error: LogExcerpt;
  context: MatchContext;
}

/** Classifies an out-of-memory error from the allocator's statistics. */
export function explainAllocatorStats(stats: GpuMemoryStats, error: LogExcerpt, context: MatchContext): Explanation {
  const { total, allocated, reserved, others, free, requested } = stats;
  const demand = analyzeDemand(context, error, (allocated + requested) / Math.min(total, stats.allowed ?? total));
  const oom = { stats, demand, error, context };
  const { when, ...defaults } = demand;
  return {
    title: `GPU out of memory${when}: tried to allocate ${formatBytes(requested)}`,
    verdict: `PyTorch has allocated ${formatBytes(allocated)} of the GPU's ${formatBytes(total)}, and ${formatBytes(free)} is free.`,
    confidence: "certain",
    // With system memory fallback, as on Windows, the allocated size can exceed the GPU's capacity.
    picture: allocated <= total ? { type: "memory", total, allocated, reserved, others, free, requested } : undefined,
    ...defaults,
    ...(explainOversizedTensor(oom) ?? explainMemoryCap(oom) ?? explainExternalUsage(oom) ?? explainFragmentation(oom)),
  };
}

function explainOversizedTensor({ stats, demand, error, context }: OomContext): Partial<Explanation> | undefined {
  if (stats.requested <= stats.total) return undefined;
  const requestRatio = stats.requested / stats.total;
  const isImplausible = requestRatio > MAX_REQUEST_RATIO;
  const shape = createCause(
    "An operation creates a far larger tensor than intended: a broadcast such as `[N, 1]` with `[N]`, or an N × N matrix.",
    error,
  );
  return {
    title: `GPU out of memory: tried to allocate ${formatBytes(stats.requested)} on a ${formatBytes(stats.total)} GPU`,
    verdict: `A single allocation is ${requestRatio.toFixed(isImplausible ? 0 : 1)} times the GPU's capacity, so freeing memory or tuning the allocator cannot help.`,
    causes: isImplausible ? [shape] : [...demand.causes, shape],
    advice: "Print the input shapes at the failing line. If they are correct, compute the result in chunks.",
    remedies: isImplausible ? [requestBroadcastRemoval(context)] : demand.remedies,
  };
}

function explainMemoryCap({ stats, demand, error }: OomContext): Partial<Explanation> | undefined {
  const { allowed, allocated, reserved, requested, total } = stats;
  if (allowed === undefined || allowed >= total || allocated + reserved + requested <= allowed) return undefined;
  return {
    title: `GPU out of memory: the process is capped at ${formatBytes(allowed)}`,
    verdict: `The GPU has ${formatBytes(total)}, but this process has a lower memory limit.`,
    causes: [["`torch.cuda.set_per_process_memory_fraction` set the limit.", error], ...demand.causes],
    advice: "Raise the fraction or remove the call, unless the GPU is shared on purpose.",
  };
}

function explainExternalUsage({ stats, demand, error, context }: OomContext): Partial<Explanation> | undefined {
  const { others, total, allocated, reserved, free } = stats;
  if (others <= CONTEXT_BYTES || others <= total / 5) return undefined;
  const used = parseProcessUsage(getMessage(context), stats);
  const inside = used !== undefined && used - allocated - reserved > total - free - used;
  const holder = inside
    ? "Another library in this process is using it. TensorFlow and JAX preallocate most GPU memory at startup."
    : "Another process is using it: another job, a stale run or notebook, or other ranks on the same GPU.";
  return {
    title: `GPU out of memory: ${formatBytes(others)} of ${formatBytes(total)} is used ${inside ? "outside PyTorch" : "by another process"}`,
    verdict: `PyTorch has allocated only ${formatBytes(allocated)}, so the run may fit with exclusive use of the GPU.`,
    confidence: "likely",
    causes: [[holder, error], ...demand.causes],
    advice: inside
      ? "Hide the GPU from that library, or set `TF_FORCE_GPU_ALLOW_GROWTH=true` or `XLA_PYTHON_CLIENT_PREALLOCATE=false`."
      : "Find it with `nvidia-smi`, then stop it or choose a free GPU with `CUDA_VISIBLE_DEVICES`.",
    remedies: [
      // In a container, the message does not identify the run's own process.
      (inside || used === undefined) && { id: "no-preallocation" },
      ...demand.remedies.filter(({ id }) => allocated + stats.requested > total / 20 || id === "map-location"),
    ],
  };
}

function explainFragmentation({ stats, demand, error, context }: OomContext): Partial<Explanation> | undefined {
  const { reserved, requested, total } = stats;
  if (reserved < requested || reserved <= total / 10) return undefined;
  // Native Windows ignores the option.
  const expand = stats.canExpand && !findWindowsFrame(context);
  return {
    title: `GPU out of memory: ${formatBytes(reserved)} is reserved but fragmented`,
    verdict: `PyTorch has enough reserved but unallocated memory for ${formatBytes(requested)}, but no contiguous block of that size.`,
    confidence: "likely",
    causes: [["Allocations of varying sizes have fragmented the caching allocator's blocks.", error], ...demand.causes],
    advice: [
      !expand && "Try `PYTORCH_CUDA_ALLOC_CONF=max_split_size_mb:128`, which can cost speed.",
      "Pad batches to a few fixed sizes, so that freed blocks can be reused.",
    ],
    remedies: [expand && { id: "expandable-segments", rocm: isRocm(context) }, ...demand.remedies],
  };
}
