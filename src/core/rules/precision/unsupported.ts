import type { Explanation } from "../explanation.ts";
import { captureGroups, createMessageMatcher } from "../message.ts";
import { defineRule } from "../rule.ts";

const NO_KERNEL =
  /"?(\w{1,80})"? not implemented for '(?:torch\.(?:cuda\.)?)?(Half|BFloat16|ComplexHalf|Float8\w{1,20})(?:Tensor)?'/;

export const precisionUnsupportedRule = defineRule({
  kind: "precision.unsupported",
  name: "Half precision not supported",
  about:
    "An operation or a device does not support float16 or bfloat16. Many CPU kernels lack float16, bfloat16 needs an Ampere GPU or later, and `BCELoss` is unsafe to autocast.",
  triggers: ["not implemented for 'Half'", "not implemented for 'BFloat16'", "are unsafe to autocast"],
  match: createMessageMatcher(
    NO_KERNEL,
    /unsafe to autocast|unsupported ScalarType BFloat16|without overflow.{0,20}Half|Half without overflow|cuFFT only supports dimensions whose sizes are powers of two|unsupported autocast device_type|not supported on CPUType for Half|cutlassF: no kernel found|must be either float or double dtype|Low precision dtypes not supported/,
    /(?:does not|doesn't) support (?:bfloat16|bf16|fp16|tf32|efficient float16)|(?:bfloat16|bf16|fp16) is (?:not|only) supported|FP16 Mixed precision training with AMP|(?:bf16|fp16) mixed precision requires|tf32 requires Ampere|Feature '\.bf16' requires/i,
    /(?:unsupported|not support(?:ed)?) (?:for |on )?(?:data ?|scalar ?|d)?types?:? ['(]?(?:torch\.|c10::|at::)?(?:half|b?float16)\b|\b(?:half|b?float16|bf16|fp16)'?(?: \w{1,20}){0,3} (?:is |are )?(?:not (?:yet |currently )?supported|unsupported)/i,
  ),
  explain(message) {
    if (message.includes("unsafe to autocast")) return explainBceAutocast();
    if (message.includes("unsupported ScalarType")) return explainNumpyConversion();
    const fft = message.includes("powers of two");
    const [operation = fft ? "An FFT of this size" : undefined, type] = captureGroups(message, NO_KERNEL);
    const dtype = /bf(?:loat)?16/i.test(type ?? message)
      ? "bfloat16"
      : /tf32/i.test(message)
        ? "TF32"
        : "half precision";
    const cpu = /cpu|addmm_impl|KernelImpl/.test(operation ?? "");
    const overflow = message.includes("without overflow");
    return {
      title: overflow
        ? "A constant is too large for float16"
        : `${operation ?? "This device or operation"} cannot run in ${dtype}`,
      verdict: cpu
        ? "The model is in half precision, but this part of it is running on the CPU."
        : "The requested dtype is not supported by this operation or device.",
      confidence: "certain",
      causes: [describeReason(cpu, overflow, operation)],
      advice: [
        overflow
          ? "Use `torch.finfo(x.dtype).min` as the mask value."
          : operation && !cpu
            ? "Keep half precision elsewhere, and call `.float()` on this operation's input, outside autocast."
            : "Choose the dtype by the device: float32 on the CPU, float16 before Ampere, bfloat16 from Ampere on.",
      ],
      remedies: [
        ...(overflow ? [{ id: "finite-mask-value" } as const] : []),
        { id: "full-precision", failingDtype: type === "Half" || overflow ? "float16" : undefined },
      ],
    };
  },
});

function describeReason(cpu: boolean, overflow: boolean, operation: string | undefined): string {
  if (overflow) return "A mask value such as `-1e9` exceeds the float16 maximum of 65,504.";
  if (cpu) return "No GPU was found, or the model or some of its layers were never moved to it.";
  return operation
    ? "This PyTorch has no kernel for the operation in that dtype."
    : "The hardware does not support the dtype, or no GPU was found.";
}

function explainBceAutocast(): Explanation {
  return {
    title: "BCELoss cannot run under autocast",
    verdict: "Its gradients can overflow in half precision, so PyTorch disallows it under autocast.",
    confidence: "certain",
    causes: ["The model ends in a sigmoid, and the loss is computed inside the autocast region."],
    advice:
      "Use `BCEWithLogitsLoss` and remove the sigmoid before it. Or compute only the loss under `autocast(enabled=False)`, on `.float()` inputs.",
    remedies: [{ id: "autocast-safe-bce" }, { id: "full-precision" }],
    site: "loss",
  };
}

function explainNumpyConversion(): Explanation {
  return {
    title: "NumPy does not support bfloat16",
    verdict: "The tensor must be cast to float32 before conversion to NumPy.",
    confidence: "certain",
    causes: ["An output of a bfloat16 model is converted for a metric, a plot or a file."],
    advice: "Call `.float()` before `.numpy()`.",
  };
}
