import { requestLaunchBlocking } from "../cuda/status.ts";
import { findErrorMessage } from "../evidence.ts";
import { findHalfPrecisionLine } from "../indicators.ts";
import { requestLowerSize } from "../phase.ts";
import { defineRule } from "../rule.ts";

const FAILED = /BLAS_STATUS_EXECUTION_FAILED|cublas runtime error : the GPU program failed to execute/;

export const cublasExecutionFailedRule = defineRule({
  kind: "cublas.execution-failed",
  name: "cuBLAS execution failed",
  about:
    "A matrix multiplication could not run. `CUDA_R_16F` in the failed call shows half precision, which old GPUs and old CUDA builds support poorly. Otherwise it is usually an asynchronous error from an earlier kernel.",
  triggers: ["BLAS_STATUS_", "cublas runtime error"],
  match: (context) => findErrorMessage(context, FAILED),
  explain(status, context) {
    const half = findHalfPrecisionLine(context);
    const [type = "The dtype"] = /CUDA_R_16B?F|cublasHgemm/.exec(half?.text ?? "") ?? [];
    return {
      title: `A ${half ? "half-precision " : ""}matrix multiplication failed in cuBLAS`,
      verdict: half
        ? `\`${type}\` shows that the call ran in half precision, which this GPU or its CUDA build may not support.`
        : "cuBLAS returned `EXECUTION_FAILED`, usually because of an asynchronous error from an earlier kernel.",
      confidence: half ? "likely" : "possible",
      causes: [
        half && ["The GPU is too old: float16 is poorly supported before Volta, and bfloat16 needs Ampere.", half],
        ["An earlier kernel received an out-of-range index or label.", half ? undefined : status],
        "The CUDA build is older than the GPU, or GPU memory is nearly exhausted.",
      ],
      advice:
        "Multiply two small matrices of the same dtype in a new process. If that fails too, it is the build or the GPU.",
      remedies: [half && { id: "full-precision" }, requestLaunchBlocking(context), !half && requestLowerSize(context)],
      asynchronous: true,
    };
  },
});
