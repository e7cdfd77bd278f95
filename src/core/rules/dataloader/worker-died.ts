import { findContextLine, findFrame, quoteError } from "../evidence.ts";
import { defineRule, type MatchContext } from "../rule.ts";
import { Specificity } from "../traits.ts";

const LOADER = /DataLoader worker \(pid|DataLoader timed out after/;
const POOL =
  /subprocesses has abruptly died|BrokenProcessPool|TerminatedWorkerError|background workers are no longer alive/;
const BROKEN_PIPE =
  /^(?:EOFError|BrokenPipeError|Connection(?:Reset|Refused)Error|FileNotFoundError|_pickle\.UnpicklingError: pickle data was truncated)/;
const PIPE_CODE = /multiprocessing[\\/](?:spawn|forkserver|reduction|connection|resource_sharer|popen_\w+)\.py$/;

export const dataloaderWorkerDiedRule = defineRule({
  kind: "dataloader.worker-died",
  name: "DataLoader worker exited unexpectedly",
  about:
    "A DataLoader or pool worker exited or timed out, and the log does not show why. Loading in the main process (`num_workers=0`) shows the underlying error.",
  // A broken pipe has the same message as a truncated checkpoint or a missing file.
  priority: 35,
  traits: { specificity: Specificity.Symptom, isWorkerExit: true },
  triggers: ["DataLoader worker (pid", "DataLoader timed out after", "abruptly died during map"],
  match(context) {
    const { text } = context;
    // Other rules match a worker that was killed by a specific signal.
    if (/killed by signal: (?!Terminated)|SIG[A-Z]{3,4}\(-\d/.test(text)) return undefined;
    return LOADER.test(text) || POOL.test(text) || isBrokenPipe(context) ? { pool: POOL.test(text) } : undefined;
  },
  explain({ pool }, context) {
    const stalled = findContextLine(context, /DataLoader timed out after/);
    const spawned = findFrame(context, /[A-Z]:\/|spawn/);
    const worker = pool ? "A worker process" : "A DataLoader worker";
    return {
      title: stalled ? "DataLoader timed out" : `${worker} exited unexpectedly`,
      verdict: stalled
        ? "No batch arrived within the loader's `timeout`, so a worker is stuck or very slow."
        : "The worker process exited without sending an exception to its parent.",
      confidence: "possible",
      causes: [
        stalled && ["Slow storage, or a lock that the worker inherited from a thread when it was forked.", stalled],
        spawned && ["Spawned workers import the script again, which fails without a main guard.", spawned],
        ["The OOM killer terminated it because host memory ran out.", quoteError(context)],
        "Code in the dataset crashed in a native library, or called `exit`.",
      ],
      advice: pool
        ? "Run once in a single process, such as without `num_proc`, to see the underlying error."
        : "Watch host memory during the run: each worker can accumulate its own copy of the dataset.",
      remedies: pool ? [] : [{ id: "no-workers" }],
      site: pool ? undefined : "train-loader",
    };
  },
});

function isBrokenPipe({ text, failure }: MatchContext): boolean {
  return BROKEN_PIPE.test(text) && PIPE_CODE.test(failure?.frames.at(-1)?.path ?? "");
}
