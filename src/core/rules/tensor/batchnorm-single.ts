import { quoteError } from "../evidence.ts";
import { findDataParallelFrame } from "../indicators.ts";
import { createMessageMatcher } from "../message.ts";
import { detectPhase } from "../phase.ts";
import { defineRule } from "../rule.ts";

export const tensorBatchnormSingleRule = defineRule({
  kind: "tensor.batchnorm-single",
  name: "BatchNorm got a single sample",
  about:
    "In training mode, BatchNorm needs at least two values for each channel. The last batch of an epoch, or one GPU's chunk of a batch, had only one. A smaller batch size makes this more likely, not less.",
  triggers: ["more than 1 value per channel"],
  match: createMessageMatcher(/Expected more than 1 (?:value per channel|spatial element) when training/),
  explain(message, context) {
    const error = quoteError(context);
    if (message.includes("spatial")) {
      return {
        title: "InstanceNorm got a feature map of a single pixel",
        verdict: "InstanceNorm normalizes over each sample's spatial elements, and requires more than one.",
        confidence: "certain",
        causes: ["The input is too small for the network's total downsampling factor."],
        advice: "Use a larger input or patch size, or fewer downsampling stages.",
      };
    }
    const { phase, frame } = detectPhase(context) ?? {};
    const evaluating = phase === "evaluation";
    const replica = findDataParallelFrame(context);
    return {
      title: "BatchNorm got a batch of one sample while training",
      verdict: "BatchNorm expects more than 1 value per channel in training mode, to compute the variance.",
      confidence: "certain",
      causes: [
        evaluating && ["The model is being evaluated, but is still in training mode.", frame],
        replica && ["`DataParallel` splits each batch, and one GPU's chunk was a single sample.", replica],
        ["The last batch of the epoch has one sample left over, or the batch size is 1.", error],
      ],
      advice: evaluating
        ? "Call `model.eval()` before evaluating."
        : "If each GPU can only fit one sample, use `GroupNorm` or `SyncBatchNorm`, or freeze the BatchNorm layers.",
      remedies: [{ id: "eval-mode" }, !evaluating && { id: "drop-last" }],
      site: "train-loader",
    };
  },
});
