import { INTEGER_OPERATIONS } from "../../../frameworks/pytorch.ts";
import { getQualifiedName } from "../../../resolve/flow/bindings.ts";
import { findCallees } from "../../../resolve/flow/origins.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { findOriginNodes, getCalleeName } from "../../../resolve/flow/queries.ts";
import { findPassedArgument } from "../../../resolve/python/callers.ts";
import { getParameterName, getParameters } from "../../../resolve/python/definitions.ts";
import { getArguments, getCalleeLastName, getLastName } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { isGradientDisabled, reachesLoss } from "../tensor/gradient-flow.ts";

/** A `value` that is added to a sum, or stored in a container, named `accumulator`. */
export interface Accumulation {
  accumulator: SyntaxNode;
  value: SyntaxNode;
  isStored: boolean;
}

const MAX_VISITED_NODE_COUNT = 200;
const GRAPHLESS_OPERATION = /^(?:item|detach|numpy|tolist|data|shape|device|dtype|ndim|grad|str|\w+_like)$/;
const MODEL_NAME = /^(?:self|(?:\w+_)?(?:model|net|network))$/;

/** Returns the accumulations in `scope`, including arguments of methods that accumulate them, such as a meter's. */
export function findAccumulations(scope: SyntaxNode, program: Program): Accumulation[] {
  const passed = scope.findDescendants("call").flatMap((call) =>
    findCallees(call, program).flatMap((method) => {
      const accumulator = call.getField("function")?.getField("object");
      const stored = findDirectAccumulations(method).filter((inner) => inner.accumulator.text.startsWith("self."));
      return getParameters(method).flatMap((parameter) => {
        const name = getParameterName(parameter);
        const inner = stored.find(({ value }) =>
          [value, ...value.children].some(
            (node) => node.type === "identifier" && node.text === name && node.fieldName !== "object",
          ),
        );
        const value = inner && !reachesLoss(inner.value, program) && findPassedArgument(call, method, name);
        return accumulator && value ? [{ accumulator, value, isStored: inner.isStored }] : [];
      });
    }),
  );
  return [...findDirectAccumulations(scope), ...passed];
}

/** Returns whether the source shows that `expression` is a tensor computed from a model, with its autograd graph. */
export function carriesGraph(expression: SyntaxNode, program: Program): boolean {
  const visited = new Set([expression]);
  for (const current of visited) {
    if (visited.size > MAX_VISITED_NODE_COUNT) break;
    for (const origin of findOriginNodes(current, program)) {
      if (isGradientDisabled(origin) || isGraphless(origin)) continue;
      if (isModelCall(origin, program)) return true;
      for (const operand of getOperands(origin)) visited.add(operand);
    }
  }
  return false;
}

function findDirectAccumulations(scope: SyntaxNode): Accumulation[] {
  return scope.findDescendants("augmented_assignment", "assignment", "call").flatMap((node) => {
    const [left, right] = [node.getField("left"), node.getField("right")];
    if (node.type === "call") {
      const accumulator = node.getField("function")?.getField("object");
      const values = /^(?:append|extend)$/.test(getCalleeLastName(node)) ? getArguments(node).flatMap(listMembers) : [];
      return accumulator ? values.map((value) => ({ accumulator, value, isStored: true })) : [];
    }
    if (!left || !right) return [];
    if (node.type === "augmented_assignment")
      return listMembers(right).map((value) => ({ accumulator: left, value, isStored: right.type === "list" }));
    const key = left.type === "subscript" ? left.getField("subscript") : undefined;
    if (key?.type === "identifier" && right.getField("operator")?.text !== "+")
      return listMembers(right).map((value) => ({ accumulator: left, value, isStored: true }));
    // `total = total + value`, or a moving average.
    const terms = right.getField("operator")?.text === "+" ? [right.getField("left"), right.getField("right")] : [];
    const values = terms
      .filter((term) => !!term)
      .filter((term) => ![term, ...term.children].some(({ text }) => text === left.text));
    return values.length === 1 ? values.map((value) => ({ accumulator: left, value, isStored: false })) : [];
  });
}

function listMembers(node: SyntaxNode): SyntaxNode[] {
  if (!/^(?:list|tuple|dictionary)$/.test(node.type)) return [node];
  return node.children.flatMap((child) =>
    listMembers(child.type === "pair" ? (child.getField("value") ?? child) : child),
  );
}

function isGraphless(node: SyntaxNode): boolean {
  const name = node.type === "call" ? getCalleeLastName(node) : node.type === "attribute" ? getLastName(node) : "";
  return GRAPHLESS_OPERATION.test(name) || INTEGER_OPERATIONS.has(name) || node.getField("function")?.text === "float";
}

export function isModelCall(node: SyntaxNode, program: Program): boolean {
  const callee = node.type === "call" ? node.getField("function") : undefined;
  if (!callee) return false;
  if (MODEL_NAME.test(getLastName(callee))) return true;
  return findOriginNodes(callee, program).some((origin) => {
    if (origin.type !== "call" || /Loss$/.test(getCalleeName(origin, program))) return false;
    const name = getQualifiedName(origin.getField("function"), program) ?? "";
    return /^(?:torch\.nn|torchvision\.models|timm)\.|^transformers\.\w*(?:Model|For[A-Z])/.test(name);
  });
}

function getOperands(node: SyntaxNode): SyntaxNode[] {
  if (node.type === "binary_operator" || node.type === "unary_operator")
    return node.children.filter(({ fieldName }) => fieldName !== "operator");
  const owner =
    (node.getField("function") ?? node).getField("object") ??
    (node.type === "subscript" ? node.getField("value") : undefined);
  return [
    ...(owner ? [owner] : []),
    ...getArguments(node).map(
      (argument) => (argument.type === "keyword_argument" && argument.getField("value")) || argument,
    ),
  ];
}
