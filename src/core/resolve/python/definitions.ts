import { getDecorators } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";

export function getParameterName(parameter: SyntaxNode): string {
  if (parameter.type === "identifier") return parameter.text;
  return (parameter.getField("name") ?? parameter.findDescendants("identifier")[0])?.text ?? "";
}

export function getOwnerClass(definition: SyntaxNode): SyntaxNode | undefined {
  const owner = definition.findAncestor("class_definition", "function_definition");
  return owner?.type === "class_definition" ? owner : undefined;
}

/** Returns the parameters of `definition`, without a method's `self` or `cls`. */
export function getParameters(definition: SyntaxNode): SyntaxNode[] {
  const all = definition.getField("parameters")?.children.filter(({ type }) => type !== "positional_separator") ?? [];
  return getOwnerClass(definition) && /^(?:self|cls)$/.test(all[0]?.text ?? "") ? all.slice(1) : all;
}

export function findParameter(scope: SyntaxNode, name: string): SyntaxNode | undefined {
  return scope.getField("parameters")?.children.find((parameter) => getParameterName(parameter) === name);
}

export function isProperty(definition: SyntaxNode): boolean {
  return getDecorators(definition).some(({ text }) => text.endsWith("property"));
}

/** Returns the nodes of `type` in the function `definition`, without those of nested functions. */
export function findOwnNodes(definition: SyntaxNode, type: string): SyntaxNode[] {
  return definition.findDescendants(type).filter((node) => node.findAncestor("function_definition") === definition);
}

/** Returns the methods that `definition` itself declares, or those called `name`. */
export function getMethods(definition: SyntaxNode, name?: string): SyntaxNode[] {
  const members = definition.getField("body")?.children.map((child) => child.getField("definition") ?? child) ?? [];
  return members.filter(
    (member) => member.type === "function_definition" && (name === undefined || member.getField("name")?.text === name),
  );
}

export function getBaseClasses(definition: SyntaxNode): SyntaxNode[] {
  return definition.getField("superclasses")?.children.filter(({ type }) => type !== "keyword_argument") ?? [];
}

/** Returns the annotated fields of a class, in the order in which a dataclass's constructor takes them. */
export function getFieldNames(definition: SyntaxNode): (string | undefined)[] {
  const statements = definition.getField("body")?.children.flatMap(({ children }) => children[0] ?? []) ?? [];
  return statements.filter((node) => node.getField("type")).map((node) => node.getField("left")?.text);
}
