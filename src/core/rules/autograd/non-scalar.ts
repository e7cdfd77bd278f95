import { createMessageMatcher } from "../message.ts";
import { defineRule } from "../rule.ts";

export const autogradNonScalarRule = defineRule({
  kind: "autograd.non-scalar",
  name: "Non-scalar loss",
  about:
    '`backward()` requires a scalar. A loss with `reduction="none"` has one element per sample, and a loss computed inside `DataParallel` has one per GPU.',
  triggers: ["implicitly created only for scalar"],
  match: createMessageMatcher(
    /grad can be implicitly created only for (?:real )?scalar outputs|backward should be called only on a scalar|Gradient only defined for scalar-output functions/,
  ),
  explain: () => ({
    title: "The loss is not a scalar",
    verdict: "`backward()` creates a gradient implicitly only for scalar outputs, and this tensor was not reduced.",
    confidence: "certain",
    causes: [
      'The loss is computed for each sample, with `reduction="none"` or by hand.',
      "If it works on one GPU: `DataParallel` returns one loss for each GPU.",
    ],
    advice: "Reduce it first, as in `loss.mean().backward()`.",
    site: "backward",
  }),
});
