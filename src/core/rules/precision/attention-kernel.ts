import { findContextLine } from "../evidence.ts";
import { createMessageMatcher } from "../message.ts";
import { defineRule } from "../rule.ts";

export const precisionAttentionKernelRule = defineRule({
  kind: "precision.attention-kernel",
  name: "No attention kernel for these inputs",
  about:
    "`scaled_dot_product_attention` was restricted to fused backends, and none of them supports the inputs. FlashAttention needs float16 or bfloat16 and takes no attention mask.",
  contextTriggers: ["to all be of dtype"],
  match: createMessageMatcher(
    /No available kernel\. {1,2}Aborting execution|No viable backend for scaled_dot_product_attention/,
  ),
  explain(_message, context) {
    const dtypeWarning = findContextLine(context, /to all be of dtype/);
    return {
      title: "No allowed attention backend supports these inputs",
      verdict: "The program excludes the math backend, so PyTorch has no fallback.",
      confidence: "certain",
      causes: [
        dtypeWarning
          ? ["The allowed backend needs float16 or bfloat16 inputs.", dtypeWarning]
          : "The allowed backends do not support the inputs' dtype, mask or head size, or this GPU.",
      ],
      advice:
        "Allow another backend, or run the attention under autocast. The warnings above the error give each backend's reason.",
      remedies: [{ id: "attention-fallback" }],
    };
  },
});
