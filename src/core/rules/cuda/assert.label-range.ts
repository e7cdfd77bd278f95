import { createCause } from "../evidence.ts";
import { defineRule } from "../rule.ts";
import { requestLabelRemedies } from "../tensor/index-requests.ts";
import { ASSERTION_TRIGGERS, createAssertionPattern, findAssertion } from "./assertion.ts";
import { describeStickyFault } from "./status.ts";

const LABEL_CHECK = createAssertionPattern(/< n_classes|target index is out of bounds|target_idx >= 0/);

export const cudaAssertLabelRangeRule = defineRule({
  kind: "cuda.assert.label-range",
  name: "Class label out of range (device-side assert)",
  about:
    "A loss kernel asserted `t >= 0 && t < n_classes`: a label is negative, or not below the number of the model's outputs. Labels that count from 1, a head without a background class, and masks that use 255 or -1 for ignored pixels are the usual sources.",
  priority: 30,
  triggers: ASSERTION_TRIGGERS,
  match: (context) => findAssertion(context, LABEL_CHECK),
  explain(assertion, context) {
    const masks = /NLLLoss2d|Spatial|nll_loss2d/.test(assertion.text);
    const tooFew = createCause(
      "The last layer has fewer outputs than the data has classes. With N outputs, labels must run from 0 to N - 1, background included.",
      assertion,
    );
    const ignored = masks
      ? createCause("This is a per-pixel loss, and masks often use 255 for borders or for the foreground.", assertion)
      : createCause("Padded or unlabeled samples have a value such as -1, but the loss ignores only -100.");
    return {
      title: "A class label is outside the range of the model's outputs",
      verdict:
        "The loss kernel asserted `t >= 0 && t < n_classes`: a label is negative or not below the number of classes.",
      confidence: "certain",
      causes: [masks && ignored, tooFew, !masks && ignored],
      advice: [
        "Before the loss, print `target.min()`, `target.max()` and `logits.shape[1]`.",
        "Raise the class count, shift the labels to start at 0, or pass the special value as `ignore_index`.",
      ],
      site: "loss",
      ...describeStickyFault(context, ...requestLabelRemedies()),
    };
  },
});
