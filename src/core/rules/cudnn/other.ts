import { requestLaunchBlocking } from "../cuda/status.ts";
import { findErrorMessage } from "../evidence.ts";
import { captureGroups } from "../message.ts";
import { defineRule } from "../rule.ts";
import { CUDNN_TRIGGERS } from "./status.ts";

const STATUS =
  /(CUDNN_STATUS_(?!SUCCESS)\w+|miopenStatus(?!Success)\w+|cuDNN launch failure|cudnn \w{1,20} launch failed|(?<=[Cc]uDNN error: )CUDNN_STATUS_SUCCESS|cuDNN Frontend error)/;

export const cudnnOtherRule = defineRule({
  kind: "cudnn.other",
  name: "Other cuDNN error",
  about: "Any status of cuDNN, or of ROCm's MIOpen, that has no kind of its own, such as `CUDNN_STATUS_MAPPING_ERROR`.",
  priority: -3,
  triggers: [...CUDNN_TRIGGERS, "miopenStatus"],
  match: (context) => findErrorMessage(context, STATUS),
  explain(error, context) {
    const [status = "an error"] = captureGroups(error.text, STATUS);
    const miopen = status.startsWith("miopen");
    return {
      title: `${miopen ? "MIOpen" : "cuDNN"} failed: ${status}`,
      verdict: "A convolution or RNN call returned a status that does not identify the cause.",
      confidence: "possible",
      causes: [
        miopen && ["MIOpen could not compile a kernel for this GPU, or write its cache in `~/.cache/miopen`.", error],
        ["An asynchronous error from an earlier kernel surfaced in this layer.", miopen ? undefined : error],
        "The library's version is incompatible with this GPU or driver.",
      ],
      advice: "Rerun once with `torch.backends.cudnn.enabled = False`. It is slower, but often gives a clearer error.",
      remedies: [requestLaunchBlocking(context)],
      asynchronous: true,
    };
  },
});
