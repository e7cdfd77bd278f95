import { getCalleeLastName, getLastName, getPositionalArguments } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { getAccessPath } from "./literals.ts";

/** A statement that assigns to a name, or to an attribute or item of it. */
export interface Write {
  /** `["cfg", "train"]` for `cfg.train = …`. */
  target: string[];
  /** The write takes effect at the end of this node. */
  node: SyntaxNode;
  /**
   * `assign` replaces the target. `merge` copies the entries of `value` into it, and `load` those of the file `value`.
   * `pass` passes it to a call that may mutate it. `divide` is `/=` or `//=`. `each` assigns each element of `value`.
   */
  kind: "assign" | "merge" | "load" | "pass" | "divide" | "import" | "each";
  value?: SyntaxNode;
  /** The position in `value`, when it is unpacked. */
  item?: number;
  /** The further positions in a nested pattern: `[1]` for `y` in `step, (x, y)`. */
  nestedItems?: string[];
}

export const SCOPES = ["function_definition", "class_definition", "lambda", "module"];

const writeCache = new WeakMap<SyntaxNode, Map<string, Write[]>>();

/**
 * Returns the writes to `name` in one function, class body or module, in source order. The target `*` matches any name.
 */
export function findWrites(name: string, scope: SyntaxNode): Write[] {
  const index = writeCache.get(scope) ?? indexWrites(scope);
  writeCache.set(scope, index);
  const [named = [], any = []] = [index.get(name), index.get("*")];
  return any.length === 0 ? named : [...named, ...any].sort((a, b) => a.node.end - b.node.end);
}

/** Returns the writes to `name` in the functions of `module` that declare it `global`. */
export function findGlobalWrites(name: string, module: SyntaxNode): Write[] {
  const declarations = module
    .findDescendants("global_statement")
    .filter(({ children }) => children.some(({ text }) => text === name));
  return declarations.flatMap((declaration) => findWrites(name, declaration.findAncestor(...SCOPES) ?? module));
}

function indexWrites(scope: SyntaxNode): Map<string, Write[]> {
  const index = new Map<string, Write[]>();
  const visit = (node: SyntaxNode): void => {
    for (const write of parseWrites(node)) {
      const name = write.target[0] ?? "";
      if (!index.get(name)?.push(write)) index.set(name, [write]);
    }
    if (!SCOPES.includes(node.type)) node.children.forEach(visit);
  };
  scope.children.forEach(visit);
  for (const writes of index.values()) writes.sort((a, b) => a.node.end - b.node.end);
  return index;
}

function parseWrites(node: SyntaxNode): Write[] {
  const write = (target: SyntaxNode | undefined, kind: Write["kind"], value?: SyntaxNode, item?: number): Write[] => {
    const chain = getAccessPath(target);
    return chain ? [{ target: chain, node, kind, value, item }] : [];
  };
  const [left, right] = [node.getField("left"), node.getField("right")];
  const unpack = (target: SyntaxNode, kind: Write["kind"], indices: number[] = []): Write[] =>
    /^(?:pattern_list|(?:tuple|list)_pattern)$/.test(target.type)
      ? target.children.flatMap((member, index) => unpack(member, kind, [...indices, index]))
      : write(target, kind, right, indices[0]).map((found) => ({
          ...found,
          nestedItems: indices.slice(1).map(String),
        }));
  switch (node.type) {
    case "assignment":
      if (!left || !right) return [];
      if (/pattern/.test(left.type)) return unpack(left, "assign");
      if (getLastName(left) === "__dict__") return write(left.getField("object"), "merge", right);
      return left.type === "subscript" && !getAccessPath(left)
        ? write(left.getField("value"), "merge", findEnclosingIterable(node))
        : write(left, "assign", right);
    case "augmented_assignment":
      return node.getField("operator")?.text.startsWith("/") ? write(left, "divide") : [];
    case "named_expression":
      return write(node.getField("name"), "assign", node.getField("value"));
    case "as_pattern":
      return write(node.getField("alias")?.children[0], "assign", node.children[0]);
    case "for_statement":
      return (left ? unpack(left, "each") : []).map((found) => ({ ...found, node: right ?? node }));
    case "function_definition":
    case "class_definition":
      return write(node.getField("name"), "assign", node);
    case "import_statement":
    case "import_from_statement":
      return node.children
        .filter(({ fieldName: role, type }) => role === "name" || type === "wildcard_import")
        .map((value) => ({
          target: [(value.getField("alias") ?? value.children[0] ?? value).text],
          node,
          kind: "import",
          value,
        }));
    case "call":
      return node.parent?.type === "expression_statement" ? parseCallWrites(node) : [];
    default:
      return [];
  }
}

function parseCallWrites(node: SyntaxNode): Write[] {
  const name = getCalleeLastName(node);
  const [first] = getPositionalArguments(node);
  const receiver = node.getField("function")?.getField("object");
  const write = (target: string[] | undefined, kind: Write["kind"], value?: SyntaxNode): Write[] =>
    target ? [{ target: target.filter((key) => key !== "__dict__"), node, kind, value }] : [];
  if (name === "exec" || receiver?.text === "globals()") return write(["*"], "merge");
  if (name === "read") return write(getAccessPath(receiver), "load", first);
  if (name === "setattr") return write(getAccessPath(first), "merge", findEnclosingIterable(node));
  if (name === "update" && receiver)
    return write(
      getAccessPath(receiver.type === "call" ? getPositionalArguments(receiver)[0] : receiver),
      "merge",
      node,
    );
  if (
    !/merge|update|overrid|load|parse|from_|config|cfg/i.test(name) ||
    /print|log|save|dump|write|state_dict/i.test(name)
  )
    return [];
  return [receiver, first].flatMap((target) => write(getAccessPath(target), "pass"));
}

/** Returns `source` for a statement inside `for key, value in source.items():`. */
function findEnclosingIterable(node: SyntaxNode): SyntaxNode | undefined {
  const iterated = node.findAncestor("for_statement", ...SCOPES)?.getField("right");
  return iterated?.type === "call" && /^(?:items|keys)$/.test(getCalleeLastName(iterated))
    ? iterated.getField("function")?.getField("object")
    : iterated;
}

/** Returns the scopes in which Python looks up the identifier `use`, innermost first. */
export function listScopes(use: SyntaxNode): SyntaxNode[] {
  const isDefaultValue = use.findAncestor("parameters", "block")?.type === "parameters";
  const enclosing = use.getAncestors().filter(({ type }) => SCOPES.includes(type));
  return enclosing
    .slice(Number(isDefaultValue))
    .filter(({ type }, index) => index === 0 || type !== "class_definition");
}

/** Returns whether `write` can change the value at `path`, which starts with a variable's name. */
export function affectsPath({ target }: Write, path: readonly unknown[]): boolean {
  return target[0] === "*" || target.every((key, index) => key === path[index]);
}
