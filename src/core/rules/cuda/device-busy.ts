import { findErrorMessage } from "../evidence.ts";
import { defineRule } from "../rule.ts";
import { STATUS_TRIGGERS } from "./status.ts";

const BUSY =
  /busy or unavailable|cuda_?error_?devices?_?(?:unavailable|already_?in_?use)|exclusive-thread device already in use/i;

export const cudaDeviceBusyRule = defineRule({
  kind: "cuda.device-busy",
  name: "GPU busy or unavailable",
  about:
    "The GPU exists, but a CUDA context cannot be created on it. In exclusive compute mode, which many clusters use, a GPU allows only one process.",
  traits: { isRecoverable: true },
  triggers: STATUS_TRIGGERS,
  match: (context) => findErrorMessage(context, BUSY),
  explain: (error) => ({
    title: "The GPU is busy or unavailable",
    verdict: "The driver detects the GPU, but this process could not create a CUDA context on it.",
    confidence: "likely",
    causes: [
      ["The GPU is in exclusive mode, and another job, a stale process or another rank is using it.", error],
      "The GPU is in an error state after a fault or a system suspend.",
    ],
    advice: [
      "In `nvidia-smi`, read the list of processes and the `Compute M.` column: `E. Process` means exclusive.",
      "Choose a free GPU with `CUDA_VISIBLE_DEVICES`, and have each rank call `torch.cuda.set_device` before anything else.",
    ],
  }),
});
