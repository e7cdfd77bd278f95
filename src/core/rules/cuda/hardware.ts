import { findDeviceFault } from "../evidence.ts";
import { defineRule } from "../rule.ts";
import { STATUS_TRIGGERS } from "./status.ts";

const FAULT =
  /uncorrectable (?:ECC|NVLink) error|(?:ECC|NVLINK)_?UNCORRECTABLE|over nvlink or a hardware error|fallen off the bus|NVRM: Xid|GPU is lost|Unable to determine the device handle for GPU|HW Exception by GPU/i;
/** The first match applies. Any other fault is a generic driver exception. */
const FAULT_TYPES: [pattern: RegExp, title: string, reason: string][] = [
  [
    /ECC/i,
    "GPU hardware fault: uncorrectable ECC error",
    "GPU memory had a multi-bit error that ECC could not correct.",
  ],
  [/nvlink/i, "GPU hardware fault: NVLink error", "A transfer over NVLink failed."],
  [
    /off the bus|is lost|device handle/,
    "The GPU has fallen off the bus",
    "The GPU stopped responding, typically because of insufficient power, overheating or a faulty PCIe slot.",
  ],
];
const CONFIRMED = /ECC|uncorrectable|off the bus|is lost|device handle/i;

export const cudaHardwareRule = defineRule({
  kind: "cuda.hardware",
  name: "GPU hardware fault",
  about:
    "The GPU reported an uncorrectable ECC or NVLink error, or fell off the bus. No code or configuration change helps: resume from a checkpoint on another GPU.",
  priority: 18,
  triggers: [
    ...STATUS_TRIGGERS,
    "fallen off the bus",
    "NVRM: Xid",
    "GPU is lost",
    "determine the device handle",
    "HW Exception by GPU",
  ],
  match: (context) => findDeviceFault(context, FAULT),
  explain(fault) {
    const [, title = "The GPU driver reported a fault", reason = "The driver logged an exception for this GPU."] =
      FAULT_TYPES.find(([pattern]) => pattern.test(fault.text)) ?? [];
    const stated = CONFIRMED.test(fault.text);
    return {
      title,
      verdict: stated
        ? "The hardware failed, not your code, so a rerun on the same GPU may fail again."
        : "The driver reported a fault on the GPU. Faulty hardware is the most likely cause, though a faulty kernel can cause it too.",
      confidence: stated ? "certain" : "likely",
      causes: [[reason, fault]],
      advice: [
        "Resume from the last checkpoint on another GPU or node. With SLURM, add `--exclude` with this node's name.",
        "Send the administrator the output of `nvidia-smi -q` and `dmesg | grep Xid`.",
      ],
      // A line from `dmesg` or `nvidia-smi` may concern a GPU that this run does not use.
      sticky: /cuda|hip/i.test(fault.text),
    };
  },
});
