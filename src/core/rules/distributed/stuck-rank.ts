import type { HangExplanation } from "../explanation.ts";
import { defineRule } from "../rule.ts";

export const STUCK_RANK_EXPLANATION: HangExplanation = {
  title: "A rank is stuck outside a collective",
  verdict: "A rank has not reached the collective in which the others wait, so none of them can continue.",
  confidence: "likely",
  causes: [
    "That rank is blocked or in an endless loop, as in a retry without a limit, a lock or a read from a network.",
    "It is doing long work that only it does, such as an evaluation, and the run will continue.",
  ],
  advice: "Take the stacks again. If that rank is on the same line, give the call a timeout or the loop a limit.",
};

/** No single message shows it: `core/hangs` finds it by comparing processes. */
export const distributedStuckRankRule = defineRule({
  kind: "distributed.stuck-rank",
  name: "Stuck rank",
  about:
    "Stack dumps or the flight recorder show a rank outside the collective in which the others wait. The diagnostic is on that rank's line.",
  match: () => undefined,
  explain: () => STUCK_RANK_EXPLANATION,
});
