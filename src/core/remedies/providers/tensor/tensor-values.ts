import { getQualifiedName } from "../../../resolve/flow/bindings.ts";
import { findOrigins } from "../../../resolve/flow/origins.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { isIndex, type Origin } from "../../../resolve/flow/trace.ts";
import { getCalleeLastName } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { isModelCall } from "../memory/retained-graphs.ts";

const MAX_DEPTH = 6;
const MAX_TRACE_COUNT = 200;
const TENSOR_ATTRIBUTE = /^(?:logits|loss|last_hidden_state|weight|bias|data|grad|T)$/;
const NON_TENSOR_RESULT =
  /^(?:item|numpy|tolist|size|dim|numel|load|device|split|chunk|unbind|topk|sort|is_\w+|\w*parameters|state_dict)$/;
const TENSOR_FUNCTION = /^torch\.(?:(?:nn\.functional|linalg|fft)\.)?(?:[a-z]\w*|\w*Tensor)$/;

/** Returns whether the source shows that `expression` is a tensor for every caller, and never an array or a list. */
export function isAlwaysTensor(expression: SyntaxNode, program: Program): boolean {
  let traceCount = 0;
  function checkNode(node: SyntaxNode | undefined, depth: number): boolean {
    if (depth > MAX_DEPTH || ++traceCount > MAX_TRACE_COUNT) return false;
    const origins = findOrigins(node, program, { allCallers: true });
    return origins.length > 0 && origins.every((origin) => checkOrigin(origin, depth + 1));
  }

  function checkOrigin({ chain, visits }: Origin, depth: number): boolean {
    if (chain.some((holder) => /^(?:to|cuda|cpu)$/.test(getCalleeLastName(holder)))) return true;
    const { node, accesses = [] } = visits.findLast((visit) => !/import|dotted_name/.test(visit.node.type)) ?? {};
    const attributes = accesses.filter((access) => !isIndex(access));
    if (!node || !attributes.every((name) => typeof name === "string" && TENSOR_ATTRIBUTE.test(name))) return false;
    if (/^(?:binary|unary|comparison)_operator$/.test(node.type))
      return node.children.some((operand) => !operand.fieldName?.startsWith("operator") && checkNode(operand, depth));
    const callee = node.getField("function");
    if (!callee || NON_TENSOR_RESULT.test(getCalleeLastName(node))) return false;
    const name = getQualifiedName(callee, program) ?? "";
    if (name.startsWith("torch.")) return TENSOR_FUNCTION.test(name) || attributes.length > 0;
    return isModelCall(node, program) || checkNode(callee.getField("object"), depth);
  }

  return checkNode(expression, 0);
}
