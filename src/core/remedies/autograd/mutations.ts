import {
  IN_PLACE_METHODS,
  INPLACE_POSITIONS,
  NON_DIFFERENTIABLE_MEMBER,
  normalizeOperationName,
  OPERATOR_NAMES,
} from "../../frameworks/autograd.ts";
import { findBindings, LOOPS } from "../../resolve/flow/bindings.ts";
import type { Program } from "../../resolve/flow/program.ts";
import { getCalleeName } from "../../resolve/flow/queries.ts";
import { isRead } from "../../resolve/python/reads.ts";
import { findArgument, getCalleeLastName, getLastName, getPositionalArguments } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import type { Edit } from "../../text/text.ts";
import { getEnclosingStatement } from "../analysis/failing-code.ts";
import { insertLinesAbove, insertText, replaceNode, startsLine } from "../edit/splice.ts";
import { findLayers, isLayer } from "./layers.ts";

/** One in-place operation, with the edits that compute the same values without it. */
export interface Mutation {
  node: SyntaxNode;
  /** The modified tensor. Undefined for a layer of a `Sequential`, which modifies the output of `previousLayer`. */
  target?: SyntaxNode;
  previousLayer?: SyntaxNode;
  /** The normalized names under which autograd can report the operation. */
  names: string[];
  edits: Edit[];
  /** Later code reads `target` and would no longer see the modification. */
  isObserved?: boolean;
}

const ATOMS = /^(?:identifier|attribute|subscript|call|integer|float|parenthesized_expression)$/;

/** Returns the in-place operations of `program` that can be rewritten. */
export function findMutations(program: Program): Mutation[] {
  const hasInplaceLayer = program.getNodes("call").some((call) => findInplaceFlag(call, program));
  return program.getNodes("augmented_assignment", "assignment", "call").flatMap((node) => {
    if (node.type !== "call") return parseAssignment(node, program) ?? [];
    return [parseMethodCall(node, program) ?? [], hasInplaceLayer ? parseInplaceFlags(node, program) : []].flat();
  });
}

/** Returns the other reads of the value that the variable `target` holds, within its scope. */
export function findReads(target: SyntaxNode | undefined, program: Program): SyntaxNode[] {
  if (target?.type !== "identifier") return [];
  const { writes, parameter } = findBindings(target, program);
  return (target.findAncestor("function_definition") ?? target.root).findDescendants("identifier").filter((node) => {
    if (node === target || node.text !== target.text || !isRead(node)) return false;
    if (node.fieldName === "object" && NON_DIFFERENTIABLE_MEMBER.test(getLastName(node.parent))) return false;
    const other = findBindings(node, program);
    return (parameter && other.parameter === parameter) || other.writes.some((write) => writes.includes(write));
  });
}

/** Returns whether the variable `target` is local and is read after `node`. Otherwise only an alias sees its new value. */
function isReadLater(target: SyntaxNode | undefined, node: SyntaxNode, program: Program): target is SyntaxNode {
  if (target?.type !== "identifier") return false;
  const scope = node.findAncestor("function_definition");
  const { writes } = findBindings(target, program);
  const loop = node.findAncestor(...LOOPS);
  const isCarried = loop && writes.some((write) => !loop.contains(write.node));
  return (
    writes.every((write) => write.node.findAncestor("function_definition") === scope) &&
    findReads(target, program).some((read) => read.start >= node.end || (isCarried && loop.contains(read)))
  );
}

