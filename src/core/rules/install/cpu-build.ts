import type { Explanation } from "../explanation.ts";
import { createMessageMatcher } from "../message.ts";
import { defineRule } from "../rule.ts";

export const installCpuBuildRule = defineRule({
  kind: "install.cpu-build",
  name: "Built without GPU support",
  about:
    "The installed framework, or one of its extensions, is a CPU-only build. An extension silently builds that way when no CUDA toolkit is found at install time.",
  priority: 5,
  triggers: ["Torch not compiled with CUDA enabled"],
  match: createMessageMatcher(
    /not (?:been )?(?:compiled|built|linked) with (?:CUDA|GPU|XPU|ROCm|support for (?:cuda|mps))|(?:compiled|built) without (?:CUDA|GPU)|without ATen_cuda|CUDA support was not enabled|torch\.cuda\.\w{1,30} requires CUDA support|instantiate dummy base class|without CUDA support|bitsandbytes_cpu\.so: undefined symbol|doesn't have NCCL built in|GPU is not enabled|CPU-only (?:build|version)/i,
    /has no attribute '_cuda_(?:setDevice|getDevice\w*)'|torch\.cuda\.\w{1,20}Tensor (?:is )?not (?:enabled|available)|implementation for device cuda:\d{1,3} not found/,
    /Could not run '(?:torch(?:vision|audio)::\w{1,60}|aten::empty[\w.]{0,30})' with arguments from the 'CUDA' backend/,
  ),
  explain(message) {
    if (message.includes("NCCL built in")) return explainMissingNccl();
    const framework = /Torch (?:is )?not|ATen_cuda|_cuda_[sg]et|torch\.cuda\.|dummy base|aten::empty/.test(message);
    return {
      title: framework ? "This PyTorch is a CPU-only build" : "An extension was built without GPU support",
      verdict: "The code requests a GPU, but the installed package was not compiled with GPU support.",
      confidence: "certain",
      causes: [
        framework
          ? "The CPU build was installed, which is the default on Windows and the only one on a Mac."
          : "No CUDA toolkit or GPU was found when it was built, or its CPU wheel was installed.",
      ],
      advice: framework
        ? [
            "With an NVIDIA GPU, uninstall `torch` and install a CUDA build. `torch.version.cuda` must then not be `None`.",
            "Without one, replace `.cuda()` with `.to(device)`, and set the device to `cpu`, or `mps` on a Mac.",
          ]
        : "Install its wheel for your CUDA version, or delete its `build` directory and rebuild with `CUDA_HOME` set and `FORCE_CUDA=1`.",
    };
  },
});

function explainMissingNccl(): Explanation {
  return {
    title: "This PyTorch was built without NCCL",
    verdict: "The code requests the `nccl` backend, which only the GPU builds for Linux have.",
    confidence: "certain",
    causes: ["The machine runs Windows or macOS, or the CPU build is installed."],
    advice: 'Pass `backend="gloo"` to `init_process_group`, or run on one GPU without a distributed launcher.',
  };
}
