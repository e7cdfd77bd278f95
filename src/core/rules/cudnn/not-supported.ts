import { findFrame } from "../evidence.ts";
import { requestLowerSize } from "../phase.ts";
import { defineRule } from "../rule.ts";
import { createStatusMatcher, CUDNN_TRIGGERS, parseStatusDetail } from "./status.ts";

export const cudnnNotSupportedRule = defineRule({
  kind: "cudnn.not-supported",
  name: "cuDNN does not support the input",
  about:
    "cuDNN has no kernel for this size, layout or dtype. PyTorch always adds that the input may be non-contiguous, whatever the cause; a very large tensor is at least as common.",
  triggers: CUDNN_TRIGGERS,
  match: createStatusMatcher("NOT_SUPPORTED"),
  explain(status, context) {
    const limited = findFrame(context, /batch_norm|instance_norm|grid_sample|affine_grid/);
    return {
      title: `cuDNN does not support this ${parseStatusDetail(status) ?? "input"}`,
      verdict:
        "cuDNN returned `CUDNN_STATUS_NOT_SUPPORTED`. PyTorch always appends the non-contiguous input hint, regardless of the cause.",
      confidence: "possible",
      causes: [
        limited && ["The batch dimension, with pixels or points flattened into it, exceeds cuDNN's limit.", limited],
        ["The tensor is too large, with more than 2^31 elements or too little free memory for a workspace.", status],
        "The input has unusual strides, after `permute`, `transpose` or `expand`.",
      ],
      advice:
        "Print the input's shape and try `.contiguous()` on it. To test whether only cuDNN fails, run the layer under `torch.backends.cudnn.flags(enabled=False)`.",
      remedies: [requestLowerSize(context)],
    };
  },
});
