import { quoteError } from "../evidence.ts";
import { captureGroups, getMessage } from "../message.ts";
import { defineRule } from "../rule.ts";
import { Specificity } from "../traits.ts";
import { STATUS_TRIGGERS } from "./status.ts";

const STATUSES = [
  /\b((?:CU|HIP)(?:SOLVER|SPARSE|RAND)_STATUS_(?!SUCCESS)\w+|(?:CU|HIP)FFT_[A-Z_]{5,40}|NVRTC_ERROR_\w+)/,
  /(?:(?:CUDA|HIP)(?: driver| runtime)? error(?: \(\d{1,4}\) )?|\[(?:CUDA|HIP)\]|CUDA kernel failed ?): (\w[\w ()/-]{2,80}?)(?= CUDA kernel| HIP kernel| Search for| Compile with| For | at |[^\w ()/-]|$)/i,
  /\b(CUDA_ERROR_\w+|(?:cuda|hip)Error[A-Z]\w+)/,
  /\b(cu(?:solver|sparse|rand|fft) (?:runtime )?error|cu[A-Z]\w{3,40} failed)\b/,
  /== \(?((?:cuda|hip)Success \(\d{1,4} vs\. 0\)|CU[A-Z]{3,6}_STATUS_SUCCESS)/,
  /cuda execution failed with (error \d{1,4})/,
  // Thrust, which sorts and scans for older versions of PyTorch.
  /\bfailed (?:on \d\w\w step|to synchronize): ([a-z ]{4,60})/,
];

/** Known causes by status. The first match applies. */
const HINTS: [RegExp, string][] = [
  [/captur/i, "The code synchronized with the GPU during CUDA graph capture, as `.item()` or printing a tensor does."],
  [/SOLVER/i, "A cuSOLVER routine received a matrix containing NaN, or could not allocate its handle."],
  [/FFT/i, "cuFFT found too little free memory, or is older than the GPU, as CUDA 11.7 is for RTX 40 GPUs."],
  [/SPARSE/i, "A sparse tensor has indices out of range, or a size or dtype that cuSPARSE does not support."],
  [
    /invalid.?(?:argument|value)/i,
    "A kernel requested more shared memory than this GPU has, or got an empty or oversized tensor.",
  ],
  [
    /not.?supported|not.?permitted/i,
    "This platform lacks the feature. Windows, WSL and virtual GPUs limit sharing CUDA memory between processes.",
  ],
  [/peer/i, "Peer-to-peer access between the GPUs is unsupported, or its mapping limit was reached."],
  [/handle|context/i, "A stream, event or tensor was used with a GPU other than the one that it was created on."],
];

export const cudaOtherRule = defineRule({
  kind: "cuda.other",
  name: "Other CUDA error",
  about:
    "Any status of the CUDA runtime or driver, cuSOLVER, cuFFT, cuSPARSE or cuRAND that has no kind of its own. The explanation names the status and its known causes.",
  priority: -10,
  traits: { specificity: Specificity.Ambiguous },
  triggers: [...STATUS_TRIGGERS, "cuFFT error: ", "CUSOLVER_STATUS_", "CUSPARSE_STATUS_", "CURAND_STATUS_"],
  match(context) {
    const message = getMessage(context);
    // NCCL forwards statuses from its transports, and a driver shutdown is never a root cause.
    if (/driver shutting down|no error|NCCL (?:error|WARN)|ncclUnhandled/.test(message)) return undefined;
    return captureGroups(message, ...STATUSES)[0];
  },
  explain(status, context) {
    const hint = HINTS.find(([pattern]) => pattern.test(status))?.[1];
    const error = quoteError(context);
    return {
      title: `CUDA failed: ${status}`,
      verdict: `A GPU call returned \`${status}\`, which does not identify the cause.`,
      confidence: "possible",
      causes: [
        hint && [hint, error],
        ["Invalid inputs, or incompatible driver, framework and extension versions.", hint ? undefined : error],
      ],
      advice: "Run the failing call on the CPU with the same inputs. If it passes there, try a build for a newer CUDA.",
    };
  },
});
