import { defineRule } from "../rule.ts";

export const learningFlatLossRule = defineRule({
  kind: "learning.flat-loss",
  name: "Loss does not decrease",
  about:
    "A warning: the training loss does not decrease, and the source shows a missing `step()` or `zero_grad()`, or an extreme learning rate. A flat loss alone is never reported.",
  match: ({ lossTrend }) => (lossTrend?.type === "flat" ? lossTrend : undefined),
  explain: () => ({
    title: "The loss does not decrease",
    verdict: "The training loop runs without an error, but the model does not learn.",
    confidence: "possible",
    causes: ["The weights do not receive the update for the current batch."],
    advice: "Check that the model can overfit a single batch.",
    remedies: [{ id: "optimizer-step" }, { id: "zero-gradients" }, { id: "lower-learning-rate" }],
    site: "backward",
  }),
});
