import { findContextLine, quoteError } from "../evidence.ts";
import { createMessageMatcher } from "../message.ts";
import { defineRule } from "../rule.ts";

const FROZEN_INPUTS = "None of the inputs have requires_grad=True";

export const autogradNoGradRule = defineRule({
  kind: "autograd.no-grad",
  name: "Loss does not require grad",
  about:
    "Nothing connects the loss to a trainable parameter. Setting `requires_grad` on the loss silences the error, and the model then learns nothing.",
  triggers: ["does not require grad and does not have"],
  contextTriggers: [FROZEN_INPUTS],
  match: createMessageMatcher(
    /does not require grad and does not have a grad_fn|differentiated Tensors? (?:at index \d{1,6} )?(?:does not require grad|appears to not have been used)|No gradients provided for any variable|there are no graph nodes that require computing gradients/,
  ),
  explain(_message, context) {
    const checkpointing = findContextLine(context, new RegExp(FROZEN_INPUTS));
    return {
      title: "The loss is not connected to any trainable parameter",
      verdict: "The loss has no `grad_fn`: the autograd graph was detached or never recorded.",
      confidence: checkpointing ? "likely" : "possible",
      causes: [
        checkpointing && [
          "Reentrant gradient checkpointing received no input that requires grad, as with LoRA, so its output is detached.",
          checkpointing,
        ],
        ["`argmax`, `.detach()`, `.item()`, NumPy or `torch.tensor(…)` detached the loss.", quoteError(context)],
        "Every parameter is frozen, or the forward pass ran under `no_grad` or `inference_mode`.",
      ],
      advice: [
        checkpointing && "With Transformers, call `model.enable_input_require_grads()` before adding the adapters.",
        "Print `requires_grad` from the model's output to the loss, and find where it becomes `False`. Do not set it on the loss: nothing would train.",
      ],
      remedies: checkpointing ? [{ id: "non-reentrant-checkpoint", onlyIfFound: true }] : [],
      site: "backward",
    };
  },
});
