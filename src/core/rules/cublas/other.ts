import { requestLaunchBlocking } from "../cuda/status.ts";
import { findErrorMessage } from "../evidence.ts";
import { findHalfPrecisionLine } from "../indicators.ts";
import { captureGroups } from "../message.ts";
import { defineRule } from "../rule.ts";

const STATUS =
  /((?:CU|HIP)BLAS_STATUS_(?!SUCCESS)\w+|rocblas_status_(?!success)\w+|cublas runtime error|Blas \w{1,12} launch failed|cuBLAS API failed with status \d{1,3}|cublasLt ran into an error|roc(?:BLAS|Blas) error)/;

export const cublasOtherRule = defineRule({
  kind: "cublas.other",
  name: "Other cuBLAS error",
  about:
    "Any status of cuBLAS, or of ROCm's hipBLAS, that has no kind of its own. `NOT_SUPPORTED` points to the dtype, and `INVALID_VALUE` to the shapes or to a second cuBLAS on the library path.",
  priority: -3,
  triggers: ["BLAS_STATUS_", "cublas runtime error"],
  match: (context) => findErrorMessage(context, STATUS),
  explain(error, context) {
    const [status = "an error"] = captureGroups(error.text, STATUS);
    const rejected = /NOT_SUPPORTED|ARCH_MISMATCH|INVALID_VALUE/.test(status);
    const half = findHalfPrecisionLine(context);
    return {
      title: `A matrix multiplication failed: ${status}`,
      verdict: rejected
        ? "cuBLAS rejected the arguments before launching a kernel."
        : "cuBLAS returned a status that does not identify the cause.",
      confidence: "possible",
      causes: [
        status.includes("INVALID_VALUE") && ["A system cuBLAS on `LD_LIBRARY_PATH` shadows the framework's.", error],
        rejected && half && ["The call is in half precision, which this GPU may not support.", half],
        rejected
          ? ["cuBLAS rejects these sizes or this dtype. Old PyTorch does not check shapes first.", error]
          : ["The GPU is out of memory, or an earlier kernel failed.", error],
      ],
      advice:
        "Try the same call on the CPU, which checks the shapes, and then on the GPU with `LD_LIBRARY_PATH` unset.",
      remedies: [rejected && half && { id: "full-precision" }, !rejected && requestLaunchBlocking(context)],
      asynchronous: !rejected,
    };
  },
});
