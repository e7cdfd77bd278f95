import { STATUS_TRIGGERS } from "../cuda/status.ts";
import { findContextLine, quoteError } from "../evidence.ts";
import { createMessageMatcher } from "../message.ts";
import { defineRule, type MatchContext } from "../rule.ts";

/** Ultralytics calls the device invalid, and gives the count on a later line. */
const ZERO_DEVICE_COUNT = "torch.cuda.device_count(): 0";

const matchNoGpuMessage = createMessageMatcher(
  /No (?:CUDA|HIP) GPUs are available|no (?:CUDA|ROCm)-capable device is detected|(?:cuda|hip)_?error_?no_?device/i,
  /No supported gpu backend found|accelerator device when none is available|cannot find any torch accelerator|no GPUs found!|GPUAccelerator can not run on your system|CUDAAccelerator`? can not run|But your machine only has: \[\]|No visible GPU devices|no platforms that are instances of gpu are present|\b0 active drivers|assigned to \/device:GPU:\d but available devices are \[(?![^\]]{0,600}device:GPU)/,
  // Projects' own checks.
  /^[\w.]{1,80}: (?:[\w ]{1,40} )?(?:no (?:CUDA |GPU ){1,2}(?:devices?|found|available|detected)|(?:CUDA|GPU) (?:is )?(?:not available|unavailable|not found)|CPU training is not allowed|(?:needs?|requires?) (?:an? |at least one )?(?:CUDA |NVIDIA )?(?:GPU|CUDA)(?: device)?(?:[.!]|$| to )|GPU is required)/i,
);

export const installNoGpuRule = defineRule({
  kind: "install.no-gpu",
  name: "No GPU is visible",
  about:
    "The framework supports GPUs but detects none. When `torch.cuda.is_available()` is true outside the script, the script itself sets `CUDA_VISIBLE_DEVICES` to a GPU that this machine does not have.",
  priority: 5,
  triggers: [...STATUS_TRIGGERS, "No CUDA GPUs are available", "No HIP GPUs are available"],
  contextTriggers: ["CUDA initialization: ", ZERO_DEVICE_COUNT],
  match: (context) => matchNoGpuMessage(context) ?? findAvailabilityAssertion(context) ?? findZeroDeviceCount(context),
  explain(_match, context) {
    const warning = findContextLine(context, /CUDA initialization: /);
    return {
      title: "No GPU is visible to this process",
      verdict: "The code requested a GPU, but the device count is 0.",
      confidence: "likely",
      causes: [
        warning && ["The driver had already failed to initialize.", warning],
        ["`CUDA_VISIBLE_DEVICES`, often set in the script, selects a nonexistent GPU.", quoteError(context)],
        "The job, container or notebook was started without a GPU.",
      ],
      advice: [
        'Run `python -c "import torch; print(torch.cuda.device_count())"` in the same shell. If it finds a GPU, the script hides it.',
        "Otherwise request one: `--gres=gpu:1` on SLURM, `--gpus all` for Docker, or a GPU runtime in a hosted notebook.",
      ],
      remedies: [{ id: "device-index", deviceCount: 0, onlyIfFound: true }],
    };
  },
});

function findAvailabilityAssertion({ failure }: MatchContext): string | undefined {
  const source = failure?.frames.at(-1)?.source ?? "";
  return failure?.type === "AssertionError" && /^assert \(?torch\.cuda\.is_available\(\)/.test(source)
    ? source
    : undefined;
}

function findZeroDeviceCount({ text, contextLines }: MatchContext): string | undefined {
  const lines = text.includes("Invalid CUDA '") ? [text, ...contextLines.map((line) => line.text)] : [];
  return lines.find((line) => line.includes(ZERO_DEVICE_COUNT));
}
