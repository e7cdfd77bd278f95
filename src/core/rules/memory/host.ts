import type { LogExcerpt } from "../../log/stream/line.ts";
import { formatBytes, GIB } from "../../text/bytes.ts";
import { findFrame, quoteError } from "../evidence.ts";
import type { Explanation } from "../explanation.ts";
import { findWslFrame } from "../indicators.ts";
import { getMessage } from "../message.ts";
import { detectPhase } from "../phase.ts";
import { defineRule, type MatchContext } from "../rule.ts";
import { findFatalSignal, getSignalTriggers } from "../system/exit-signal.ts";
import { Specificity } from "../traits.ts";
import { requestBroadcastRemoval, requestSourceRepairs } from "./gpu-demand.ts";
import { parseRequestedBytes } from "./gpu-stats.ts";

type Source = "scheduler" | "paging" | "pinned" | "allocator" | "worker" | "monitor" | "signal";

const SOURCES: [Source, RegExp][] = [
  [
    "scheduler",
    /Detected \d{1,9} oom.kill event|task \d{1,9}: Out Of Memory|tasks [\d,-]{1,80}: Out Of Memory|Exceeded (?:job|step) memory limit|exceeded memory limit|TERM_MEMLIMIT|job killed: p?v?mem /,
  ],
  ["paging", /WinError 1455|paging file is too small|页面文件太小|error code: <1455>/i],
  [
    "pinned",
    /CachingHostAllocator.{0,300}out of memory|out of memory.{0,300}CachingHostAllocator|HOST_ALLOCATION_FAILED|could not allocate pinned host memory/,
  ],
  [
    "allocator",
    /DefaultCPUAllocator: (?:can't allocate|not enough)|not enough memory: you tried|posix_memalign\(.{0,80}12 vs 0|\[Errno 12\]|^(?:[\w.]{1,80}\.)?_?(?:Array)?MemoryError\b|Unable to allocate (?:[\d.]{1,20} \w{1,5} for an )?array|ArrowMemoryError|std::bad_alloc|bad allocation|WinError (?:8|1450)\]|[Cc]annot allocate memory(?! in static TLS)|OOM when allocating.{0,300}(?:device:CPU|allocator (?:mkl)?cpu)|Insufficient memory\) Failed to allocate|RESOURCE_EXHAUSTED: Out of memory allocating \d{1,20} bytes/,
  ],
  [
    "monitor",
    /node running low on memory|RayOutOfMemoryError|ray\.exceptions\.OutOfMemoryError|killed due to memory pressure|Out of memory: Kill(?:ed)? process|(?:[Rr]eason|[Ss]tatus|State)"?: {1,20}"?OOMKilled/,
  ],
];

const STATED_KILL = /oom.kill|OOM Killed|Out Of Memory|memory limit|OOMKilled|Killed process/;

/** A larger allocation indicates a wrong shape. */
const MAX_PLAUSIBLE_BYTES = 1024 * GIB;

export const memoryHostRule = defineRule({
  kind: "memory.host",
  name: "Out of RAM",
  about:
    "The machine's or the job's host memory ran out, not the GPU's. Linux then kills the process without a traceback, which shows as `Killed`, exit code 137 or -9, or a SLURM `oom-kill`. DataLoader workers multiply memory usage, since each can accumulate its own copy of the dataset.",
  priority: 12,
  triggers: [
    ...getSignalTriggers("SIGKILL"),
    "oom-kill event",
    "oom_kill event",
    ": Out Of Memory",
    " memory limit",
    "TERM_MEMLIMIT",
    "job killed: ",
    "WinError 1455",
    "DefaultCPUAllocator",
    "std::bad_alloc",
    "running low on memory",
    "due to memory pressure",
    "Out of memory: Kill",
  ],
  match: detectSource,
  traits: (_source, context) => {
    const specificity = findFatalSignal(context) ? Specificity.Signal : Specificity.Definite;
    return {
      specificity: STATED_KILL.test(context.text) ? Specificity.Termination : specificity,
      isFrameworkIndependent: true,
    };
  },
  explain(source, context) {
    const error =
      findFatalSignal(context)?.quote ?? quoteError(context, SOURCES.find(([name]) => name === source)?.[1]);
    if (source === "paging") return explainPagingFile(error);
    if (source === "pinned") return explainPinnedMemory(error);
    return source === "allocator" ? explainFailedAllocation(error, context) : explainKill(source, error, context);
  },
});

function detectSource(context: MatchContext): Source | undefined {
  const message = getMessage(context);
  // A pinned allocation fails with the same message as a GPU allocation.
  if (/CUDA error: out of memory/.test(message) && findFrame(context, /pin_memory/)) return "pinned";
  const stated = SOURCES.find(([, pattern]) => pattern.test(message))?.[0];
  // GPU libraries raise `MemoryError` and `bad_alloc` too.
  if (stated === "allocator" && /cudaErrorMemoryAllocation|cuMemAlloc|CUDA error|on GPU \d/.test(message))
    return undefined;
  if (stated ?? findFatalSignal(context)?.name !== "SIGKILL") return stated;
  return message.includes("DataLoader worker") ? "worker" : "signal";
}

function explainKill(source: Source, error: LogExcerpt, context: MatchContext): Explanation {
  const stated = source === "scheduler" || source === "monitor";
  const isSlurm = source === "scheduler" && !/TERM_MEMLIMIT|job killed: p?v?mem /.test(context.text);
  const who = source === "worker" ? "A DataLoader worker" : "The process";
  return {
    title: stated ? "The job was killed for using too much RAM" : `${who} was killed, most likely for lack of RAM`,
    verdict: stated
      ? "It exceeded its host memory limit. GPU memory is not involved."
      : "It received SIGKILL, which the Linux OOM killer sends when host memory runs out. GPU out of memory does not cause SIGKILL.",
    confidence: stated ? "certain" : "likely",
    causes: [
      ["If it was killed early: the dataset or the model's weights are in RAM, once per rank and worker.", error],
      "If it was killed late: memory leaks at every step, such as a list of outputs, a cache or a metric.",
      !stated && "A user or a scheduler killed it.",
    ],
    advice: [
      source === "scheduler"
        ? isSlurm
          ? "Compare the job's peak memory with its request. On SLURM: `sacct -j JOBID -o MaxRSS,ReqMem`."
          : "Request more memory: `-M` and `rusage[mem=…]` on LSF, or `-l mem=…` on PBS."
        : "Confirm it with `dmesg -T | grep -i oom`, and watch `free -h` during a rerun.",
      findWslFrame(context) && "WSL gets half of the machine's RAM by default. Raise `memory=` in `.wslconfig`.",
    ],
    remedies: [
      source === "scheduler" && { id: isSlurm ? "slurm-memory" : "directive-memory" },
      { id: "fewer-workers", onlyIfFound: source !== "worker" },
      source === "worker" && { id: "no-workers" },
      source !== "scheduler" && { id: "slurm-memory", onlyIfFound: true },
    ],
    site: isSlurm ? "job-memory" : source === "worker" ? "train-loader" : undefined,
  };
}

function explainFailedAllocation(error: LogExcerpt, context: MatchContext): Explanation {
  const message = getMessage(context);
  const bytes = parseRequestedBytes(message.replace("Unable to allocate", "Tried to allocate"));
  const isImplausible = bytes !== undefined && bytes > MAX_PLAUSIBLE_BYTES;
  const workers = findFrame(context, /\/_utils\/worker\.py|\/multiprocessing\/|\/dataloader\.py|os\.fork/);
  const model = findFrame(context, / in forward\b/);
  return {
    title: bytes ? `Out of RAM: could not allocate ${formatBytes(bytes)}` : "Out of RAM: an allocation failed",
    verdict: isImplausible
      ? "An array of this size almost certainly indicates a wrong shape, not insufficient memory."
      : "A host memory allocation failed. It was on the CPU, not the GPU.",
    confidence: "certain",
    causes: [
      isImplausible && ["A size is computed incorrectly, or two tensors broadcast to an N × M result.", error],
      !isImplausible && workers && ["Each worker process uses additional RAM.", workers],
      !isImplausible && model && ["The model is running on the CPU, so its activations fill RAM.", model],
      !isImplausible && ["Too much data is loaded at once, such as a whole dataset in one array.", error],
    ],
    advice: isImplausible
      ? "Print the sizes passed to the failing call."
      : "Load data in chunks, or memory-map it with `mmap_mode`, and prefer float32 to float64.",
    remedies: isImplausible
      ? [requestBroadcastRemoval(context)]
      : [
          ...(workers ? [] : requestSourceRepairs(context, detectPhase(context)?.phase)),
          workers && { id: "fewer-workers" },
          workers && { id: "no-workers" },
          (model ?? message.includes("OOM when")) && { id: "lower-size" },
          { id: "slurm-memory", onlyIfFound: true },
        ],
  };
}

function explainPagingFile(error: LogExcerpt): Explanation {
  return {
    title: "Windows ran out of memory: the paging file is too small",
    verdict: "RAM and the paging file together are fully committed. Any DLL that the message names is not at fault.",
    confidence: "certain",
    causes: [
      ["Each DataLoader worker on Windows loads PyTorch's CUDA libraries again, which commits gigabytes.", error],
    ],
    advice: "Let Windows manage the paging file's size, on a drive with free space, and close other programs.",
    remedies: [{ id: "no-workers" }, { id: "fewer-workers" }],
    site: "train-loader",
  };
}

function explainPinnedMemory(error: LogExcerpt): Explanation {
  return {
    title: "Out of pinned host memory",
    verdict: "CUDA could not allocate pinned host memory, although the message can resemble GPU out of memory.",
    confidence: "likely",
    causes: [["`pin_memory=True` pins every prefetched batch.", error]],
    advice: "Lower `prefetch_factor`, so that fewer batches wait in pinned memory.",
    remedies: [{ id: "no-pin-memory" }, { id: "fewer-workers" }],
    site: "train-loader",
  };
}
