import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { findParameter } from "../python/definitions.ts";
import { getBoundName } from "../python/imports.ts";
import { findGlobalWrites, findWrites, affectsPath, listScopes, type Write } from "../python/writes.ts";
import type { Program } from "./program.ts";

/** The definitions that can reach one use of a name. */
export interface Bindings {
  writes: readonly Write[];
  /** The function parameter of that name, where its value can reach the use. */
  parameter?: SyntaxNode;
}

export const COMPREHENSIONS = [
  "list_comprehension",
  "set_comprehension",
  "dictionary_comprehension",
  "generator_expression",
];
export const LOOPS = ["for_statement", "while_statement"];
const BRANCHES = ["if_statement", "while_statement", "for_statement", "except_clause", "case_clause"];

/**
 * Returns the reaching definitions of the identifier `use`, latest first, including those of an earlier loop iteration.
 * `keys` are the attributes or items that are read from it, so that `cfg.size = 8` reaches `cfg.size`.
 */
export function findBindings(use: SyntaxNode, program: Program, keys: readonly unknown[] = []): Bindings {
  // A write's target consists of strings, so later keys cannot affect the result.
  const end = keys.findIndex((key) => typeof key !== "string");
  const names = (end === -1 ? keys : keys.slice(0, end)) as readonly string[];
  const caches = program.memoize("bindings", () => new Map<SyntaxNode, Map<string, Bindings>>());
  const cache = caches.get(use) ?? new Map<string, Bindings>();
  const key = names.join("\n");
  const bindings = cache.get(key) ?? computeBindings(use, program, names);
  caches.set(use, cache.set(key, bindings));
  return bindings;
}

function computeBindings(use: SyntaxNode, program: Program, keys: readonly string[]): Bindings {
  const comprehensionWrite = findComprehensionWrite(use);
  if (comprehensionWrite) return { writes: [comprehensionWrite] };

  const writes: Write[] = [];
  for (const [index, scope] of listScopes(use).entries()) {
    const candidates = getScopeWrites(use.text, scope, index > 0, program);
    const reaching = selectReachingWrites(candidates, [use.text, ...keys], index === 0 ? use : undefined);
    writes.push(...reaching.writes);
    if (reaching.isCertain) break;
    const parameter = findParameter(scope, use.text);
    if (parameter) return { writes, parameter };
  }
  return { writes };
}

/**
 * Returns the writes to `path` that can reach `use`, or the end of their scope without it, latest first.
 * `isCertain` is true when one of them always runs.
 */
export function selectReachingWrites(
  candidates: readonly Write[],
  path: readonly unknown[],
  use?: SyntaxNode,
): { writes: Write[]; isCertain: boolean } {
  const applicable = candidates.filter(
    (write) => /^(?:assign|each|import)$/.test(write.kind) && affectsPath(write, path),
  );
  const isLater = ({ node }: Write): boolean => use?.source === node.source && node.end > use.start;
  const earlier = applicable.filter((write) => !isLater(write)).toReversed();
  const certainIndex = earlier.findIndex((write) => write.target[0] !== "*" && isUnconditional(write.node, use));
  const certain = earlier[certainIndex];
  const loops = (earlier.length < applicable.length ? use : undefined)
    ?.getAncestors()
    .filter((node) => LOOPS.includes(node.type) && !(certain && node.contains(certain.node)));
  const carried = applicable.filter((write) => isLater(write) && loops?.some((loop) => loop.contains(write.node)));
  return { writes: [...(certain ? earlier.slice(0, certainIndex + 1) : earlier), ...carried], isCertain: !!certain };
}

/**
 * Returns the dotted name of an imported object, such as `torch.nn.functional.relu` for `F.relu`.
 * A name with no definition, such as a builtin, is returned as it is. Any other expression gives undefined.
 */
export function getQualifiedName(node: SyntaxNode | undefined, program: Program): string | undefined {
  if (node?.type === "attribute") {
    const owner = getQualifiedName(node.getField("object"), program);
    return owner === undefined ? undefined : `${owner}.${node.getField("attribute")?.text}`;
  }
  if (node?.type !== "identifier") return undefined;
  const { writes, parameter } = findBindings(node, program);
  const write = writes.find(({ target }) => target[0] !== "*");
  if (!write) return parameter ? undefined : node.text;
  return write.kind === "import" && write.value ? getBoundName(write.value) : undefined;
}

/** `isDeferred` is true for a use inside a function, which can run after every statement of `scope`. */
function getScopeWrites(name: string, scope: SyntaxNode, isDeferred: boolean, program: Program): Write[] {
  if (scope.type !== "module") return findWrites(name, scope);
  const cellIndex = program.cells.indexOf(scope);
  const modules = cellIndex === -1 ? [scope] : program.cells.slice(0, isDeferred ? undefined : cellIndex + 1);
  return modules.flatMap((module) => [
    ...findWrites(name, module),
    ...(isDeferred ? findGlobalWrites(name, module) : []),
  ]);
}

/** Returns whether `write` runs on every path to `use`: each branch or loop body around it also contains `use`. */
function isUnconditional(write: SyntaxNode, use: SyntaxNode | undefined): boolean {
  return write.getAncestors().every((node) => {
    const owner = node.parent?.type ?? "";
    const isBranch = node.type === "block" && (BRANCHES.includes(owner) || /^el(?:if|se)_clause$/.test(owner));
    return !isBranch || (use !== undefined && node.contains(use));
  });
}

function findComprehensionWrite(use: SyntaxNode): Write | undefined {
  const comprehensions = use.getAncestors().filter(({ type }) => COMPREHENSIONS.includes(type));
  for (const clause of comprehensions.flatMap(({ children }) => children)) {
    const [left, right] = [clause.getField("left"), clause.getField("right")];
    if (clause.type !== "for_in_clause" || !left || !right || right.contains(use)) continue;
    const item = left.children.findIndex(({ text }) => text === use.text);
    if (left.text !== use.text && item === -1) continue;
    return { target: [use.text], node: right, kind: "each", value: right, item: item === -1 ? undefined : item };
  }
  return undefined;
}