function parseAssignment(node: SyntaxNode, program: Program): Mutation | undefined {
  const [left, right] = [node.getField("left"), node.getField("right")];
  const operator = node.getField("operator")?.text ?? "";
  const name = OPERATOR_NAMES[operator];
  if (!left || !right) return undefined;
  if (left.type !== "subscript") {
    if (!name || !isReadLater(left, node, program)) return undefined;
    const hasHigherPrecedence =
      /^[+-]/.test(operator) && /^(?:\*\*?|\/|@)$/.test(right.getField("operator")?.text ?? "");
    const operand = ATOMS.test(right.type) || hasHigherPrecedence ? right.text : `(${right.text})`;
    const edits = [replaceNode(node, `${left.text} = ${left.text} ${operator.slice(0, -1)} ${operand}`)];
    return { node, target: left, names: [name], edits };
  }
  let target = left.getField("value");
  while (target?.type === "subscript") target = target.getField("value");
  // A string key shows that the target is a dictionary.
  if (left.getField("subscript")?.type === "string" || !startsLine(node) || !isReadLater(target, node, program))
    return undefined;
  const edits = [insertLinesAbove(node.source, node.start, [`${target.text} = ${target.text}.clone()`])];
  // The right side reads the new copy, so what it saves needs a copy of its own.
  for (const read of findReads(target, program).filter((candidate) => right.contains(candidate)))
    edits.push(insertText(node.source, (read.fieldName === "value" ? (read.parent ?? read) : read).end, ".clone()"));
  return { node, target, names: ["copyslices", "asstrided", "indexput", "select", "slice"], edits };
}

function parseMethodCall(call: SyntaxNode, program: Program): Mutation | undefined {
  const callee = call.getField("function");
  const [target, method] = [callee?.getField("object"), callee?.getField("attribute")];
  const name = getCalleeLastName(call).slice(0, -1);
  if (!target || !method?.text.endsWith("_") || !IN_PLACE_METHODS.has(name)) return undefined;
  return createCallMutation(call, target, name, replaceNode(method, name), program);
}

function parseInplaceFlags(call: SyntaxNode, program: Program): Mutation[] {
  const [input] = getPositionalArguments(call);
  if (isLayer(call, program)) {
    const flag = findInplaceFlag(call, program);
    const previousLayer = flag && findPreviousLayer(call, program);
    const names = [normalizeOperationName(getCalleeName(call, program))];
    return flag && previousLayer ? [{ node: call, previousLayer, names, edits: [replaceNode(flag, "False")] }] : [];
  }
  if (!input) return [];
  return [call, ...findLayers(call.getField("function"), program, 0)].flatMap((owner) => {
    const flag = findInplaceFlag(owner, program);
    const name = getCalleeName(owner, program);
    return (flag && createCallMutation(call, input, name, replaceNode(flag, "False"), program)) ?? [];
  });
}

/** A call whose result is discarded gets an assignment to `target`. */
function createCallMutation(
  call: SyntaxNode,
  target: SyntaxNode,
  name: string,
  edit: Edit,
  program: Program,
): Mutation | undefined {
  // Dropout multiplies by its mask.
  const names = [normalizeOperationName(name), ...(/dropout/i.test(name) ? ["mul"] : [])];
  const isRead = isReadLater(target, getEnclosingStatement(call) ?? call, program);
  if (call.parent?.type !== "expression_statement")
    return { node: call, target, names, edits: [edit], isObserved: isRead };
  return isRead
    ? { node: call, target, names, edits: [insertText(call.source, call.start, `${target.text} = `), edit] }
    : undefined;
}

function findInplaceFlag(call: SyntaxNode, program: Program): SyntaxNode | undefined {
  if (!call.getField("arguments")?.children.some((node) => (node.getField("value") ?? node).type === "true"))
    return undefined;
  const flag = findArgument(call, "inplace", INPLACE_POSITIONS[getCalleeName(call, program)]);
  return flag?.type === "true" ? flag : undefined;
}

/** Returns the layer before `layer` in a list, a `Sequential` or a series of `append` calls. */
function findPreviousLayer(layer: SyntaxNode, program: Program): SyntaxNode | undefined {
  if (layer.parent?.type === "assignment") return undefined;
  const calls = (layer.findAncestor("function_definition") ?? layer.root).findDescendants("call");
  return calls.findLast(
    (call) => call.end <= layer.start && call.parent?.type !== "assignment" && isLayer(call, program),
  );
}
