import { findFrame, quoteError } from "../evidence.ts";
import { createMessageMatcher } from "../message.ts";
import { defineRule } from "../rule.ts";

export const tensorToNumpyRule = defineRule({
  kind: "tensor.to-numpy",
  name: "Cannot convert a tensor to NumPy",
  about:
    "NumPy supports only CPU memory and has no autograd, so a tensor needs `.detach().cpu()` first. Matplotlib, scikit-learn and `np.array` convert their arguments in the same way.",
  triggers: ["device type tensor to numpy", "Can't call numpy() on"],
  match: createMessageMatcher(
    /can't convert [\w:]{1,20} (?:device type )?tensor to numpy|Can't call numpy\(\) on (?:Tensor|Variable) that requires grad/,
  ),
  explain(message, context) {
    const grad = message.includes("requires grad");
    const implicit = findFrame(context, / in __array__/);
    return {
      title: `A tensor ${grad ? "that requires grad" : "on the GPU"} cannot be converted to NumPy`,
      verdict: grad
        ? "NumPy does not support autograd. Detach it first, or use torch operations if it is part of the loss."
        : "NumPy can only read host memory, so it must be copied to the CPU first.",
      confidence: "certain",
      causes: [
        implicit
          ? ["A tensor, or a list of them, was passed to a function that converts its argument to NumPy.", implicit]
          : ["`.numpy()` is called directly on a model's output or loss.", quoteError(context)],
      ],
      advice: [
        "Convert in your own code, not in PyTorch's files. For a single number, use `.item()`.",
        grad && "If the result feeds the loss, stay with torch operations: no gradient flows through NumPy.",
      ],
      remedies: [{ id: "detach-cpu" }],
    };
  },
});
