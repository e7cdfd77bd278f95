import { createMessageMatcher } from "../message.ts";
import { defineRule } from "../rule.ts";

export const checkpointOptimizerMismatchRule = defineRule({
  kind: "checkpoint.optimizer-mismatch",
  name: "Optimizer state_dict mismatch",
  about:
    "An optimizer's saved state is matched to parameters by position, so resuming needs the same trainable parameters in the same groups.",
  match: createMessageMatcher(
    /loaded state dict (?:contains a parameter group that doesn't match|has a different number of parameter groups)/,
  ),
  explain: (message) => ({
    title: `The optimizer checkpoint has ${message.includes("different number") ? "a different number of parameter groups" : "a parameter group of a different size"}`,
    verdict: "The saved optimizer state was created for different parameters.",
    confidence: "certain",
    causes: ["Layers were added, frozen or unfrozen since the save, or the run resumes from pretrained weights."],
    advice: "To fine-tune, load only the model's weights and start a new optimizer. To resume, undo the change.",
    site: "checkpoint-load",
  }),
});
