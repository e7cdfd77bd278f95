import { findOrigins } from "../../../resolve/flow/origins.ts";
import { findOriginNodes, getCalleeName } from "../../../resolve/flow/queries.ts";
import { ELEMENT } from "../../../resolve/flow/trace.ts";
import { findArgument, getPositionalArguments } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { SizeEvaluator } from "./sizes.ts";

const MAX_OPERATOR_DEPTH = 3;
const SHAPE_FUNCTION = /^(?:randn?|randint|integers|(?:standard_)?normal|ones|zeros|view|reshape)$/;
/** These move another dimension to the end, or change its size. */
const REORDERING_METHOD =
  /^(?:flatten|permute|transpose|repeat|repeat_interleave|cat|concatenate|split|chunk|pad_sequence)$/;

/** Returns the largest size of the last dimension of `tensor` that the source shows. */
export async function inferLastDimension(
  tensor: SyntaxNode | undefined,
  sizes: SizeEvaluator,
  depth = 0,
): Promise<number | undefined> {
  const found: number[] = [];
  for (const { visits } of findOrigins(tensor, sizes.program, { throughTensorOperations: true })) {
    let removedCount = 0;
    for (const { node, accesses } of visits) {
      if (!accesses.every((access) => access === ELEMENT)) continue;
      if (node.type === "call" && REORDERING_METHOD.test(getCalleeName(node, sizes.program))) break;
      if (addsLastDimension(node)) break;
      if (/^(?::-1|1:)$/.test(node.getFields("subscript").at(-1)?.text ?? "")) removedCount += 1;
      const size = await getExplicitSize(node, sizes, depth);
      if (size === undefined || size <= 0) continue;
      found.push(size - removedCount);
      break;
    }
  }
  return found.length > 0 ? Math.max(...found) : undefined;
}

/** Returns the size of the last dimension if `node` itself states it. */
async function getExplicitSize(node: SyntaxNode, sizes: SizeEvaluator, depth: number): Promise<number | undefined> {
  if (node.type === "subscript") return getSliceLength(node.getFields("subscript"), sizes);
  const [left, right, operator] = [node.getField("left"), node.getField("right"), node.getField("operator")?.text];
  if (operator === "@")
    return inferLastDimension(
      right?.type === "identifier" || right?.type === "call"
        ? findOriginNodes(right, sizes.program).find(({ type }) => type === "call")
        : undefined,
      sizes,
      depth + 1,
    );
  if (operator === "*" && left?.type === "list" && left.children.length === 1) return sizes.evaluate(right);
  if (node.type === "binary_operator" && depth < MAX_OPERATOR_DEPTH) {
    // An elementwise operation broadcasts to the larger operand.
    const operands = [
      await inferLastDimension(left, sizes, depth + 1),
      await inferLastDimension(right, sizes, depth + 1),
    ];
    return Math.max(...operands.map((size) => size ?? 0));
  }
  if (node.type === "call" && getCalleeName(node, sizes.program) === "arange") {
    const [stop, other] = getPositionalArguments(node);
    return other ? undefined : sizes.evaluate(stop);
  }
  if (node.type !== "call" || !SHAPE_FUNCTION.test(getCalleeName(node, sizes.program))) return undefined;
  const shape = findArgument(node, "size") ?? getPositionalArguments(node).at(-1);
  return sizes.evaluate(shape?.type === "tuple" ? shape.children.at(-1) : shape);
}

/** Matches `x[:, None]` and `x.unsqueeze(-1)`, whose last dimension is 1. `unsqueeze(1)` does the same for a vector. */
function addsLastDimension(node: SyntaxNode): boolean {
  return (
    node.getFields("subscript").at(-1)?.type === "none" ||
    (node.type === "call" && /\.unsqueeze\(-?1\)$/.test(node.text))
  );
}

/** Handles `x[:, :n]`, and a window such as `x[start : start + n + 1]`. */
async function getSliceLength(subscripts: SyntaxNode[], sizes: SizeEvaluator): Promise<number | undefined> {
  const slice = subscripts.at(-1);
  if (slice?.type !== "slice") return undefined;
  const [first, second] = slice.children;
  if (!second) return subscripts.length > 1 && slice.text.startsWith(":") ? sizes.evaluate(first) : undefined;
  const [lower, upper] = [listTerms(first), listTerms(second)];
  const terms = upper.filter(({ text }) => !lower.some((term) => term.text === text));
  if (upper.length - terms.length !== lower.length) return undefined;
  const values = await Promise.all(terms.map((term) => sizes.evaluate(term)));
  return values.every((value) => value !== undefined) ? values.reduce((sum, value) => sum + value, 0) : undefined;
}

function listTerms(node: SyntaxNode | undefined): SyntaxNode[] {
  if (node?.getField("operator")?.text !== "+") return node ? [node] : [];
  return [...listTerms(node.getField("left")), ...listTerms(node.getField("right"))];
}
