import { findBindings, getQualifiedName } from "../../../resolve/flow/bindings.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { evaluateNumber, findOriginNodes, getCalleeName } from "../../../resolve/flow/queries.ts";
import { isRead } from "../../../resolve/python/reads.ts";
import { findArgument, getCalleeLastName, getPositionalArguments, getStringValue } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { Edit } from "../../../text/text.ts";
import { getEnclosingStatement } from "../../analysis/failing-code.ts";
import { setArgument } from "../../edit/arguments.ts";
import { replaceNode } from "../../edit/splice.ts";
import { ensureImport, removeLines } from "../../edit/statements.ts";

export interface AttentionRewrite {
  edits: Edit[];
  /** The statements that compute the attention. */
  statements: SyntaxNode[];
  hasHeads: boolean;
}

const LAST_TWO_DIMENSIONS = /^(?:-2,-1|-1,-2|2,3|3,2)$/;
/** `bhid,bhjd->bhij` and `bhij,bhjd->bhid`, with any letters. */
const SCORE_EQUATION = /^(\w\w)(\w)(\w),\1(\w)\3->\1\2\4$/;
const MATMUL_EQUATION = /^(\w\w)(\w)(\w),\1\3(\w)->\1\2\4$/;
const NEGATIVE_INFINITY =
  /^(?:-\s?(?:float\(.inf.\)|\w{1,9}\.inf|1e\+?\d{1,2})|float\(.-inf.\)|torch\.finfo\([\w.]{1,60}\)\.min)$/;

/**
 * Rewrites the `softmax(q @ k.transpose(-2, -1) * scale) @ v` around the call `softmax`, with an optional `masked_fill`
 * and dropout. Returns undefined for any other operation, or if an intermediate result has a second use.
 */
export function fuseAttention(softmax: SyntaxNode, program: Program): AttentionRewrite | undefined {
  const block = getEnclosingStatement(softmax)?.parent;
  for (const product of block?.findDescendants("binary_operator", "call") ?? []) {
    const rewrite = product.end > softmax.end && rewriteProduct(product, program);
    if (rewrite && rewrite.statements.some((node) => node.contains(softmax))) return rewrite;
  }
  return undefined;
}

/** Returns the edits that pass `need_weights=False` to each `nn.MultiheadAttention` whose weights are discarded. */
export function disableAttentionWeights(program: Program): Edit[] {
  const isDiscarded = ({ parent }: SyntaxNode): boolean =>
    parent?.getField("subscript")?.text === "0" || parent?.getField("left")?.children[1]?.text === "_";
  return program
    .getNodes("call")
    .filter((call) => isDiscarded(call) && isInstanceCall(call, "MultiheadAttention", program))
    .flatMap((call) => setArgument(call, "need_weights", "False", 4));
}

