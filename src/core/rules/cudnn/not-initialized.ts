import { requestLaunchBlocking } from "../cuda/status.ts";
import { findErrorMessage } from "../evidence.ts";
import { findBackwardFrame } from "../indicators.ts";
import { requestLowerSize } from "../phase.ts";
import { defineRule } from "../rule.ts";
import { CUDNN_TRIGGERS } from "./status.ts";

const NOT_STARTED =
  /CUDNN_STATUS_NOT_INITIALIZED|cuDNN failed to initialize|DNN library (?:is not found|initialization failed)|Fail to find the dnn implementation/;

export const cudnnNotInitializedRule = defineRule({
  kind: "cudnn.not-initialized",
  name: "cuDNN not initialized",
  about:
    "cuDNN initializes at a thread's first convolution or RNN call. That fails when the GPU is out of memory, when the build is incompatible with the driver or the GPU, or when an earlier kernel has failed.",
  // TensorFlow raises this message for any cuDNN status, so a specific status in the log takes precedence.
  priority: -2,
  triggers: CUDNN_TRIGGERS,
  match: (context) => findErrorMessage(context, NOT_STARTED),
  explain(status, context) {
    const backward = findBackwardFrame(context);
    const pytorch = /RuntimeError|cuDNN error/.test(context.text) && !/Xla|Jax/.test(context.text);
    return {
      title: "cuDNN failed to initialize on this GPU",
      verdict:
        "Creating the cuDNN handle failed, which indicates a problem with the GPU's state rather than with this layer.",
      confidence: "possible",
      causes: [
        backward && ["The forward pass succeeded, so a later kernel, such as the loss, has probably failed.", backward],
        ["The GPU has no free memory left for cuDNN itself.", status],
        "The framework's build is incompatible with this driver or GPU, or another cuDNN is found before its own.",
      ],
      advice: [
        "Look at `nvidia-smi`, then try one tiny convolution in a new process. If that fails too, reinstall the framework.",
        !pytorch &&
          "Disable GPU memory preallocation: `TF_FORCE_GPU_ALLOW_GROWTH=true`, or for JAX `XLA_PYTHON_CLIENT_PREALLOCATE=false`.",
      ],
      remedies: pytorch ? [requestLowerSize(context), requestLaunchBlocking(context)] : [],
    };
  },
});
