import { getNodeRange, parseScalar } from "../../syntax/offset-range.ts";
import { findArgument, getLastName, getLiteralValue, getStringValue } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import type { ValueDefinition } from "../model/definition.ts";

/** Returns the definition of a literal, named after its assignment target or keyword. */
export function createLiteralDefinition(node: SyntaxNode): ValueDefinition[] {
  const literal = node.type === "binary_operator" ? evaluateProduct(node) : getLiteralValue(node);
  if (literal === undefined) return [];
  const value = typeof literal === "string" && /^\d+$/.test(literal) ? parseScalar(literal) : literal;
  const keys = getEnclosingKeys(node);
  return [
    {
      name: keys.at(-1) ?? "",
      keys,
      value,
      range: getNodeRange(node),
      syntax: "python",
      sourceText: node.text,
      isCertain: true,
    },
  ];
}

/** `16 * 32 * 32` and `2 ** 14` are ways to write one number. */
function evaluateProduct({ children: [left, operator, right] }: SyntaxNode): number | undefined {
  const [a, b] = [
    left?.type === "binary_operator" ? evaluateProduct(left) : getLiteralValue(left),
    getLiteralValue(right),
  ];
  if (typeof a !== "number" || typeof b !== "number") return undefined;
  return { "*": a * b, "**": a ** b, "<<": a * 2 ** b }[operator?.text ?? ""];
}

function getEnclosingKeys(node: SyntaxNode): string[] {
  const keys: string[] = [];
  for (const owner of node.getAncestors()) {
    if (owner.type === "pair") keys.unshift(getStringValue(owner.getField("key")) ?? "");
    if (owner.type === "assignment")
      return [...(getAccessPath(owner.getField("left"))?.filter((key) => key !== "self") ?? []), ...keys];
    if (owner.type.endsWith("default_parameter")) return [owner.getField("name")?.text ?? "", ...keys];
    if (owner.type === "keyword_argument" && owner.getField("name")?.text !== "default")
      keys.unshift(owner.getField("name")?.text ?? "");
    if (
      owner.type === "call" &&
      !/^(?:dict|int|field|Field|get|getenv|getattr|Option)$/.test(getLastName(owner.getField("function")))
    )
      return keys;
    if (owner.type === "call" && owner.text.startsWith("os."))
      return [getStringValue(findArgument(owner, "key", 0)) ?? ""];
    if (owner.type === "block") break;
  }
  return keys;
}

/** Returns `["cfg", "train", "size"]` for `cfg.train["size"]`, and undefined for any other kind of expression. */
export function getAccessPath(node: SyntaxNode | undefined): string[] | undefined {
  if (node?.type === "identifier") return [node.text];
  const key =
    node?.type === "attribute"
      ? getLastName(node)
      : node?.type === "subscript"
        ? getStringValue(node.getField("subscript"))
        : undefined;
  const owner = key === undefined ? undefined : getAccessPath(node?.getField("object") ?? node?.getField("value"));
  return owner && key !== undefined ? [...owner, key] : undefined;
}
