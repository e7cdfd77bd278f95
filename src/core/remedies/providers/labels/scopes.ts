import type { Program } from "../../../resolve/flow/program.ts";
import { canAlias, findCallPaths } from "../../../resolve/flow/queries.ts";
import { getLastName } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { getEnclosingStatement } from "../../analysis/failing-code.ts";

/** Returns the pairs of expressions in one scope through which `first` and `second` run, innermost first. */
export function listCommonScopes(first: SyntaxNode, second: SyntaxNode, program: Program): [SyntaxNode, SyntaxNode][] {
  const others = findCallPaths(second, program).flat();
  return findCallPaths(first, program)
    .flat()
    .flatMap((node) =>
      others
        .filter((other) => other !== node && getScope(other, program) === getScope(node, program))
        .map((other): [SyntaxNode, SyntaxNode] => [node, other]),
    );
}

/** The cells of a notebook are one scope. */
export function getScope(node: SyntaxNode, { cells }: Program): SyntaxNode | undefined {
  return node.findAncestor("function_definition") ?? (cells.includes(node.root) ? cells[0] : node.root);
}

export function precedes(first: SyntaxNode, second: SyntaxNode, { cells }: Program): boolean {
  return first.root === second.root
    ? first.start < second.start
    : cells.indexOf(first.root) < cells.indexOf(second.root);
}

/** Returns the statement around `node` in the innermost block that also contains `other`. */
export function findOuterStatement(node: SyntaxNode, other: SyntaxNode): SyntaxNode | undefined {
  return node
    .getAncestors()
    .find(
      (ancestor) =>
        getEnclosingStatement(ancestor) === ancestor &&
        (ancestor.parent?.contains(other) || ancestor.parent?.type === "module"),
    );
}

/** Returns a name that holds the same object as `value` once `anchor` has run. */
export function findName(value: SyntaxNode, anchor: SyntaxNode, program: Program): string | undefined {
  const isAvailable = (node: SyntaxNode): boolean =>
    getScope(node, program) === getScope(anchor, program) &&
    (anchor.contains(node) || (precedes(node, anchor, program) && !node.contains(anchor)));
  const assigned = program
    .getNodes("assignment")
    .filter(isAvailable)
    .findLast((node) => getLastName(node.getField("left")) && canAlias(node.getField("right"), value, program));
  const read = (): SyntaxNode | undefined =>
    program
      .getNodes("identifier")
      .find(
        (node) =>
          !/^(?:name|attribute|left)$/.test(node.fieldName ?? "") &&
          isAvailable(node) &&
          canAlias(node, value, program),
      );
  return (assigned?.getField("left") ?? read())?.text;
}
