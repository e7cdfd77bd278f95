import { createCause, findContextLine, findFrame, quoteError } from "../evidence.ts";
import { defineRule } from "../rule.ts";

// Old builds omit the errno from the last message; it is nearly always EMFILE.
const EXHAUSTED =
  /Too many open files|\[Errno 24\]|received \d+ items of ancdata|open shared memory object <\/torch_\w{1,60}> in read-write mode(?!:)/;

export const systemOpenFilesRule = defineRule({
  kind: "system.open-files",
  name: "Too many open files",
  about:
    "The process reached its limit of file descriptors. Each tensor that a DataLoader worker sends keeps one open until the tensor is freed, so storing batches in a list exhausts them.",
  priority: 35,
  triggers: ["Too many open files", " items of ancdata"],
  match: ({ text }) => (EXHAUSTED.test(text) ? {} : undefined),
  explain(_facts, context) {
    const starting = findFrame(context, /data\/dataloader\.py:\d+ in __init__/);
    if (starting) {
      return {
        title: "Ran out of file descriptors while starting DataLoader workers",
        verdict: "Each worker needs several pipes, and together they exceed this process's limit on open files.",
        confidence: "likely",
        causes: [
          ["`num_workers` is too high for the limit, or earlier DataLoader workers are still running.", starting],
        ],
        advice: "`ulimit -n` shows the limit, and `ulimit -n 65536` raises it for this shell.",
        remedies: [{ id: "fewer-workers" }, { id: "no-workers" }],
        site: "train-loader",
      };
    }
    const sharing =
      findContextLine(context, /ancdata|Communication with the workers|shared memory object/) ??
      findFrame(context, /multiprocessing\/(?:reductions?|resource_sharer|queues)\.py/);
    const unclosed = createCause("Files or archives are opened and never closed.", quoteError(context, EXHAUSTED));
    return {
      title: sharing ? "Ran out of file descriptors for tensors from workers" : "Too many files are open",
      verdict: sharing
        ? "Every tensor from a worker keeps a file descriptor open, and more were alive at once than the limit allows."
        : "The process reached its limit of open file descriptors.",
      confidence: sharing ? "likely" : "certain",
      causes: [
        sharing && ["Tensors from batches are kept, as in a list of labels, or each sample has many tensors.", sharing],
        !sharing && unclosed,
        "The limit is low: `ulimit -n` is often 1024, and 256 on macOS.",
      ],
      advice: [
        sharing && "Call `.clone()` on any batch tensor that you keep past its step.",
        sharing && 'Call `torch.multiprocessing.set_sharing_strategy("file_system")` at the top of the script.',
        !sharing && "Open files in a `with` block.",
        "Raise the limit with `ulimit -n 65536` before starting.",
      ],
      remedies: sharing ? [{ id: "no-workers" }, { id: "fewer-workers" }] : [],
      site: sharing && "train-loader",
    };
  },
});
