import { quoteError } from "../evidence.ts";
import { captureGroups, createMessageMatcher } from "../message.ts";
import { defineRule } from "../rule.ts";

export const checkpointWeightsOnlyRule = defineRule({
  kind: "checkpoint.weights-only",
  name: "Weights-only load failed",
  about:
    "Since PyTorch 2.6, `torch.load` accepts only tensors and plain data, because unpickling anything else can run code. Allow the named class if you trust the file. `weights_only=False` allows everything in it.",
  triggers: ["Weights only load failed"],
  match: createMessageMatcher(
    /Weights only load failed|WeightsUnpickler error|Unsupported global: GLOBAL|Cannot use `{0,2}weights_only=True/,
  ),
  explain(message, context) {
    const [name] = captureGroups(message, /GLOBAL ([\w.]{1,200})/, /but got <class '([\w.]{1,200})'>/);
    return {
      title: `Weights-only load failed: ${name ?? "an object in the checkpoint"} is not allowlisted`,
      verdict:
        "The checkpoint contains pickled objects, and `weights_only=True`, the default since PyTorch 2.6, loads only allowlisted types.",
      confidence: "certain",
      causes: [
        [
          "It was saved with its arguments, its configuration or the whole model, rather than only a `state_dict`.",
          quoteError(context, /GLOBAL|WeightsUnpickler/),
        ],
      ],
      advice:
        "Only one unsupported global is reported at a time. `weights_only=False` allows all of them but can execute arbitrary code, so use it only for trusted files.",
      remedies: name ? [{ id: "safe-globals", global: name }] : [],
      site: "checkpoint-load",
    };
  },
});
