import { requestLaunchBlocking } from "../cuda/status.ts";
import { createCause, findErrorMessage, findFrame } from "../evidence.ts";
import { requestLowerSize } from "../phase.ts";
import { defineRule } from "../rule.ts";

const NOT_STARTED = /BLAS_STATUS_NOT_INITIALIZED|cublas runtime error : library not initialized|without BLAS support/;

export const cublasNotInitializedRule = defineRule({
  kind: "cublas.not-initialized",
  name: "cuBLAS not initialized",
  about:
    "cuBLAS creates its handle at the first matrix multiplication. That fails when the GPU is out of memory, or when an earlier kernel, typically an embedding with an out-of-range index, has failed. The installation is rarely the cause.",
  triggers: ["BLAS_STATUS_"],
  match: (context) => findErrorMessage(context, NOT_STARTED),
  explain(status, context) {
    const language = findFrame(context, /\/transformers\/|bert|embed|attention/i);
    const full = createCause("The GPU had no free memory for the cuBLAS handle.", status);
    const earlier = createCause("A preceding embedding received a token id or position out of range.", language);
    return {
      title: "cuBLAS failed to initialize at the first matrix multiplication",
      verdict: "The multiplication is probably not the cause: the GPU was already out of memory or in an error state.",
      confidence: "possible",
      causes: language ? [earlier, full] : [full, earlier],
      advice: "Check free memory in `nvidia-smi`, and run one batch on the CPU to detect an out-of-range index.",
      remedies: [requestLaunchBlocking(context), requestLowerSize(context)],
      asynchronous: true,
    };
  },
});
