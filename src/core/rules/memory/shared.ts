import { findErrorMessage, findFrame, quoteError } from "../evidence.ts";
import { defineRule } from "../rule.ts";
import { findFatalSignal, getSignalTriggers } from "../system/exit-signal.ts";
import { Specificity } from "../traits.ts";

const STATED =
  /insufficient shared memory|out of shared memory|unable to (?:write to|resize) file <\/torch_|unable to allocate shared memory|while (?:creating|attaching to) shared memory segment|failed to extend \/dev\/shm|posix_fallocate failed : No space left|No space left on device: '\/dev\/shm/i;

export const memorySharedRule = defineRule({
  kind: "memory.shared",
  name: "Shared memory is full",
  about:
    "DataLoader workers and NCCL pass data through `/dev/shm`, which Docker limits to 64 MB. When it fills, a process receives a bus error (SIGBUS), or reports no space left although the disk has free space.",
  priority: 13,
  triggers: [
    "insufficient shared memory",
    "file </torch_",
    "shared memory segment",
    "failed to extend /dev/shm",
    ...getSignalTriggers("SIGBUS"),
  ],
  match(context) {
    // Locks and shared arrays live in /dev/shm, although the error names no path.
    const lock =
      context.text.includes("[Errno 28]") &&
      findFrame(context, /multiprocess(?:ing)?\/(?:synchronize|heap|shared_memory)\.py/);
    if (lock) return quoteError(context);
    const signal = findFatalSignal(context);
    return findErrorMessage(context, STATED) ?? (signal?.name === "SIGBUS" ? signal.quote : undefined);
  },
  traits: (_error, context) => ({
    specificity:
      findFatalSignal(context) && !context.text.includes("shared memory") ? Specificity.Signal : Specificity.Definite,
    isFrameworkIndependent: true,
  }),
  explain(error, context) {
    const stated = STATED.test(error.text);
    const nccl = /nccl|memory segment/i.test(error.text + context.text);
    const workers = /worker|torch_/.test(error.text);
    return {
      title:
        stated || workers ? "Shared memory (/dev/shm) is full" : "Bus error: shared memory (/dev/shm) is probably full",
      verdict: nccl
        ? "NCCL could not allocate the shared memory that ranks on one node use to communicate."
        : "Worker processes pass batches through `/dev/shm`, and it has no space left.",
      confidence: stated && !error.text.includes("might") ? "certain" : "likely",
      causes: [
        ["The run is in a container with a small `/dev/shm`. Docker's default is 64 MB.", error],
        !nccl && "Too many batches are prefetched: by default, two for each worker of each rank.",
        !stated && "A memory-mapped file, such as an LMDB, was truncated or became unavailable while in use.",
      ],
      advice: [
        "Check `df -h /dev/shm`. Start a new container with `--shm-size=8g` or `--ipc=host`; on Kubernetes, mount a memory-backed `emptyDir` there.",
        nccl && "`NCCL_SHM_DISABLE=1` avoids it, at a cost in speed.",
      ],
      remedies: nccl
        ? []
        : [
            { id: "no-workers", onlyIfFound: !workers },
            { id: "fewer-workers", onlyIfFound: true },
          ],
      site: workers ? "train-loader" : undefined,
    };
  },
});
