import type { Scalar } from "../../syntax/offset-range.ts";
import { getCalleeLastName, getLiteralValue } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { isCell } from "../../workspace/paths.ts";
import { traceAuxiliary, type TraceContext } from "../model/trace-context.ts";
import { findCallSites, findPassedArgument } from "./callers.ts";
import { findParameter } from "./definitions.ts";

/** Returns whether `statement` executes before `use`, or undefined if a branch condition has no known value. */
export async function isReachable(
  statement: SyntaxNode,
  use: SyntaxNode | undefined,
  context: TraceContext,
): Promise<boolean | undefined> {
  let result: boolean | undefined = true;
  for (const block of statement.getAncestors().filter(({ type }) => type === "block")) {
    const clause = block.parent;
    if (!clause || /_definition$/.test(clause.type) || (use && block.contains(use))) break;
    if (clause.type === "except_clause") return false;
    const conditional = clause.type === "if_statement" ? clause : clause.parent;
    if (conditional?.type !== "if_statement" || !/^(?:if_statement|el(?:if|se)_clause)$/.test(clause.type)) continue;
    if (use && conditional.contains(use) && use.start > block.end) return false;
    const isTaken = await isBranchTaken(conditional, clause, context);
    if (isTaken === false) return false;
    if (isTaken === undefined) result = undefined;
  }
  return result;
}

async function isBranchTaken(
  conditional: SyntaxNode,
  clause: SyntaxNode,
  context: TraceContext,
): Promise<boolean | undefined> {
  let hasUnknownBranch = false;
  for (const branch of [conditional, ...conditional.getFields("alternative")]) {
    const truth = branch.type === "else_clause" ? true : await evaluateCondition(branch.getField("condition"), context);
    if (branch === clause) return truth && hasUnknownBranch ? undefined : truth;
    if (truth) return false;
    hasUnknownBranch ||= truth === undefined;
  }
  return undefined;
}

export async function evaluateCondition(
  node: SyntaxNode | undefined,
  context: TraceContext,
): Promise<boolean | undefined> {
  if (node?.type === "parenthesized_expression") return evaluateCondition(node.children[0], context);
  if (node?.type === "not_operator") {
    const truth = await evaluateCondition(node.getField("argument"), context);
    return truth === undefined ? undefined : !truth;
  }
  if (node?.type === "boolean_operator") {
    const decisive = node.getField("operator")?.text === "or";
    const left = await evaluateCondition(node.getField("left"), context);
    const right = left === decisive ? left : await evaluateCondition(node.getField("right"), context);
    return right === decisive || left === right ? right : undefined;
  }
  if (node?.type === "comparison_operator") return evaluateComparison(node, context);
  if (node?.text.endsWith("cuda.is_available()")) return true;
  const value = await evaluateExpression(node, context);
  return value === undefined ? undefined : Boolean(value);
}

async function evaluateComparison(node: SyntaxNode, context: TraceContext): Promise<boolean | undefined> {
  const [left, operator, right, more] = node.children;
  if (!left || !operator || more) return undefined;
  const { path } = node.source;
  if (left.text === "__name__")
    return path === context.run.script || isCell(path) || (context.run.script === undefined && undefined);
  const a = await evaluateExpression(left, context);
  if (/^(?:not )?in$/.test(operator.type)) {
    const isMember = a === undefined ? undefined : await evaluateMembership(right, a, context);
    return isMember === undefined ? undefined : isMember === (operator.type === "in");
  }
  if (a === undefined && right?.type === "none" && (await isAlwaysPassed(left, context)))
    return /^(?:!=|is not)$/.test(operator.type);
  const b = a === undefined ? undefined : await evaluateExpression(right, context);
  if (a === undefined || b === undefined) return undefined;
  if (/^(?:==|is)$/.test(operator.type)) return a === b;
  if (/^(?:!=|is not)$/.test(operator.type)) return a !== b;
  if (typeof a !== "number" || typeof b !== "number") return undefined;
  return { "<": a < b, "<=": a <= b, ">": a > b, ">=": a >= b }[operator.type];
}

/** Returns whether `name` is a parameter for which every caller passes an argument that cannot be traced to `None`. */
async function isAlwaysPassed(name: SyntaxNode, context: TraceContext): Promise<boolean> {
  const definition = name.findAncestor("function_definition");
  if (!definition || !findParameter(definition, name.text)) return false;
  const passed = (await findCallSites(definition, context.run)).map((call) =>
    findPassedArgument(call, definition, name.text),
  );
  // An attribute, an item or a lookup may be an unset option.
  const isObject = (argument?: SyntaxNode): boolean =>
    argument?.type === "identifier" || (argument?.type === "call" && !getCalleeLastName(argument).startsWith("get"));
  if (passed.length === 0 || !passed.every(isObject)) return false;
  return (await traceAuxiliary(name, [], context)).every(({ value }) => value !== null);
}

/** Evaluates `member in container` for a literal sequence or a string. */
async function evaluateMembership(
  container: SyntaxNode | undefined,
  member: Scalar,
  context: TraceContext,
): Promise<boolean | undefined> {
  if (container && /^(?:list|tuple|set)$/.test(container.type)) {
    const members = container.children.map(getLiteralValue);
    return members.includes(member) || (members.includes(undefined) ? undefined : false);
  }
  const [text, ...others] = await traceAuxiliary(container, [], context);
  const isPlain = text?.isCertain && !text.isDerived && !text.items && others.length === 0;
  // A list with one member reads like that member, and a flag's list like its first word.
  if (!isPlain || typeof text.value !== "string" || typeof member !== "string") return undefined;
  if (text.value === member) return true;
  return text.value.includes(member) || text.syntax === "shell" ? undefined : false;
}

/** Returns the value of `node` if it has exactly one. */
export async function evaluateExpression(
  node: SyntaxNode | undefined,
  context: TraceContext,
): Promise<Scalar | undefined> {
  const [first, ...others] = await traceAuxiliary(node, [], context);
  return first?.isCertain && !first.isDerived && others.every(({ value }) => value === first.value)
    ? first.value
    : undefined;
}
