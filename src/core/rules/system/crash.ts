import { findContextLine, findFrame } from "../evidence.ts";
import { defineRule } from "../rule.ts";
import { Specificity } from "../traits.ts";
import { findFatalSignal, getSignalTriggers } from "./exit-signal.ts";

const CRASHES: Record<string, { title: string; verdict: string; cause: string }> = {
  SIGSEGV: {
    title: "Segmentation fault in native code",
    verdict: "Native code accessed an invalid address (SIGSEGV), so the process terminated without a Python exception.",
    cause:
      "A compiled package was built against other versions of PyTorch or NumPy, or two of them conflict on import.",
  },
  SIGABRT: {
    title: "Native code aborted the process",
    verdict: "A native library hit an unrecoverable error and called `abort` (SIGABRT).",
    cause: "An uncaught C++ exception or a failed check. Its own message is usually just above the abort.",
  },
  SIGILL: {
    title: "Illegal instruction on the CPU",
    verdict: "A compiled package executed an instruction that this CPU does not support (SIGILL).",
    cause: "The package was built for a newer CPU (AVX2, AVX-512), as on a login node that differs from this one.",
  },
  SIGFPE: {
    title: "Floating point exception (SIGFPE) in native code",
    verdict: "Compiled code divided an integer by zero. Despite the signal's name, this is not a NaN.",
    cause: "An empty tensor or a size of zero reached a compiled operator.",
  },
};

const TWO_RUNTIMES = {
  title: "Two copies of OpenMP were loaded",
  verdict: "The second OpenMP runtime aborted the process, because two in one program can give wrong results.",
  cause: "Packages from pip and conda each bundle an OpenMP runtime. `KMP_DUPLICATE_LIB_OK` only hides that.",
};

const DEAD_KERNEL = {
  title: "The notebook's kernel died",
  verdict: "The kernel process exited without an exception, and the notebook runner has no further information.",
  cause: "The OOM killer terminated it, or compiled code crashed. As a script, the same code shows which.",
};
const HEAP =
  /double free or corruption|corrupted (?:size|double-linked)|(?:free|malloc|munmap_chunk)\(\): (?:invalid|corrupt)/;
/** A frame of a native backtrace, which has an address before its symbol or library. */
const CUBLAS_FRAME = /0x[\da-f]{4,16} .{0,200}(?:cublasLt|libcublas)/;
const FAILED_CHECK = /\] Check failed: /;

export const systemCrashRule = defineRule({
  kind: "system.crash",
  name: "Crash in native code",
  about:
    "The process was terminated by a segmentation fault, an abort or an illegal instruction on the host, and nothing else in the log explains it. `python -X faulthandler` shows which Python line was running.",
  priority: -20,
  triggers: [...getSignalTriggers(...Object.keys(CRASHES)), "Check failed: ", "OMP: Error #15"],
  contextTriggers: [
    "double free or corruption",
    "corrupted size",
    "corrupted double-linked",
    "(): invalid ",
    "cublasLt",
    "libcublas",
  ],
  match(context) {
    const { failure, text } = context;
    if (text.includes("OMP: Error #15")) return { description: TWO_RUNTIMES };
    if (failure?.type.endsWith("DeadKernelError")) return { description: DEAD_KERNEL };
    const signal = findFatalSignal(
      failure ? { ...context, text: `${text}\nFatal Python error: ${failure.message}` } : context,
    );
    const aborted = failure?.ending === "abort" || FAILED_CHECK.test(text);
    const name = signal?.name ?? (aborted ? "SIGABRT" : "");
    const description = CRASHES[name];
    return description && { description };
  },
  traits: (_facts, context) => {
    const isAbort =
      context.failure?.ending === "dump"
        ? context.text.includes("Abort")
        : (findFatalSignal(context)?.name ?? "SIGABRT") === "SIGABRT";
    return { specificity: isAbort ? Specificity.Abort : Specificity.Signal };
  },
  explain({ description }, context) {
    const heap = findContextLine(context, HEAP);
    const worker = findContextLine(context, /DataLoader worker|encountered in worker/);
    const importing = findFrame(context, /importlib\._bootstrap/);
    const cublas = findContextLine(context, CUBLAS_FRAME);
    const hasStack = context.failure?.ending === "dump";
    return {
      title: worker ? `${description.title}, in a DataLoader worker` : description.title,
      verdict: description.verdict,
      confidence: "possible",
      causes: [
        cublas && [
          description === CRASHES.SIGFPE
            ? "The backtrace is in cuBLAS. Its CUDA 12.1 version divides by zero on some GPUs, such as the H20."
            : "The backtrace is in cuBLAS, whose version may be incompatible with this GPU or PyTorch build.",
          cublas,
        ],
        heap && ["The C heap was corrupted, by a library that wrote out of bounds or freed twice.", heap],
        worker && ["A decoder such as OpenCV, h5py or a video reader is not fork-safe.", worker],
        importing && ["The crash occurred during an import, so that package is incompatible.", importing],
        [description.cause, findContextLine(context, /./)],
      ],
      advice: [
        cublas && "Upgrade `nvidia-cublas-cu12`, or install a PyTorch build for a newer CUDA version.",
        !hasStack && "Run with `python -X faulthandler` to see the Python line that was running.",
        "Import `torch` before other compiled packages, and rebuild extensions after any upgrade.",
      ],
      remedies: worker ? [{ id: "no-workers" }] : [],
      site: worker && "train-loader",
    };
  },
});
