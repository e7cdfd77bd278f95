import { findContextLine, quoteError } from "../evidence.ts";
import { createMessageMatcher } from "../message.ts";
import { defineRule } from "../rule.ts";

export const autogradRecomputeRule = defineRule({
  kind: "autograd.recompute",
  name: "Gradient checkpointing recomputation mismatch",
  about:
    "Gradient checkpointing recomputes a block during the backward pass, and requires the same tensors as in the forward pass. A growing KV cache, random shapes, or weights that ZeRO-3 has partitioned again cause a mismatch.",
  contextTriggers: ["recomputed metadata: "],
  match: createMessageMatcher(
    /Recomputed values for the following tensors have different metadata|different number of tensors was saved during the original forward/,
  ),
  explain(_message, context) {
    const emptied = findContextLine(context, /recomputed metadata: \{'shape': torch\.Size\(\[0\]\)/);
    return {
      title: "Gradient checkpointing recomputed different tensors",
      verdict: "The recomputed tensors differ from those of the forward pass in count, shape, dtype or device.",
      confidence: emptied ? "likely" : "possible",
      causes: [
        emptied && ["A weight was empty during recomputation, as when DeepSpeed ZeRO-3 has partitioned it.", emptied],
        ["The block changes state, such as a KV cache, or takes a random or data-dependent path.", quoteError(context)],
      ],
      advice: emptied
        ? "Upgrade DeepSpeed, or checkpoint with `use_reentrant=True`."
        : "Pass `use_cache=False`, and move anything with side effects out of the checkpointed block.",
      site: "backward",
    };
  },
});
