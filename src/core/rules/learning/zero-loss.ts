import { defineRule } from "../rule.ts";

export const learningZeroLossRule = defineRule({
  kind: "learning.zero-loss",
  name: "Loss is exactly 0",
  about:
    "A warning: the loss and the gradient norm have been exactly 0 since the first report. If no gradient norm is printed, the source must show that every label is masked.",
  match: ({ lossTrend }) => (lossTrend?.type === "zero" ? lossTrend : undefined),
  explain: () => ({
    title: "The loss has been exactly 0 since the first step",
    verdict: "No target contributes to the loss, so the model receives no gradient.",
    confidence: "likely",
    causes: [
      "Every label is the ignored index -100, as when truncation removes the response or its template is not found.",
      "The loss compares a tensor with itself, or is a cross-entropy over one class.",
    ],
    advice: 'Print `(batch["labels"] != -100).sum()` for one collated batch.',
    remedies: [{ id: "unmask-labels" }],
    site: "loss",
  }),
});
