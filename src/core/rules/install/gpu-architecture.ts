import { STATUS_TRIGGERS } from "../cuda/status.ts";
import { findContextLine, findDeviceFault, findFrame } from "../evidence.ts";
import { isRocm } from "../indicators.ts";
import { captureGroups } from "../message.ts";
import { defineRule } from "../rule.ts";
import { getArchitecture } from "./architectures.ts";

const NO_KERNEL_IMAGE =
  /no kernel image is available|invalid device function|named symbol not found|device kernel image is invalid|(?:cuda|hip)_?error_?(?:no_?binary_?for_?gpu|nokernelimage|invaliddevicefunction)|CUDNN_STATUS_(?:NOT_SUPPORTED_)?ARCH_MISMATCH|invalid value for --gpu-architecture|'sm_\d{2,3}a?' is not defined for option|only supports Ampere GPUs|Expected is_sm\d\d|TensileLibrary.{0,200}for GPU arch|cuda execution failed with error 209\b/i;
const CAPABILITY_WARNING =
  /with CUDA capability sm_\d{2,3} is not compatible|which is of (?:cuda|compute) capability (?:\(CC\) )?\d/;

export const installGpuArchitectureRule = defineRule({
  kind: "install.gpu-architecture",
  name: "No kernel image for this GPU",
  about:
    "The framework, or an extension, was compiled for other GPU architectures. A new GPU needs a newer build, but an old GPU needs an older one, so upgrading does not always help. Installing a CUDA toolkit does not change a wheel.",
  priority: 20,
  triggers: [
    ...STATUS_TRIGGERS,
    "no kernel image is available",
    "invalid device function",
    "hipErrorNoBinaryForGpu",
    "TensileLibrary",
  ],
  contextTriggers: ["with CUDA capability sm_", "which is of cuda capability", "which is of compute capability"],
  // The compute capability warning is not a failure by itself, but it explains a cuDNN or cuBLAS status.
  match: (context) =>
    findDeviceFault(context, NO_KERNEL_IMAGE) ??
    (CAPABILITY_WARNING.test(context.text) && !context.failure
      ? undefined
      : findDeviceFault(context, CAPABILITY_WARNING)),
  explain(error, context) {
    const warning = findContextLine(context, CAPABILITY_WARNING);
    const capability = Number(
      captureGroups(warning?.text ?? "", /capability (?:sm_|\(CC\) )?(\d{1,2})\.?(\d)\b/).join(""),
    );
    const architecture = capability ? getArchitecture(capability) : undefined;
    const extension = warning
      ? undefined
      : findFrame(context, /\/(?:ops|xformers|flash_attn|bitsandbytes|mmcv)\/|\b(?:_C|_ext|\w{1,40}_cuda)\.(?!_)\w+\(/);
    const rocm = isRocm(context) || error.text.includes("Tensile");
    return {
      title: architecture
        ? `This build has no kernel image for your ${architecture.name} GPU (sm_${capability})`
        : "This build has no kernel image for your GPU",
      verdict: `${extension ? "An extension" : "The installed framework, or an extension,"} was compiled for other compute capabilities.`,
      confidence: "certain",
      remedies: warning || rocm ? [] : [{ id: "native-architecture" }],
      causes: [
        extension && ["The failing call is into a compiled extension, which has its own architecture list.", extension],
        [
          "The GPU is newer than the build, or so old that the build has dropped it.",
          warning,
          warning?.text === error.text ? undefined : error,
        ],
      ],
      advice: /Ampere GPUs|is_sm/.test(error.text)
        ? ['FlashAttention needs a newer GPU. Use PyTorch\'s SDPA instead, as with `attn_implementation="sdpa"`.']
        : rocm
          ? [
              "Find the GPU's `gfx` target with `rocminfo`, and install a ROCm build that lists it. For a similar architecture, `HSA_OVERRIDE_GFX_VERSION` may work: `10.3.0` for RDNA 2, `11.0.0` for RDNA 3.",
            ]
          : [
              architecture?.builds ??
                "Look for `torch.cuda.get_device_capability()` in `torch.cuda.get_arch_list()`. RTX 50 GPUs need a build for CUDA 12.8 or later, such as `cu130`; GTX 10 GPUs and the V100 need `cu126` or older.",
              !architecture &&
                "For an extension, delete its `build` directory and rebuild it with `TORCH_CUDA_ARCH_LIST` set to your GPU's capability.",
            ],
    };
  },
});
