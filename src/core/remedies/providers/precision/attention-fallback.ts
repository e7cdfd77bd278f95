import { findCalls, getCalleeName } from "../../../resolve/flow/queries.ts";
import { findArgument } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { Edit } from "../../../text/text.ts";
import { appendMember, setArgument } from "../../edit/arguments.ts";
import { replaceNode } from "../../edit/splice.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";

const DETAIL =
  "PyTorch still selects a fused kernel where one supports the inputs. The math backend supports all inputs.";

export const attentionFallback: RemedyProvider = {
  id: "attention-fallback",
  description: "Allows the math backend of `scaled_dot_product_attention` where the program excludes it",
  cost: "The math backend is slower, and its memory grows with the square of the sequence length.",
  async propose(context) {
    const program = await context.getProgram();
    const edits = findCalls(/^(?:sdpa_kernel|sdp_kernel|enable_math_sdp)$/, program).flatMap((call) => {
      const name = getCalleeName(call, program);
      if (name === "sdpa_kernel") return addMathBackend(findArgument(call, "backends", 0));
      const [keyword, position] = name === "sdp_kernel" ? ["enable_math", 1] : ["enabled", 0];
      return findArgument(call, keyword, position) ? setArgument(call, keyword, "True", position) : [];
    });
    return proposeEdits("Allow the math attention backend", DETAIL, edits);
  },
};

function addMathBackend(backends: SyntaxNode | undefined): Edit[] {
  const member = backends?.type === "list" ? backends.children[0] : backends;
  const enumeration = member?.getField("object")?.text;
  if (!backends || !enumeration?.endsWith("SDPBackend") || backends.text.includes(".MATH")) return [];
  const math = `${enumeration}.MATH`;
  return backends === member ? [replaceNode(backends, `[${backends.text}, ${math}]`)] : appendMember(backends, math);
}
