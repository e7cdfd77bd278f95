import { NON_DIFFERENTIABLE_MEMBER, normalizeOperationName } from "../../frameworks/autograd.ts";
import { getQualifiedName } from "../../resolve/flow/bindings.ts";
import { findOrigins } from "../../resolve/flow/origins.ts";
import type { Program } from "../../resolve/flow/program.ts";
import { findOriginNodes, getCalleeName } from "../../resolve/flow/queries.ts";
import { getCalleeLastName, getPositionalArguments } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";

const ALL_CALLERS = { allCallers: true };
const MAX_DEPTH = 6;

/** Returns the `torch.nn` constructor calls that `node` can hold. A `Sequential` gives its layer at `index`, if passed. */
export function findLayers(node: SyntaxNode | undefined, program: Program, index?: 0 | -1, depth = 0): SyntaxNode[] {
  const layers = findOriginNodes(node, program, ALL_CALLERS).filter((origin) => isLayer(origin, program));
  return layers.flatMap((layer) => {
    if (index === undefined || depth > MAX_DEPTH || getCalleeName(layer, program) !== "Sequential") return [layer];
    return findLayers(getPositionalArguments(layer).at(index), program, index, depth + 1);
  });
}

export function isLayer(node: SyntaxNode, program: Program): boolean {
  return /^torch\.nn\.[A-Z]/.test(getQualifiedName(node.getField("function"), program) ?? "");
}

/** Returns the normalized names of the operations whose result `node` can hold. */
export function listProducers(node: SyntaxNode, program: Program): string[] {
  return findOriginNodes(node, program, ALL_CALLERS)
    .filter(({ type }) => type === "call")
    .flatMap((call) => [call, ...findLayers(call.getField("function"), program, -1)])
    .map((call) => normalizeOperationName(getCalleeName(call, program)));
}

/** Returns whether `node` can hold an argument of a `forward` method. */
export function isForwardInput(node: SyntaxNode | undefined, program: Program): boolean {
  return findOrigins(node, program, ALL_CALLERS).some(({ visits }) =>
    visits.some(
      ({ node: { parent }, accesses }) =>
        accesses.length === 0 && parent?.type === "parameters" && parent.parent?.getField("name")?.text === "forward",
    ),
  );
}

/** Returns whether the source shows that `node` holds a tensor, and not a number or a container. */
export function isTensor(node: SyntaxNode | undefined, program: Program, depth = 0): boolean {
  if (!node || depth > MAX_DEPTH) return false;
  const isTensorOperand = (operand: SyntaxNode | undefined): boolean => isTensor(operand, program, depth + 1);
  return (
    isForwardInput(node, program) ||
    findOrigins(node, program, ALL_CALLERS).some(({ visits }) => {
      const origin = visits.at(-1)?.node;
      if (origin?.type === "binary_operator")
        return ["left", "right"].some((side) => isTensorOperand(origin.getField(side)));
      const callee = origin?.getField("function");
      if (!origin || !callee || NON_DIFFERENTIABLE_MEMBER.test(getCalleeLastName(origin))) return false;
      if (getQualifiedName(callee, program)?.startsWith("torch.") || findLayers(callee, program).length > 0)
        return true;
      return isTensorOperand(callee.getField("object"));
    })
  );
}
