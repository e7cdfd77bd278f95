import { findErrorMessage } from "../evidence.ts";
import { findAttentionFrame, findWindowsFrame, findWslFrame } from "../indicators.ts";
import { requestLowerSize } from "../phase.ts";
import { defineRule } from "../rule.ts";
import { Specificity } from "../traits.ts";
import { createStatusPattern, describeStickyFault, STATUS_TRIGGERS } from "./status.ts";

const UNKNOWN = createStatusPattern("unknown error", "unknown");

export const cudaUnknownRule = defineRule({
  kind: "cuda.unknown",
  name: "Unknown CUDA error",
  about:
    "The driver failed during a run without reporting a reason. On WSL and Windows this is often how running out of GPU memory, or a reset of the display driver, is reported. The same message during CUDA initialization is `install.driver`.",
  traits: { specificity: Specificity.Ambiguous },
  triggers: STATUS_TRIGGERS,
  match: (context) => findErrorMessage(context, UNKNOWN),
  explain(status, context) {
    const wsl = findWslFrame(context);
    const windows = wsl ?? findWindowsFrame(context);
    const attention = findAttentionFrame(context);
    return {
      title: "The CUDA driver failed with an unknown error",
      verdict: windows
        ? `The driver reported no reason, but on ${wsl ? "WSL" : "Windows"} this often indicates GPU out of memory or a driver timeout.`
        : "The GPU or its CUDA context was lost during the run, and the driver reported no reason.",
      confidence: "possible",
      causes: [
        attention && [
          "It surfaced in attention, whose memory and time are quadratic in the number of tokens, queries or proposals: twice as many cost four times as much.",
          attention,
        ],
        windows && [
          `The paths suggest ${wsl ? "WSL, which goes through the Windows driver" : "Windows"}. There, out-of-memory errors and kernel timeouts can be reported as this error.`,
          windows,
        ],
        ["The GPU was reset during the run by a system suspend, a driver update or a hardware fault.", status],
      ],
      advice: [
        "Watch `nvidia-smi` during a rerun. If memory usage is near capacity when it fails, treat it as out of memory.",
        wsl && "From Windows, run `wsl --update` and then `wsl --shutdown`.",
        !windows && "If new processes cannot use the GPU either, reboot.",
      ],
      ...describeStickyFault(context, requestLowerSize(context)),
    };
  },
});
