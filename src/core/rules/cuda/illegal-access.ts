import { findDeviceFault, findFrame } from "../evidence.ts";
import { defineRule } from "../rule.ts";
import { describeStickyFault, STATUS_TRIGGERS } from "./status.ts";

const FAULT =
  /illegal (?:memory access|instruction) was encountered|misaligned address|hardware stack error|invalid program counter|global\/shared address space|(?:cuda|hip)_?error_?(?:illegal|misaligned)|Memory access fault by GPU|MEMORY_APERTURE_VIOLATION|cuda execution failed with error 700\b/i;

export const cudaIllegalAccessRule = defineRule({
  kind: "cuda.illegal-access",
  name: "Illegal memory access",
  about:
    "A kernel accessed an invalid address, used a misaligned address, or executed an illegal instruction. PyTorch's own kernels check most indices, so suspect custom kernels, tensors on another GPU, and tensors of more than 2^31 elements.",
  priority: 15,
  triggers: [...STATUS_TRIGGERS, "illegal memory access was", "Memory access fault by GPU"],
  match: (context) => findDeviceFault(context, FAULT),
  explain(fault, context) {
    const what = /misaligned/i.test(fault.text)
      ? "used a misaligned address"
      : /instruction|program counter/i.test(fault.text)
        ? "ran an illegal instruction"
        : "made an illegal memory access";
    const custom = findFrame(
      context,
      /\/(?:triton|flash_attn|xformers|apex|bitsandbytes|spconv|ops)\/|\b_(?:C|ext)\.\w+(?:forward|backward)/,
    );
    const wait = findFrame(context, /synchronize|\.item\(\)|\.cpu\(\)|empty_cache/);
    return {
      title: `A GPU kernel ${what}`,
      verdict: wait
        ? "The failing line only synchronizes with the GPU: the error is from an earlier asynchronous kernel."
        : "CUDA reports kernel errors asynchronously, and does not identify the kernel.",
      confidence: "possible",
      causes: [
        custom
          ? ["The traceback includes a custom kernel, which may not check indices, dtypes or layout.", custom, fault]
          : ["A custom or fused kernel got an index out of range, or a tensor on another device.", fault, wait],
        "A tensor has more than 2^31 elements, or GPU memory is nearly exhausted. A smaller batch avoids both.",
        "An extension was built for another PyTorch or CUDA version, or this version has a bug.",
      ],
      advice: [
        "Once the failing operation is known, check the devices, shapes and index ranges of its inputs.",
        "For your own kernels, `compute-sanitizer python …` locates the invalid access.",
      ],
      ...describeStickyFault(context),
    };
  },
});
