import { findDeviceFault } from "../evidence.ts";
import { findWindowsFrame, findWslFrame } from "../indicators.ts";
import { requestLowerSize } from "../phase.ts";
import { defineRule } from "../rule.ts";
import { describeStickyFault, STATUS_TRIGGERS } from "./status.ts";

export const cudaLaunchTimeoutRule = defineRule({
  kind: "cuda.launch-timeout",
  name: "Kernel launch timed out",
  about:
    "A GPU that drives a display may run one kernel for only a few seconds before the system resets it. Smaller inputs make kernels shorter, and a GPU without a display has no such limit.",
  priority: 15,
  triggers: [...STATUS_TRIGGERS, "the launch timed out"],
  match: (context) => findDeviceFault(context, /the launch timed out|(?:cuda|hip)_?error_?launch_?timeout/i),
  explain(fault, context) {
    const windows = findWindowsFrame(context) ?? findWslFrame(context);
    return {
      title: "GPU kernel launch timed out (display watchdog)",
      verdict: "A kernel exceeded the watchdog timeout of a few seconds, and every later CUDA call fails.",
      confidence: "likely",
      causes: [
        ["This GPU drives a display, and the batch or input size makes one kernel exceed the timeout.", fault],
        windows && ["The paths indicate Windows, whose TDR timeout is 2 seconds by default.", windows],
        "If the same size has worked before, a kernel hung: an infinite loop in an extension, or a failing GPU.",
      ],
      advice: [
        "Train on a GPU with no display attached. `nvidia-smi` shows `Disp.A` as `On` for those that have one.",
        !windows && 'On Linux, stop the desktop while training, or set `Option "Interactive" "0"` for the GPU in X11.',
        "If the training loop catches exceptions, re-raise this one: the CUDA context is unusable.",
      ],
      ...describeStickyFault(context),
      // Blocking launches would not shorten the kernel.
      remedies: [requestLowerSize(context)],
    };
  },
});
