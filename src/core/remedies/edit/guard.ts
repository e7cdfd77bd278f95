import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import type { Edit } from "../../text/text.ts";
import { wrapInBlock } from "./blocks.ts";
import { quoteString, startsLine } from "./splice.ts";
import { isImport } from "./statements.ts";

export function findMainGuard(root: SyntaxNode): SyntaxNode | undefined {
  return root.children.find(isMainGuard);
}

/**
 * Wraps the top-level statement `failing`, its setup and all later statements in a main guard that starts with
 * `opening`. Workers import the script, so its imports, definitions and the globals that those use stay outside.
 */
export function addMainGuard(failing: SyntaxNode, opening?: string): Edit[] {
  const { root } = failing;
  const index = root.children.indexOf(failing);
  const definitions = root.children.filter(isDefinition);
  const used = new Set(definitions.flatMap(listGlobalReads));
  const isShared = (node: SyntaxNode): boolean =>
    listAssignedNames(node).some((name) => used.has(name) || name === name.toUpperCase());
  const staysOutside = (node: SyntaxNode): boolean => isImport(node) || isDefinition(node) || isMainGuard(node);
  const first = root.children.slice(0, index).findLastIndex((node) => staysOutside(node) || isShared(node)) + 1;
  const groups: SyntaxNode[][] = [[]];
  for (const node of root.children.slice(first)) {
    if (staysOutside(node)) groups.push([]);
    else if (node.start >= failing.start || node.children[0]?.type !== "string") groups.at(-1)?.push(node);
  }
  const blocks = groups.filter((group) => group.length > 0);
  return isMainGuard(failing) || !blocks.every(([head]) => head && startsLine(head))
    ? []
    : blocks.flatMap((block, index) =>
        wrapInBlock(block, `if __name__ == ${quoteString("__main__", root)}:`, index === 0 ? opening : undefined),
      );
}

function isMainGuard(node: SyntaxNode): boolean {
  const condition = node.type === "if_statement" ? (node.getField("condition")?.text ?? "") : "";
  return condition.includes("__name__") && condition.includes("__main__") && !condition.includes("!=");
}

/** Also true for an `if` or `try` that contains a definition or an import and no top-level loop. */
function isDefinition(node: SyntaxNode): boolean {
  if (node.type.endsWith("_definition")) return true;
  if ((node.type !== "if_statement" && node.type !== "try_statement") || isMainGuard(node)) return false;
  const loops = node.findDescendants("for_statement", "while_statement");
  const declarations = node.findDescendants(
    "function_definition",
    "class_definition",
    "import_statement",
    "import_from_statement",
  );
  return declarations.length > 0 && loops.every((loop) => loop.findAncestor("function_definition"));
}

function listGlobalReads(definition: SyntaxNode): string[] {
  const names = definition
    .findDescendants("identifier")
    .filter(({ fieldName: parameter }) => parameter !== "attribute" && parameter !== "name");
  const isParameter = (name: SyntaxNode): boolean => {
    const parameters = name.findAncestor("function_definition")?.getField("parameters")?.children ?? [];
    return parameters.some((parameter) => (parameter.children[0] ?? parameter).text === name.text);
  };
  return names.filter((name) => !isParameter(name)).map(({ text }) => text);
}

function listAssignedNames(statement: SyntaxNode): string[] {
  const targets = statement.findDescendants("assignment").flatMap((assignment) => assignment.getField("left") ?? []);
  return targets
    .flatMap((target) => target.findDescendants("identifier").slice(0, target.type === "attribute" ? 1 : undefined))
    .map(({ text }) => text);
}
