import type { LogExcerpt } from "../../log/stream/line.ts";
import { quoteError } from "../evidence.ts";
import type { Explanation } from "../explanation.ts";
import { getMessage } from "../message.ts";
import type { RemedyRequest } from "../remedy-request.ts";
import { defineRule } from "../rule.ts";
import { ASSERTION_TRIGGERS, createAssertionPattern, findAssertion } from "./assertion.ts";
import { describeStickyFault } from "./status.ts";

const PROBABILITY_CHECK = createAssertionPattern(
  /(?:input|target)_val >= zero|input >= 0\. &&|probability tensor|multinomial|sum > accZero|val (?:<|>=) zero|_isnan\(val|0 <= p4?\b|>::ge\(val, zero|>::gt\(sum|cumdist/,
);
const TARGET_CHECK = /target_val|elements of target/;

/** The same checks as plain exceptions: on the CPU, and on the GPU in older versions. */
const RAISED =
  /probability tensor contains either|invalid multinomial distribution|all elements of (?:input|target) should be between 0 and 1|input value should be between 0~1/;

export const cudaAssertProbabilityRule = defineRule({
  kind: "cuda.assert.probability",
  name: "Invalid probability",
  about:
    "Binary cross-entropy or a sampler was given a value outside [0, 1]. NaN fails the same check, so when this comes after many successful steps, the model has diverged.",
  priority: 30,
  traits: { isNonFinite: true },
  triggers: [...ASSERTION_TRIGGERS, "probability tensor contains either"],
  match(context) {
    const assertion = findAssertion(context, PROBABILITY_CHECK);
    if (assertion) return { check: assertion, inKernel: true };
    return RAISED.test(getMessage(context)) ? { check: quoteError(context), inKernel: false } : undefined;
  },
  explain: ({ check, inKernel }, context) => {
    const isLoss = /input_val|input >= 0|target_val|should be between/.test(check.text);
    const remedies: RemedyRequest[] = isLoss && !TARGET_CHECK.test(check.text) ? [{ id: "bce-with-logits" }] : [];
    return {
      ...(isLoss ? explainCrossEntropy(check) : explainSampling(check)),
      ...(inKernel ? describeStickyFault(context, ...remedies) : { remedies }),
    };
  },
});

function explainCrossEntropy(check: LogExcerpt): Explanation {
  const targets = TARGET_CHECK.test(check.text);
  return {
    title: `Binary cross-entropy got ${targets ? "a target" : "an input"} outside [0, 1]`,
    verdict: "`BCELoss` takes probabilities only, and one value was below 0, above 1 or NaN.",
    confidence: "certain",
    causes: targets
      ? [["The targets are not scaled, as in a mask that contains 255, or they use -1 for a class.", check]]
      : [
          ["If this was the first step, the loss is given raw logits, with no sigmoid.", check],
          "If it came later, the model's output has become NaN, which fails the check even after a sigmoid.",
        ],
    advice: targets
      ? ["Print the smallest and largest target, and scale them to [0, 1] in the dataset."]
      : ["Check `output.isnan().any()`. If it is false, use `BCEWithLogitsLoss` on the raw logits."],
    site: "loss",
  };
}

function explainSampling(check: LogExcerpt): Explanation {
  return {
    title: "Sampling got probabilities that are NaN, negative or all zero",
    verdict: "The probability tensor is invalid, so the error is in the code that computed it.",
    confidence: "likely",
    causes: [
      ["The logits overflowed in float16, or the weights have become NaN.", check],
      "A temperature near 0, or a mask or filter, set every probability to zero.",
    ],
    advice: "Check `logits.isfinite().all()` before sampling. If it fails only in float16, use bfloat16 or float32.",
  };
}