function rewriteProduct(product: SyntaxNode, program: Program): AttentionRewrite | undefined {
  const [weights, value] = getMatmulOperands(product, program);
  const last = getEnclosingStatement(product);
  if (!weights || !value || !last) return undefined;
  const inlined: SyntaxNode[] = [];
  const resolve = (node: SyntaxNode | undefined): SyntaxNode | undefined => {
    if (node?.type === "parenthesized_expression") return resolve(node.children[0]);
    const assignment = node && findSingleUseAssignment(node, program);
    if (!assignment?.parent || assignment.parent.parent !== last.parent) return node;
    inlined.push(assignment.parent);
    return resolve(assignment.getField("right"));
  };
  const options: string[] = [];
  let node = resolve(weights);
  if (node && isInstanceCall(node, "Dropout", program)) {
    const layer = node.getField("function")?.text;
    options.push(`dropout_p=${layer}.p if ${layer}.training else 0.0`);
    node = resolve(getPositionalArguments(node)[0]);
  }
  const [logits, position] = getOperands(node, "softmax", program);
  if (!node || !logits || ![-1, 3].includes(evaluateNumber(findArgument(node, "dim") ?? position, program) ?? 0))
    return undefined;
  node = resolve(logits);
  const [unmasked, mask, fill] = getOperands(node, "masked_fill", program);
  if (mask && NEGATIVE_INFINITY.test(fill?.text ?? "")) {
    options.unshift(`attn_mask=${negateMask(mask)}`);
    node = resolve(unmasked);
  }
  const [operator, factor] = [node?.getField("operator")?.text, node?.getField("right")];
  const isScaled = factor && (operator === "*" || operator === "/");
  if (isScaled && !isPythonNumber(factor, program)) return undefined;
  options.push(`scale=${isScaled ? (operator === "/" ? "1 / " : "") + factor.text : "1.0"}`);
  const [query, key] = getScoreOperands(isScaled ? resolve(node?.getField("left")) : node, program);
  if (!query || !key) return undefined;
  const removals = inlined.map((statement) => removeLines(statement));
  // An operand that is reassigned between the statements would have another value in the single call.
  const writes = last.parent?.findDescendants("assignment").filter(({ end }) => end < last.start) ?? [];
  const isStable = [query, key, mask, factor]
    .flatMap((operand) => operand?.findDescendants("identifier") ?? [])
    .every((name) => !writes.some((write) => write.start > name.end && write.getField("left")?.text === name.text));
  if (!isStable || !removals.every((edit) => edit !== undefined)) return undefined;
  const scope = product.findAncestor("function_definition") ?? product.root;
  const alias = scope.root
    .findDescendants("identifier")
    .find((name) => name.fieldName === "object" && name.text === "F");
  const hasAlias = getQualifiedName(alias, program) === "torch.nn.functional";
  const call = `${hasAlias ? "F" : "torch.nn.functional"}.scaled_dot_product_attention(${[query.text, key.text, value.text, ...options].join(", ")})`;
  return {
    edits: [replaceNode(product, call), ...removals, ...(hasAlias ? [] : ensureImport(product, "torch"))],
    statements: [...inlined, last],
    hasHeads: /head|einsum|transpose\(1, 2\)|permute\(/i.test(scope.text),
  };
}

/** Returns the assignment that defines the name `use`, if nothing else reads its value. */
function findSingleUseAssignment(use: SyntaxNode, program: Program): SyntaxNode | undefined {
  if (use.type !== "identifier") return undefined;
  const [write, other] = findBindings(use, program).writes;
  const assignment = write?.value?.parent;
  if (other || assignment?.type !== "assignment" || assignment.getField("left")?.text !== use.text) return undefined;
  const hasOtherUse = (use.findAncestor("function_definition") ?? use.root)
    .findDescendants("identifier")
    .filter(
      (node) =>
        node !== use && node.text === use.text && (isRead(node) || node.parent?.type === "augmented_assignment"),
    )
    .some((node) => findBindings(node, program).writes.some(({ value }) => value === write?.value));
  return hasOtherUse ? undefined : assignment;
}

function getMatmulOperands(node: SyntaxNode | undefined, program: Program): (SyntaxNode | undefined)[] {
  if (node?.getField("operator")?.text === "@") return [node.getField("left"), node.getField("right")];
  const operands = getEinsumOperands(node, MATMUL_EQUATION, program);
  return operands.length > 0 ? operands : getOperands(node, "matmul", program);
}

/** Returns the query and the key of `q @ k.transpose(-2, -1)`, or of the equivalent `einsum`. */
function getScoreOperands(node: SyntaxNode | undefined, program: Program): (SyntaxNode | undefined)[] {
  const [query, transposed] = getMatmulOperands(node, program);
  const [key, ...dimensions] = getOperands(transposed, "transpose", program);
  const isTransposed = LAST_TWO_DIMENSIONS.test(dimensions.map(({ text }) => text).join());
  return isTransposed ? [query, key] : getEinsumOperands(node, SCORE_EQUATION, program);
}

function getEinsumOperands(node: SyntaxNode | undefined, pattern: RegExp, program: Program): SyntaxNode[] {
  const [equation, ...operands] = getOperands(node, "einsum", program);
  return pattern.test(getStringValue(equation)?.replaceAll(" ", "") ?? "") ? operands : [];
}

/** Returns the receiver and the positional arguments of `x.name(…)`, or the arguments of `torch.name(x, …)`. */
function getOperands(call: SyntaxNode | undefined, name: string, program: Program): SyntaxNode[] {
  if (call?.type !== "call" || getCalleeLastName(call) !== name) return [];
  const callee = call.getField("function");
  const receiver = getQualifiedName(callee, program)?.startsWith("torch.") ? undefined : callee?.getField("object");
  return [...(receiver ? [receiver] : []), ...getPositionalArguments(call)];
}

function isInstanceCall(call: SyntaxNode, className: string, program: Program): boolean {
  const origins = call.type === "call" ? findOriginNodes(call.getField("function"), program) : [];
  return origins.length > 0 && origins.every((origin) => getCalleeName(origin, program) === className);
}

/** `scale` does not accept a tensor, such as a learned temperature. */
function isPythonNumber(node: SyntaxNode, program: Program): boolean {
  return findOriginNodes(node, program).every(({ text }) => !/torch\.|Parameter|\.exp\(/.test(text));
}

/** `masked_fill` marks the excluded positions, and `attn_mask` marks the included ones. */
function negateMask(mask: SyntaxNode): string {
  if (mask.text.startsWith("~") && mask.type === "unary_operator") return mask.text.slice(1);
  if (mask.type === "comparison_operator" && mask.text.endsWith(" == 0")) return `${mask.text.slice(0, -5)} != 0`;
  return mask.type.endsWith("_operator") ? `~(${mask.text})` : `~${mask.text}`;
}
