import { getCalleeLastName, getLiteralValue, getPositionalArguments } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { isRead } from "../python/reads.ts";
import { findBindings, getQualifiedName } from "./bindings.ts";
import { findCallees, findCallers, findOrigins } from "./origins.ts";
import type { Program } from "./program.ts";
import type { TraceOptions } from "./trace.ts";

const MAX_DEPENDENCIES = 400;
const MAX_CALL_DEPTH = 6;

/** Returns the last part of a callee's name, with an import alias resolved: `DistributedDataParallel` for `DDP(…)`. */
export function getCalleeName(call: SyntaxNode, program: Program): string {
  const [callee, name] = [call.getField("function"), getCalleeLastName(call)];
  const aliases = program.memoize(
    "import aliases",
    () => new Set(program.getNodes("aliased_import").map((clause) => clause.getField("alias")?.text)),
  );
  const isAlias = callee?.type === "identifier" && aliases.has(name);
  return (isAlias ? getQualifiedName(callee, program)?.split(".").at(-1) : undefined) ?? name;
}

/** Returns the calls in `program` whose callee name matches `pattern`. */
export function findCalls(pattern: RegExp, program: Program): SyntaxNode[] {
  const calls = program.memoize("named calls", () =>
    program.getNodes("call").map((call) => ({ call, name: getCalleeName(call, program) })),
  );
  return calls.filter(({ name }) => pattern.test(name)).map(({ call }) => call);
}

/** Returns the distinct origin nodes of `node`, such as the `nn.Linear(…)` call for `self.head`. */
export function findOriginNodes(node: SyntaxNode | undefined, program: Program, options?: TraceOptions): SyntaxNode[] {
  return [...new Set(findOrigins(node, program, options).map((origin) => origin.node))];
}

/** Returns whether the two expressions can hold the same object. */
export function canAlias(first: SyntaxNode | undefined, second: SyntaxNode | undefined, program: Program): boolean {
  const origins = findOriginNodes(first, program, { allCallers: true });
  return findOriginNodes(second, program, { allCallers: true }).some((node) => origins.includes(node));
}

/** Returns the calls of methods that match `pattern` on the object that `node` holds, under any name and in any file. */
export function findMethodCalls(node: SyntaxNode, pattern: RegExp, program: Program): SyntaxNode[] {
  return findCalls(pattern, program).filter((call) =>
    canAlias(call.getField("function")?.getField("object"), node, program),
  );
}

/** Returns the names, attributes and subscripts that read the value of the expression `definition`. */
export function findUses(definition: SyntaxNode, program: Program, options?: TraceOptions): SyntaxNode[] {
  return program
    .getNodes("identifier", "attribute", "subscript")
    .filter((node) => node !== definition && isRead(node))
    .filter((node) => getCachedChain(node, program, options).has(definition));
}

/** Returns the backward slice of `node`: the expressions that its value is computed from, nearest first. */
export function findDependencies(node: SyntaxNode, program: Program): SyntaxNode[] {
  const found = new Set<SyntaxNode>();
  const pending = new Set([node]);
  for (const current of pending) {
    if (found.size > MAX_DEPENDENCIES) break;
    for (const { chain, visits } of findOrigins(current, program)) {
      for (const holder of chain) found.add(holder);
      const last = visits.findLast((visit) => isExpression(visit.node))?.node;
      if (!last) continue;
      found.add(last);
      for (const operand of getOperands(last)) pending.add(operand);
      for (const holder of chain) for (const update of findUpdates(holder, program)) pending.add(update);
    }
  }
  return [...found];
}

/** Returns the value of an arithmetic expression of Python constants, or undefined if it has no single one. */
export function evaluateNumber(node: SyntaxNode | undefined, program: Program, depth = 0): number | undefined {
  if (depth > MAX_CALL_DEPTH) return undefined;
  const values = findOriginNodes(node, program).map((origin) => {
    const literal = getLiteralValue(origin);
    if (typeof literal === "number") return literal;
    if (origin.type === "call" && getCalleeLastName(origin) === "len") {
      const [list, other] = findOriginNodes(getPositionalArguments(origin)[0], program);
      const isLiteral = list && !other && /^(?:list|tuple|dictionary|set)$/.test(list.type);
      return isLiteral && list.children.length > 0 && !list.children.some(({ type }) => type.endsWith("_splat"))
        ? list.children.length
        : undefined;
    }
    if (origin.type === "unary_operator" && origin.text.startsWith("-")) {
      const operand = evaluateNumber(origin.children.at(-1), program, depth + 1);
      return operand === undefined ? undefined : -operand;
    }
    if (origin.type !== "binary_operator") return undefined;
    const [left, right] = ["left", "right"].map((side) => evaluateNumber(origin.getField(side), program, depth + 1));
    if (left === undefined || right === undefined) return undefined;
    const results = { "+": left + right, "-": left - right, "*": left * right, "/": left / right, "**": left ** right };
    return { ...results, "//": Math.floor(left / right) }[origin.getField("operator")?.text ?? ""];
  });
  return new Set(values).size === 1 ? values[0] : undefined;
}

/** Returns each chain of calls that leads to `node`, innermost first. A chain starts with `node` itself. */
export function findCallPaths(node: SyntaxNode, program: Program, depth = 0): SyntaxNode[][] {
  const owner = node.findAncestor("function_definition");
  const callers = owner && depth < MAX_CALL_DEPTH ? findCallers(owner, program).slice(0, 4) : [];
  const outer = callers
    .filter((call) => !owner?.contains(call))
    .flatMap((call) => findCallPaths(call, program, depth + 1));
  return outer.length > 0 ? outer.map((path) => [node, ...path]) : [[node]];
}

/** Returns the calls inside `node`, and inside the project's functions that those calls run. */
export function findReachableCalls(node: SyntaxNode, program: Program): SyntaxNode[] {
  const calls = new Set(node.findDescendants("call"));
  for (const call of calls)
    for (const callee of findCallees(call, program))
      for (const inner of callee.findDescendants("call")) calls.add(inner);
  return [...calls];
}

function getCachedChain(node: SyntaxNode, program: Program, options?: TraceOptions): Set<SyntaxNode> {
  const cache = program.memoize(`chains ${JSON.stringify(options)}`, () => new Map<SyntaxNode, Set<SyntaxNode>>());
  const chain =
    cache.get(node) ??
    new Set(findOrigins(node, program, { allCallers: true, ...options }).flatMap((origin) => origin.chain));
  cache.set(node, chain);
  return chain;
}

function isExpression({ type }: SyntaxNode): boolean {
  return !/_definition$|^module$|import|dotted_name|parameter/.test(type);
}

function getOperands(node: SyntaxNode): SyntaxNode[] {
  if (node.type !== "call")
    return node.type === "attribute" ? [] : node.children.filter(({ fieldName }) => fieldName !== "operator");
  const list = node.getField("arguments")?.children ?? [];
  const receiver = node.getField("function")?.getField("object");
  return [...(receiver ? [receiver] : []), ...list.map((argument) => argument.getField("value") ?? argument)];
}

/** Returns the right sides of the augmented assignments, such as `loss += penalty`, that can precede the name `use`. */
function findUpdates(use: SyntaxNode, program: Program): SyntaxNode[] {
  if (use.type !== "identifier") return [];
  const { writes } = findBindings(use, program);
  const updates = (use.findAncestor("function_definition") ?? use.root).findDescendants("augmented_assignment");
  return updates
    .filter(
      (update) => update.getField("left")?.text === use.text && writes.some(({ node }) => node.end <= update.start),
    )
    .flatMap((update) => update.getField("right") ?? []);
}
