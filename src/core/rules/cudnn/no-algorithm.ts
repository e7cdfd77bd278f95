import { createCause, quoteError } from "../evidence.ts";
import { createMessageMatcher } from "../message.ts";
import { detectPhase } from "../phase.ts";
import { defineRule } from "../rule.ts";
import { Specificity } from "../traits.ts";

export const cudnnNoAlgorithmRule = defineRule({
  kind: "cudnn.no-algorithm",
  name: "No cuDNN algorithm found",
  about:
    "Every cuDNN convolution algorithm failed. The search suppresses out-of-memory errors, so the GPU is often out of memory. Otherwise another cuDNN on the library path shadows the framework's own.",
  priority: -1,
  traits: { specificity: Specificity.Opaque },
  triggers: ["valid cuDNN algorithm", "unable to find an engine"],
  match: createMessageMatcher(
    /Unable to find a valid cuDNN algorithm|unable to find an engine to execute|No algorithm worked|no valid convolution algorithms available|Failed to determine best cudnn convolution algorithm|No (?:valid )?execution plans (?:support|built)/i,
  ),
  explain(message, context) {
    const error = quoteError(context);
    const { phase, frame } = detectPhase(context) ?? {};
    const memory = createCause("The GPU had no free memory for any algorithm's workspace.", error, frame);
    const install = createCause("A cuDNN on `LD_LIBRARY_PATH` or in the system shadows the framework's.", error);
    return {
      title: "Unable to find a valid cuDNN convolution algorithm",
      verdict: "The algorithm search discards errors, so the underlying one, often out of memory, is not shown.",
      confidence: "possible",
      causes: [
        ...(message.includes("engine") ? [install, memory] : [memory, install]),
        "The GPU does not support convolution in this dtype, such as bfloat16 before Ampere.",
      ],
      advice: "If it fails even for a tiny input, unset `LD_LIBRARY_PATH` and try again.",
      remedies: [
        { id: "lower-size", phase },
        { id: "no-cudnn-benchmark", onlyIfFound: true },
      ],
    };
  },
});
