import type { LogExcerpt } from "../../log/stream/line.ts";
import { findContextLine, findFrame, quoteError } from "../evidence.ts";
import { getMessage } from "../message.ts";
import { defineRule, type MatchContext } from "../rule.ts";
import { createStatusPattern, STATUS_TRIGGERS } from "./status.ts";

const STATED = /Cannot re-initialize CUDA in forked/;
const FEW_WORKERS = "does not have many workers";
const INITIALIZATION = createStatusPattern("initialization error", "(?:initializationerror|not_initialized)");

export const cudaForkInitRule = defineRule({
  kind: "cuda.fork-init",
  name: "CUDA used in a forked process",
  about:
    "CUDA cannot be re-initialized in a forked subprocess. DataLoader workers are forked on Linux, so a dataset that stores, creates or frees a CUDA tensor fails in them.",
  priority: 21,
  triggers: [...STATUS_TRIGGERS, "Cannot re-initialize CUDA"],
  contextTriggers: [FEW_WORKERS],
  match(context) {
    const message = getMessage(context);
    if (STATED.test(message)) return { stated: true };
    if (!INITIALIZATION.test(message) || message.includes("cudaGetDeviceCount")) return undefined;
    // A main process that cannot start CUDA raises an ordinary exception. A child aborts, or shows its own frames.
    const { failure } = context;
    // Old versions print this as CUDA starts, in a parent too. The exception that follows tells which it was.
    if (!failure && message.includes("THCGeneral.cpp")) return undefined;
    const raised = failure?.ending === "raised" && failure.frames.length > 0;
    return !raised || findChildProcessFrame(context) || findContextLine(context, /DataLoader worker/)
      ? { stated: false }
      : undefined;
  },
  explain({ stated }, context) {
    const child = findChildProcessFrame(context);
    const loader = !child || findFrame(context, /utils\/data\/|__getitem__|collate/) !== undefined;
    return {
      title: `A forked ${loader ? "DataLoader worker" : "process"} tried to use CUDA`,
      verdict: "CUDA was initialized before the fork, and cannot be re-initialized in the child process.",
      confidence: stated ? "certain" : "likely",
      causes: [
        loader
          ? ["The dataset or `collate_fn` creates or stores CUDA tensors.", quoteError(context, /initializ/), child]
          : ["A `multiprocessing` child runs GPU code, and was started by `fork`.", quoteError(context), child],
        !stated &&
          "A worker inherited a CUDA tensor and freed it. This can happen hours into a run, when a new epoch forks new workers.",
      ],
      advice: loader
        ? [
            "Keep the dataset on the CPU, and move each batch to the GPU in the training loop.",
            findContextLine(context, new RegExp(FEW_WORKERS)) &&
              "Lightning's warning that asks for more workers does not apply until that is done.",
          ]
        : ["Or keep GPU work in the parent, and use threads or CPU-only children for the rest."],
      remedies: loader
        ? [{ id: "cpu-dataset" }, { id: "no-workers" }, { id: "spawn-workers" }]
        : [{ id: "spawn-workers" }],
      site: loader ? "train-loader" : undefined,
    };
  },
});

function findChildProcessFrame(context: MatchContext): LogExcerpt | undefined {
  return findFrame(
    context,
    /\/utils\/data\/|_worker_loop|__getitem__|\/multiprocess(?:ing)?\/(?:process|pool)\.py|futures\/process\.py/,
  );
}
