import { findBackwardFrame } from "../indicators.ts";
import { createMessageMatcher } from "../message.ts";
import { defineRule } from "../rule.ts";

export const tensorNotContiguousRule = defineRule({
  kind: "tensor.not-contiguous",
  name: "View of a non-contiguous tensor",
  about:
    "`.view()` never copies, so it fails when the tensor's strides are incompatible with the new shape. `.reshape()` gives the same result and copies when it must.",
  triggers: ["view size is not compatible"],
  match: createMessageMatcher(
    /view size is not compatible with input tensor|input is not contiguous|Cannot view a tensor with shape|(?:[Tt]ensors?|input) must be contiguous/,
  ),
  explain(message, context) {
    const view = !message.includes("must be contiguous") && !findBackwardFrame(context);
    return {
      title: view ? "view() cannot be used on this tensor's memory layout" : "An operation needs a contiguous tensor",
      verdict: "The shape is valid, but the tensor is not contiguous in memory.",
      confidence: "certain",
      causes: ["The tensor comes from `transpose`, `permute` or a slice, or is stored channels-last."],
      advice: "Calling `.contiguous()` on the tensor beforehand fixes the layout, at the cost of one copy.",
      remedies: view ? [{ id: "reshape" }] : [],
    };
  },
});
