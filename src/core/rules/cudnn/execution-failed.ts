import { requestLaunchBlocking } from "../cuda/status.ts";
import { findFrame } from "../evidence.ts";
import { requestLowerSize } from "../phase.ts";
import { defineRule } from "../rule.ts";
import { createStatusMatcher, CUDNN_TRIGGERS } from "./status.ts";

export const cudnnExecutionFailedRule = defineRule({
  kind: "cudnn.execution-failed",
  name: "cuDNN execution failed",
  about:
    "A cuDNN kernel could not run. At the first step, the build is usually older than the GPU. Later, it is usually an asynchronous error from an earlier kernel, or GPU out of memory.",
  triggers: CUDNN_TRIGGERS,
  match: createStatusMatcher("EXECUTION_FAILED"),
  explain(status, context) {
    const moving = findFrame(context, /flatten_parameters/);
    const recurrent = findFrame(context, /\/rnn\.py:/);
    return {
      title: "A cuDNN kernel failed to run",
      verdict:
        "cuDNN returned `CUDNN_STATUS_EXECUTION_FAILED`. The likely cause depends on the step at which it first occurs.",
      confidence: moving ? "likely" : "possible",
      causes: [
        ["At the first step: the framework was built for a CUDA that is older than this GPU.", status, moving],
        recurrent && !moving && ["The RNN's input or hidden state is on the CPU, or on another GPU.", recurrent],
        !moving &&
          "After successful steps: an earlier kernel received an out-of-range label or index, or the GPU ran out of memory.",
      ],
      advice:
        "Compare `torch.cuda.get_device_capability()` with `torch.cuda.get_arch_list()`, and run one batch on the CPU.",
      remedies: moving ? [] : [requestLaunchBlocking(context), requestLowerSize(context)],
      asynchronous: !moving,
    };
  },
});
