import type { HangExplanation } from "../explanation.ts";
import { defineRule } from "../rule.ts";

export const DEADLOCK_EXPLANATION: HangExplanation = {
  title: "A DataLoader worker is blocked",
  verdict: "The DataLoader is deadlocked or very slow: its worker has not returned the batch that training needs.",
  confidence: "likely",
  causes: [
    "The worker was forked while a lock was held, in your code or in a library's thread pool, and waits for it forever.",
    "Reading one sample blocks, as on a network file system or in a decoder.",
  ],
  advice: 'Pass `multiprocessing_context="spawn"` to the DataLoader, or create locks and handles in `worker_init_fn`.',
  remedies: [{ id: "no-workers" }],
  site: "train-loader",
};

/** No single message shows it: `core/hangs` finds it by comparing processes. */
export const dataloaderDeadlockRule = defineRule({
  kind: "dataloader.deadlock",
  name: "DataLoader deadlock",
  about:
    "Stack dumps show a process waiting for a batch that its worker does not deliver. The diagnostic is on the worker's line, if the worker's stack is among them.",
  match: () => undefined,
  explain: () => DEADLOCK_EXPLANATION,
});
