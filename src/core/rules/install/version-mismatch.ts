import { findDeviceFault } from "../evidence.ts";
import { captureGroups, getMessage } from "../message.ts";
import { defineRule } from "../rule.ts";

const MISMATCH =
  /(?<!bitsandbytes_cpu\.so: )undefined symbol|Symbol not found: |version [`']?(?:GLIBC|CXXABI|libcu)[\w.]{1,40}'? not (?:found|defined)|Loaded runtime CuDNN library|cuDNN version (?:incompatibility|mismatch)|CUDNN_STATUS_\w{0,30}(?:VERSION_MISMATCH|INCOMPATIBLE_CUDART)|detected CUDA version .{1,20} mismatches|compiled with different CUDA|does not match the version (?:torch was compiled|used to compile)|operator torchvision::\w{1,40} does not exist|Couldn't load custom C\+\+ ops|compiled using NumPy 1\.x|_ARRAY_API not found|numpy\.core\.\w{1,20} failed to import|(?:compiled|built) (?:with|against|for) (?:a different|another) version of|numpy\.(?:dtype|ndarray) size changed|compiled against API version|DLL load failed.{0,100}specified procedure could not be found|WinError 127\]|but JAX was built against|Outdated cu\w{1,10} installation|MMCV==[\w.]{1,20} is used but incompatible|jaxlib (?:is )?version .{1,80}(?:incompatible|requires)/;

const VERSIONS = [
  /Loaded runtime CuDNN library: ([\d.]{1,12}).{0,60}? but source was compiled with:? ([\d.]{0,11}\d)/,
  /detected CUDA version \(([\d.]{1,12})\).{1,80}PyTorch \(([\d.]{1,12})\)/,
  /Installed CUDA version ([\d.]{1,12}) does not match the version torch was compiled with ([\d.]{0,11}\d)/,
];

export const installVersionMismatchRule = defineRule({
  kind: "install.version-mismatch",
  name: "Binary version mismatch",
  about:
    "Two binaries were built for different versions of each other: an extension and PyTorch, or the framework and the cuDNN or CUDA that it found. An `undefined symbol` after upgrading PyTorch means that every extension must be rebuilt.",
  priority: 20,
  // Optional extensions print such errors and continue, so only fatal messages are triggers.
  triggers: [
    "Loaded runtime CuDNN library",
    "symbol lookup error",
    "Could not load library libcudnn",
    "_VERSION_MISMATCH",
  ],
  match: (context) => findDeviceFault(context, MISMATCH),
  explain(error, context) {
    const text = `${error.text} ${getMessage(context)}`;
    const [found, expected] = captureGroups(text, ...VERSIONS);
    const { what, reason, advice } = describeMismatch(text);
    return {
      title: found ? `${what}: found ${found}, built for ${expected}` : what,
      verdict: "A compiled package is binary-incompatible with the installed version of one of its dependencies.",
      confidence: "certain",
      causes: [[reason, error]],
      advice,
    };
  },
});

function describeMismatch(text: string): { what: string; reason: string; advice: string } {
  if (/GLIBC|CXXABI/.test(text)) {
    return {
      what: "A package needs a newer C or C++ runtime",
      reason: "The wheel was built on a newer system than this one.",
      advice:
        "Build the package from source here, or install an older release. For `GLIBCXX`, update `libstdc++` in the environment.",
    };
  }
  if (/numpy/i.test(text) && !text.includes("undefined symbol")) {
    return {
      what: "A package was built for a different NumPy version",
      reason: "NumPy was upgraded or downgraded after a compiled package was built.",
      advice: 'Upgrade the package that fails to import, or downgrade with `pip install "numpy<2"`.',
    };
  }
  if (/detected CUDA|Installed CUDA|used to compile/.test(text)) {
    return {
      what: "The CUDA toolkit does not match PyTorch",
      reason: "Extensions are compiled by the system's `nvcc`, which is not the version that PyTorch was built with.",
      advice: "Point `CUDA_HOME` at a toolkit of the version in `torch.version.cuda`.",
    };
  }
  if (/cudnn|libcu[a-z]|nvJitLink|symbol: nccl/i.test(text)) {
    return {
      what: `The wrong ${/cudnn/i.test(text) ? "cuDNN" : "CUDA library"} was loaded`,
      reason: "A copy from the system, or from another package, shadows the one that the framework was built for.",
      advice:
        "Unset `LD_LIBRARY_PATH` and try again. If that fails, install the framework alone in a fresh environment.",
    };
  }
  const [module = /torch(?:vision|audio)/i.exec(text)?.[0]] = captureGroups(
    text,
    /\/(\w{1,60})(?:\/_C|\/_ext)?\.(?:cpython|abi3|so)[\w.-]{0,60}: undefined/,
  );
  return {
    what: `${module ?? "An extension"} was built for another version of the framework`,
    reason: "The framework was upgraded after this package was built, or its wheel is meant for another version.",
    advice:
      "Install the release made for your `torch.__version__`, or rebuild it with `pip install --no-build-isolation --no-cache-dir`.",
  };
}
