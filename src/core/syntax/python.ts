import type { Scalar } from "./offset-range.ts";
import type { SyntaxNode } from "./syntax-node.ts";

/** Returns the last identifier of the callee: `DataLoader` for `torch.utils.data.DataLoader(…)`. */
export function getCalleeLastName(call: SyntaxNode): string {
  return getLastName(call.getField("function"));
}

const callIndexCache = new WeakMap<SyntaxNode, Map<string, SyntaxNode[]>>();

/** Returns the calls in `scope` whose callee has the last name `name`, in source order. */
export function findCallsByName(scope: SyntaxNode, name: string): readonly SyntaxNode[] {
  let index = callIndexCache.get(scope);
  if (!index) {
    callIndexCache.set(scope, (index = new Map<string, SyntaxNode[]>()));
    for (const call of scope.findDescendants("call")) {
      const key = getCalleeLastName(call);
      if (!index.get(key)?.push(call)) index.set(key, [call]);
    }
  }
  return index.get(name) ?? [];
}

/** Returns `c` for `a.b.c`, and the identifier itself for `c`. */
export function getLastName(node: SyntaxNode | undefined): string {
  if (node?.type === "attribute") return node.getField("attribute")?.text ?? "";
  return node?.type === "identifier" ? node.text : "";
}

export function getDecorators(definition: SyntaxNode | undefined): SyntaxNode[] {
  return definition?.parent?.type === "decorated_definition" ? definition.parent.children.slice(0, -1) : [];
}

export function getArguments(call: SyntaxNode): SyntaxNode[] {
  const list = call.getField("arguments");
  return list?.type === "argument_list" ? list.children : [];
}

export function getPositionalArguments(call: SyntaxNode): SyntaxNode[] {
  return getArguments(call).filter(({ type }) => type !== "keyword_argument" && type !== "dictionary_splat");
}

/** Returns the whole `name=value` node. */
export function findKeywordArgument(call: SyntaxNode, name: string): SyntaxNode | undefined {
  return getArguments(call).find((node) => node.type === "keyword_argument" && node.getField("name")?.text === name);
}

/** Returns the value that `call` passes by the keyword `name`, or else at `position`. */
export function findArgument(call: SyntaxNode, name: string, position?: number): SyntaxNode | undefined {
  const keyword = findKeywordArgument(call, name);
  if (keyword || position === undefined) return keyword?.getField("value");
  const leadingArguments = getPositionalArguments(call).slice(0, position + 1);
  return leadingArguments.some(({ type }) => type === "list_splat") ? undefined : leadingArguments[position];
}

/** Returns the value of a literal number, string, `True`, `False` or `None`. */
export function getLiteralValue(node: SyntaxNode | undefined): Scalar | undefined {
  if (node && CONSTANTS.has(node.type)) return CONSTANTS.get(node.type);
  if (!node || !["integer", "float", "unary_operator"].includes(node.type)) return getStringValue(node);
  const number = Number(node.text.replaceAll("_", ""));
  return Number.isNaN(number) ? undefined : number;
}

const CONSTANTS = new Map(Object.entries({ true: true, false: false, none: null }));

/** Returns the content of a string literal without interpolation. Escapes are not decoded. */
export function getStringValue(node: SyntaxNode | undefined): string | undefined {
  if (node?.type !== "string" || node.children.some(({ type }) => type === "interpolation")) return undefined;
  return node.children.find(({ type }) => type === "string_content")?.text ?? "";
}

/** Returns `x` for the call `x.method()`. */
export function getReceiver(call: SyntaxNode): SyntaxNode | undefined {
  return call.getField("function")?.getField("object");
}
