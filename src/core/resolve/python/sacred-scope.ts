import { getDecorators, getLastName } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";

/** Returns the `ex.config` or `ex.named_config` decorator that makes a function's variables Sacred's configuration. */
export function findSacredDecorator(definition: SyntaxNode | undefined): SyntaxNode | undefined {
  return getDecorators(definition)
    .map(({ children }) => children[0])
    .find((node) => node?.type === "attribute" && /^(?:named_)?config$/.test(getLastName(node)));
}

export function isNamedConfig(definition: SyntaxNode): boolean {
  return getLastName(findSacredDecorator(definition)) === "named_config";
}
