import { requestLaunchBlocking } from "../cuda/status.ts";
import { findContextLine } from "../evidence.ts";
import { findDataParallelFrame } from "../indicators.ts";
import { requestLowerSize } from "../phase.ts";
import { defineRule } from "../rule.ts";
import { createStatusMatcher, CUDNN_TRIGGERS, parseStatusDetail } from "./status.ts";

export const cudnnInternalErrorRule = defineRule({
  kind: "cudnn.internal-error",
  name: "cuDNN internal error",
  about:
    "cuDNN failed without reporting a reason, usually because it could not allocate workspace memory. In TensorFlow it occurs at startup, when the framework has preallocated all GPU memory.",
  triggers: CUDNN_TRIGGERS,
  match: createStatusMatcher("INTERNAL_ERROR"),
  explain(status, context) {
    const starting = /create cudnn handle/i.test(status.text);
    const benchmark = findContextLine(context, /cudnn\.benchmark = True/);
    const replica = findDataParallelFrame(context);
    const detail = parseStatusDetail(status);
    return {
      title: `cuDNN failed with an internal error${detail ? `: ${detail}` : ""}`,
      verdict: "`CUDNN_STATUS_INTERNAL_ERROR` usually means that cuDNN could not allocate its workspace.",
      confidence: "possible",
      causes: [
        [
          starting
            ? "The framework preallocated all GPU memory before cuDNN initialized."
            : "The batch leaves too little free memory for the layer's workspace.",
          status,
        ],
        replica && ["`DataParallel` gathers every output on the first GPU, which runs out of memory first.", replica],
        benchmark && ["`cudnn.benchmark` is enabled, and tries algorithms that need far more memory.", benchmark],
        "An earlier kernel failed, or this cuDNN has a bug on this GPU.",
      ],
      advice: starting
        ? "Set `TF_FORCE_GPU_ALLOW_GROWTH=true`, or for JAX `XLA_PYTHON_CLIENT_PREALLOCATE=false`."
        : "If a batch of 1 fails too, it is not memory: try a newer build of the framework.",
      remedies: starting
        ? []
        : [requestLowerSize(context), { id: "no-cudnn-benchmark", onlyIfFound: true }, requestLaunchBlocking(context)],
    };
  },
});
