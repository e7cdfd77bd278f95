import { createMessageMatcher } from "../message.ts";
import { defineRule } from "../rule.ts";

export const autogradEvalModeRule = defineRule({
  kind: "autograd.eval-mode",
  name: "Backward through an RNN in evaluation mode",
  about:
    "In evaluation mode, the RNN kernels of cuDNN and MIOpen do not save what the backward pass needs. The same code runs on the CPU.",
  triggers: ["RNN backward can only be called"],
  match: createMessageMatcher(/RNN backward can only be called in training mode/),
  explain: () => ({
    title: "RNN backward can only be called in training mode",
    verdict: "The forward pass ran an LSTM, GRU or RNN in evaluation mode, so its gradient cannot be computed.",
    confidence: "certain",
    causes: [
      "Validation called `model.eval()`, and nothing called `model.train()` before the next training step.",
      "Gradients of a frozen model are needed, as for a saliency map or an adversarial example.",
    ],
    advice: "To keep evaluation mode, run the forward pass under `torch.backends.cudnn.flags(enabled=False)`.",
    remedies: [{ id: "train-mode" }],
    site: "backward",
  }),
});
