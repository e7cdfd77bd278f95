import { findErrorMessage } from "../evidence.ts";
import { requestLowerSize } from "../phase.ts";
import { defineRule } from "../rule.ts";
import { STATUS_TRIGGERS } from "./status.ts";

const INVALID_LAUNCH =
  /invalid configuration argument|launch blocks must be positive|too many blocks in cooperative launch|too many resources requested for launch|(?:cuda|hip)_?error_?(?:invalid_?configuration|launch_?out_?of_?resources)/i;

export const cudaLaunchConfigRule = defineRule({
  kind: "cuda.launch-config",
  name: "Invalid kernel launch configuration",
  about:
    "A kernel's grid or block size is invalid. A tensor is empty, a dimension exceeds 65,535, or a custom kernel requests more threads or registers than the GPU has. It is not an out-of-memory error.",
  triggers: STATUS_TRIGGERS,
  match: (context) => findErrorMessage(context, INVALID_LAUNCH),
  explain(error, context) {
    if (/resources/i.test(error.text)) {
      return {
        title: "Too many resources requested for a kernel launch",
        verdict: "The thread and register limits are per block, so freeing GPU memory will not help.",
        confidence: "likely",
        causes: [
          ["The block size was chosen for a larger GPU, or for float32 where the data is float64.", error],
          "A manually launched kernel was given arguments of the wrong number or size.",
        ],
        advice: "Lower the kernel's threads per block, for example from 1024 to 256, and rebuild it.",
      };
    }
    return {
      title: "A kernel was launched with an invalid grid size",
      verdict: "The grid is computed from a tensor's shape, and that shape is either empty or too large.",
      confidence: "likely",
      causes: [
        ["The batch, or batch times heads or windows, exceeds the grid limit of 65,535.", error],
        "A tensor has no elements, such as an image with no boxes or an empty selection.",
      ],
      advice:
        "Print the input shapes of the failing call. Skip it for empty inputs, and split very large ones into chunks.",
      remedies: [requestLowerSize(context)],
    };
  },
});
