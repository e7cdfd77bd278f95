import type { Explanation } from "../explanation.ts";
import { isRocm } from "../indicators.ts";
import type { RemedyRequest } from "../remedy-request.ts";
import type { MatchContext } from "../rule.ts";

/** The prefixes with which frameworks report a CUDA or HIP runtime status. */
export const STATUS_TRIGGERS = [
  "CUDA error: ",
  "CUDA Error: ",
  "CUDA driver error",
  "CUDA kernel failed",
  "CUDA_ERROR_",
  "Cuda failure",
  "HIP error: ",
  "THCudaCheck FAIL",
  "cuda runtime error",
  "cudaCheckError",
  "cudaMalloc fail",
  "GPUassert: ",
  "== cudaSuccess",
  "== hipSuccess",
];

/**
 * Returns a pattern for a status by `name`, or by `text` (such as "unknown error") after a CUDA prefix. Status numbers
 * are not used, because CUDA has renumbered them.
 */
export function createStatusPattern(text: string, name: string): RegExp {
  const introduction = String.raw`(?:cuda|\bhip|gpuassert|\bcu\w{3,30} failed).{0,200}?(?:[:)'] ?|error )`;
  // A lookbehind from the rare `text` is much faster than a lookahead from every "cuda".
  return new RegExp(String.raw`${text}(?<=${introduction}${text})|(?:cuda|hip)_?error_?${name}\b`, "i");
}

/** Returns the result fields for an asynchronous error that invalidates the CUDA context. */
export function describeStickyFault(
  context: MatchContext,
  ...better: RemedyRequest[]
): Pick<Explanation, "asynchronous" | "sticky" | "remedies"> {
  return {
    sticky: true,
    asynchronous: !isLaunchBlocking(context),
    remedies: [...better, requestLaunchBlocking(context)],
  };
}

/** Requests `launch-blocking`, unless it is already enabled or the framework's traceback would not improve. */
export function requestLaunchBlocking(context: MatchContext): RemedyRequest | undefined {
  const useless = isLaunchBlocking(context) || /tensorflow|stream_executor|jaxlib|Xla/.test(context.text);
  return useless ? undefined : { id: "launch-blocking", rocm: isRocm(context) };
}

/** With blocking launches, PyTorch omits its hint about asynchronous errors but still prints the DSA hint. */
function isLaunchBlocking({ text }: MatchContext): boolean {
  return /TORCH_USE_(?:CUDA|HIP)_DSA/.test(text) && !/asynchronously|consider passing|CUDA_LOG_FILE/.test(text);
}
