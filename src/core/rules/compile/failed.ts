import { quoteError } from "../evidence.ts";
import { findKnownProblem, type KnownProblem } from "../known-problem.ts";
import { captureGroups, getMessage } from "../message.ts";
import type { RemedyRequest } from "../remedy-request.ts";
import { defineRule, type MatchContext } from "../rule.ts";

const COMPILER_ERROR =
  /^(?:torch\._(?:dynamo|inductor)\.|triton\.(?:compiler|runtime)\.)|\b(?:BackendCompilerFailed|InductorError|InternalTorchDynamoError|LoweringException|CppCompileError|GuardOnDataDependentSymNode)\b|backend='\w{1,30}' raised|Cannot find a working triton|Triton PTX codegen error|PTXASError|Failed to find C compiler|(?:not yet supported|is not supported) (?:for|on) (?:torch\.compile|Python 3)|too old to be supported by the triton|out of resource: shared memory|accessing tensor output of CUDAGraphs/;
const COMPILER_FILE =
  /torch[\\/]_inductor[\\/](?!output_code|utils)|triton[\\/](?:compiler[\\/]|(?:runtime|common)[\\/]build)/;

const PROBLEMS: KnownProblem[] = [
  [
    /working triton|TritonMissing|No module named 'triton/,
    "Triton is missing, or is not the version that this PyTorch needs.",
    "Reinstall PyTorch with this interpreter's own `pip`, which installs the matching Triton on Linux.",
  ],
  [
    /too old to be supported|GPUTooOld/,
    "Triton needs a GPU of compute capability 7.0 or later.",
    'Use `backend="aot_eager"`, or a newer GPU.',
  ],
  [
    /C(?:\+\+)? compiler|CppCompileError|Python\.h|Command '\[.{0,80}(?:gcc|g\+\+|cc)'|cl is not found|-lcuda|libcuda\.so cannot/,
    "Generated code is built with the system's compiler, and that or its headers and libraries are missing.",
    "Install `gcc`, `g++` and Python's development headers, or set the compilers in `CC` and `CXX`.",
  ],
  [
    /out of resource/,
    "A Triton kernel requires more shared memory per block than this GPU has.",
    "Lower the kernel's block sizes or `num_stages`.",
  ],
  [
    /not yet supported|not supported on Python/,
    "This PyTorch cannot compile on this system or version of Python.",
    "Upgrade PyTorch, or use a Python that it supports.",
  ],
  [
    /output of CUDAGraphs/,
    "A CUDA graph reuses its output's memory at the next call.",
    "Clone the output, or call `torch.compiler.cudagraph_mark_step_begin()` before each step.",
  ],
  [
    /exc\.(?:Unsupported|UserError)|^Unsupported|[Dd]ata.?[Dd]ependent/,
    "The code causes a graph break, such as data-dependent control flow.",
    "Remove `fullgraph=True`, or put `@torch.compiler.disable` on that function.",
  ],
  [
    /RecompileLimit|CacheLimit|limit reached/,
    "The function hit the recompilation limit because input shapes or Python values keep changing.",
    "Pad inputs to fixed sizes, or pass `dynamic=True`.",
  ],
];

export const compileFailedRule = defineRule({
  kind: "compile.failed",
  name: "torch.compile failed",
  about:
    "Dynamo could not trace the model, or Inductor or Triton could not build its kernels. Compiling is only for speed, so the same run usually works without it. A graph break or a recompilation warning is not a failure.",
  // A model error that surfaces during tracing keeps its own kind.
  priority: -7,
  match: (context) => (isCompilerError(context) ? quoteError(context) : undefined),
  explain(error, context) {
    const known = findKnownProblem(context, PROBLEMS);
    return {
      title: "torch.compile failed to compile the model",
      verdict: "The failure is in `torch.compile` or Triton, not in the training step itself.",
      confidence: known ? "likely" : "possible",
      causes: [known?.cause ?? ["This operation or these shapes hit a compiler bug or limitation.", error]],
      advice: [
        known?.advice ?? "Try a newer PyTorch, or compile only the parts of the model that work.",
        "As a workaround, set `TORCHDYNAMO_DISABLE=1` to disable `torch.compile`.",
      ],
      remedies: requestRemedies(getMessage(context)),
    };
  },
});

function requestRemedies(message: string): RemedyRequest[] {
  if (message.includes("output of CUDAGraphs")) return [{ id: "clone-graph-output" }];
  const [required, limit] = captureGroups(message, /shared memory, Required: (\d{1,12}), Hardware limit: (\d{1,12})/);
  return required ? [{ id: "fewer-kernel-stages", shrink: Number(required) / Number(limit) }] : [];
}

function isCompilerError(context: MatchContext): boolean {
  const { failure, outer } = context;
  return (
    COMPILER_ERROR.test(getMessage(context)) ||
    outer.some(({ type }) => COMPILER_ERROR.test(type)) ||
    COMPILER_FILE.test(failure?.frames.findLast(({ path }) => !/[\\/](?:subprocess|_base)\.py$/.test(path))?.path ?? "")
  );
}
