import { findDataParallelFrame } from "../indicators.ts";
import { defineRule } from "../rule.ts";
import { createStatusMatcher, CUDNN_TRIGGERS, parseStatusDetail } from "./status.ts";

export const cudnnBadParamRule = defineRule({
  kind: "cudnn.bad-param",
  name: "cuDNN bad parameter",
  about:
    "cuDNN found a layer's tensors inconsistent: one is empty, or they differ in dtype or device. Incompatible library versions return the same status.",
  triggers: CUDNN_TRIGGERS,
  match: createStatusMatcher("BAD_PARAM"),
  explain(status, context) {
    const replica = findDataParallelFrame(context);
    const detail = parseStatusDetail(status);
    return {
      title: `cuDNN rejected a layer's arguments${detail ? `: ${detail}` : ""}`,
      verdict: "cuDNN returned `CUDNN_STATUS_BAD_PARAM` for tensors that PyTorch does not validate itself.",
      confidence: "possible",
      causes: [
        ["The input is empty or smaller than the kernel, or its dtype (often float64) is not the weights'.", status],
        replica && ["Under `DataParallel`, a replica got an empty chunk or another GPU's hidden state.", replica],
        "The framework and the cuDNN that it loaded are incompatible.",
      ],
      advice: "Print the shape, dtype and device of the layer's input, its weights and any hidden state.",
    };
  },
});
