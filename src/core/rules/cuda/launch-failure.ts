import { findDeviceFault } from "../evidence.ts";
import { findWindowsFrame, findWslFrame } from "../indicators.ts";
import { defineRule } from "../rule.ts";
import { describeStickyFault, STATUS_TRIGGERS } from "./status.ts";

export const cudaLaunchFailureRule = defineRule({
  kind: "cuda.launch-failure",
  name: "Unspecified launch failure",
  about:
    "A kernel failed during execution, and CUDA reports no reason. A failure at the same step in every run indicates the code or the data. A failure at random steps indicates the driver or the hardware.",
  priority: 14,
  triggers: [...STATUS_TRIGGERS, "unspecified launch failure", "HSA_STATUS_ERROR_EXCEPTION"],
  match: (context) =>
    findDeviceFault(
      context,
      /unspecified launch failure|HSA_STATUS_ERROR_EXCEPTION|(?:cuda|hip)_?error_?launch_?fail/i,
    ),
  explain(fault, context) {
    const windows = findWindowsFrame(context) ?? findWslFrame(context);
    return {
      title: "CUDA error: unspecified launch failure",
      verdict:
        "A kernel was aborted during execution. The likely cause depends on whether a rerun fails at the same step.",
      confidence: "possible",
      causes: [
        ["At the same step each time: a kernel reads or writes out of bounds for that input.", fault],
        windows && ["The paths indicate Windows, where TDR resets a GPU that is unresponsive for 2 seconds.", windows],
        "At random steps: the GPU was reset by a system suspend, overheating, overclocking or insufficient power.",
      ],
      advice: windows
        ? "Look for `nvlddmkm` in the Event Viewer at the time of the failure."
        : "Look for `Xid` in `dmesg` at the time of the failure, and try another GPU if there is one.",
      ...describeStickyFault(context),
    };
  },
});
