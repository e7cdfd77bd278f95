import { findFrame, quoteError } from "../evidence.ts";
import { findKnownProblem, type KnownProblem } from "../known-problem.ts";
import { getMessage } from "../message.ts";
import { defineRule } from "../rule.ts";

const FAILED =
  /Error building extension|Error compiling objects for extension|Ninja is required|CUDA_HOME (?:environment variable is not set|does not exist)|nvcc fatal|(?:No such file or directory|[Cc]ommand):? '[^']{0,200}nvcc(?:\.exe)?'|nvcc(?: was|:)? (?:command )?not found|Command '\['(?:ninja|where', 'cl)'|Unknown CUDA arch|torch_extensions.{1,200}: cannot open shared object|Unable to JIT load|Could not find MSVC|nvcc binary could not be located/;

/** Compiler errors, which are usually printed far above the exception. */
const PROBLEMS: KnownProblem[] = [
  [
    /Unsupported gpu architecture|Unknown CUDA arch/,
    "The CUDA toolkit, or PyTorch, does not support the target GPU architecture.",
    "Install a newer toolkit, or set `TORCH_CUDA_ARCH_LIST` to an architecture that it supports, with `+PTX`.",
  ],
  [
    /unsupported (?:GNU|Microsoft Visual Studio) version/,
    "The C++ compiler is newer than this CUDA toolkit accepts.",
    "Install an older compiler, and set it in `CC` and `CXX`.",
  ],
  [
    /fatal error: THC\//,
    "The extension includes the THC headers, which PyTorch has removed.",
    "Use a maintained version of the extension, or the PyTorch that it was written for.",
  ],
  [
    /Ninja is required/,
    "The `ninja` build tool is not on the `PATH`.",
    "Run `pip install ninja` in the active environment.",
  ],
  [
    /CUDA_HOME (?:env|does)|nvcc.{0,20}not found|No such file.{0,200}nvcc|fatal error: cu\w{1,30}\.h/,
    "No complete CUDA toolkit was found. PyTorch's wheel includes the runtime, but not `nvcc`.",
    "Install the toolkit in the version of `torch.version.cuda`, and set `CUDA_HOME` to its directory.",
  ],
  [
    /'where', 'cl'|find MSVC/,
    "Microsoft's C++ compiler is not on the `PATH`.",
    "Install the Visual Studio Build Tools, and run from their x64 prompt.",
  ],
];

export const installExtensionBuildRule = defineRule({
  kind: "install.extension-build",
  name: "A CUDA extension failed to build",
  about:
    "Compiling a C++ or CUDA extension failed, at install time or at its first use. That needs a CUDA toolkit of PyTorch's version, a compiler that the toolkit accepts, and `ninja`.",
  priority: 6,
  triggers: ["nvcc fatal", "nvcc' failed with exit", "nvcc.exe' failed with exit"],
  contextTriggers: ["unsupported GNU version", "unsupported Microsoft Visual", "fatal error: THC/", "fatal error: cu"],
  match(context) {
    const failed = FAILED.test(getMessage(context)) || context.outer.some(({ message }) => FAILED.test(message));
    return failed || findFrame(context, /cpp_extension\.py:\d+ in (?:_run_ninja_build|_get_cuda_arch_flags)/)
      ? quoteError(context)
      : undefined;
  },
  explain(error, context) {
    const known = findKnownProblem(context, PROBLEMS);
    return {
      title: "A CUDA extension could not be compiled",
      verdict: "The project compiles CUDA code on this machine, and the toolchain is missing or incompatible.",
      confidence: known ? "certain" : "possible",
      causes: [
        known?.cause ?? ["The source does not compile, often because it targets another PyTorch or CUDA.", error],
      ],
      advice: [
        known?.advice ?? "Read the first line with `error:` in the build's output. The rest follow from it.",
        "Delete the extension's `build` directory, or its directory in `~/.cache/torch_extensions`, before trying again.",
      ],
    };
  },
});
