import { captureGroups, createMessageMatcher } from "../message.ts";
import { defineRule } from "../rule.ts";

export const cudaNondeterministicRule = defineRule({
  kind: "cuda.nondeterministic",
  name: "No deterministic implementation",
  about:
    "Deterministic algorithms were required, and an operation has none on the GPU, or cuBLAS needs `CUBLAS_WORKSPACE_CONFIG` to provide one.",
  match: createMessageMatcher(
    /does not have a deterministic implementation|is not deterministic because it uses CuBLAS/,
  ),
  explain(message) {
    const [operation = "An operation"] = captureGroups(message, /\b(\w{1,80}) does not have a deterministic/);
    const cublas = message.includes("uses CuBLAS");
    return {
      title: cublas
        ? "Deterministic mode needs CUBLAS_WORKSPACE_CONFIG"
        : `${operation} has no deterministic implementation`,
      verdict: "Deterministic algorithms are enabled, so PyTorch raises an error for a nondeterministic operation.",
      confidence: "certain",
      causes: ["`torch.use_deterministic_algorithms(True)`, or a trainer's `deterministic` option, is on."],
      advice: cublas
        ? "Set `CUBLAS_WORKSPACE_CONFIG=:4096:8` before the process starts."
        : "Pass `warn_only=True` to accept small differences between runs in this operation, or run it on the CPU.",
      remedies: [{ id: cublas ? "cublas-workspace" : "nondeterministic-warning" }],
    };
  },
});
