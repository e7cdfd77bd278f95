import type { HangExplanation } from "../explanation.ts";
import { defineRule } from "../rule.ts";

export const STALL_EXPLANATION: HangExplanation = {
  title: "The run is silent",
  verdict: "The captured stacks show where the run is, but no process that holds up another.",
  confidence: "possible",
  causes: ["The run is in a long phase that prints nothing.", "This call blocks, or its loop does not end."],
  advice: "Capture the stacks again, and compare the lines.",
};

/** Reported by `core/hangs`, only for stacks that Train Doctor captured. */
export const systemStalledRule = defineRule({
  kind: "system.stalled",
  name: "Stalled run",
  about:
    "The stacks of a silent run were captured, and they show neither mismatched collectives, a stuck rank nor a DataLoader deadlock. It is a warning on the line that was running.",
  match: () => undefined,
  explain: () => STALL_EXPLANATION,
});
