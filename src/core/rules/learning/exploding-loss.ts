import { defineRule } from "../rule.ts";

export const learningExplodingLossRule = defineRule({
  kind: "learning.exploding-loss",
  name: "Loss explodes",
  about:
    "A warning: the training loss is at least 100 times its initial value in 8 of 10 consecutive sampled reports. It is withdrawn if the loss falls again.",
  match: ({ lossTrend }) => (lossTrend?.type === "exploding" ? lossTrend : undefined),
  explain: ({ initial, latest }) => ({
    title: `The loss grew from ${Number(initial.toPrecision(3))} to ${latest.toExponential(1)}`,
    verdict: "The optimization is diverging, so further steps make the model worse.",
    confidence: "possible",
    causes: [
      "The updates are too large for the scale of the inputs and targets.",
      "Gradients accumulate across optimizer steps.",
    ],
    advice: "Normalize the inputs and targets, and clip the gradient norm.",
    remedies: [{ id: "zero-gradients" }, { id: "lower-learning-rate", hasLossGrown: true }],
    site: "loss",
  }),
});
