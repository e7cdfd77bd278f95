import { findBindings } from "../../../resolve/flow/bindings.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { getLastName } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";

/** By module, node type and text. */
const occurrenceCache = new WeakMap<SyntaxNode, Map<string, Map<string, SyntaxNode[]>>>();

/** Returns the expressions that can read the value bound to `target`: a parameter name, or an assignment or loop target. */
export function findReads(target: SyntaxNode, program: Program): SyntaxNode[] {
  const assigned = target.findAncestor("assignment", "for_statement", "parameters")?.getField("right");
  return findOccurrences(target).filter((node) => {
    if (node.parent?.type.includes("pattern") || (node.fieldName === "left" && node.parent?.type === "assignment"))
      return false;
    if (node.type !== "identifier") return true;
    const { writes, parameter } = findBindings(node, program);
    return assigned ? writes.some(({ value }) => value && assigned.contains(value)) : parameter?.contains(target);
  });
}

/** Returns the expressions in the file of `reference` that have its text, without keyword and attribute names. */
export function findOccurrences(reference: SyntaxNode): readonly SyntaxNode[] {
  const { root, type, text } = reference;
  const index = occurrenceCache.get(root) ?? new Map<string, Map<string, SyntaxNode[]>>();
  const byText = index.get(type) ?? indexByText(root.findDescendants(type));
  occurrenceCache.set(root, index.set(type, byText));
  return byText.get(text) ?? [];
}

function indexByText(nodes: SyntaxNode[]): Map<string, SyntaxNode[]> {
  const index = new Map<string, SyntaxNode[]>();
  for (const node of nodes)
    if (node.fieldName !== "attribute" && node.fieldName !== "name" && !index.get(node.text)?.push(node))
      index.set(node.text, [node]);
  return index;
}

/** Returns the assignment or in-place call that writes into the tensor `node`: `node[0] = 1`, `node += 1`, `node.add_(1)`. */
export function findMutation(node: SyntaxNode): SyntaxNode | undefined {
  let outer = node;
  while (
    outer.parent &&
    (outer.fieldName === "object" || (outer.fieldName === "value" && outer.parent.type === "subscript"))
  ) {
    outer = outer.parent;
  }
  const { parent } = outer;
  if (outer.fieldName === "function") return /[a-z]_$/.test(getLastName(outer)) ? parent : undefined;
  const writesInto = parent?.type === "augmented_assignment" || (parent?.type === "assignment" && outer !== node);
  return outer.fieldName === "left" && writesInto ? parent : undefined;
}
