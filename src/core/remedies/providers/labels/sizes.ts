import { findOriginNodes, getCalleeName } from "../../../resolve/flow/queries.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import type { ValueDefinition } from "../../../resolve/model/definition.ts";
import { getReceiver, getLiteralValue, getPositionalArguments } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { findExpressionDefinitions, getIntegerValue } from "../../analysis/definitions.ts";
import type { RemedyContext } from "../../model/provider.ts";

/**
 * The length of a collection that is only known at run time is represented by a multiple of this number, distinct for
 * each collection. Two sizes that derive from one collection then still have the right difference.
 */
const SYMBOL_BASE = 1e9;
const MAX_DEPTH = 8;
const MAX_EVALUATION_COUNT = 400;

export function isSymbolic(size: number): boolean {
  return Math.abs(size) > SYMBOL_BASE / 2;
}

/** Returns the collection whose length the symbolic `size` derives from, and the constant that is added to it. */
export function decomposeSize(size: number, program: Program): { collection: SyntaxNode; offset: number } | undefined {
  const entry = [...getSymbols(program)].find(([, symbol]) => !isSymbolic(size - symbol));
  return entry && { collection: entry[0], offset: size - entry[1] };
}

function getSymbols(program: Program): Map<SyntaxNode, number> {
  return program.memoize("size symbols", () => new Map<SyntaxNode, number>());
}

/** Evaluates integer expressions with the values that the run used, including those of flags and config files. */
export class SizeEvaluator {
  readonly context: RemedyContext;
  readonly program: Program;
  /** The definitions that the evaluations so far have read. */
  readonly definitions: ValueDefinition[] = [];
  private evaluationCount = 0;

  constructor(context: RemedyContext, program: Program) {
    this.context = context;
    this.program = program;
  }

  /** Returns the single value of `node`, which may be symbolic. */
  async evaluate(node: SyntaxNode | undefined, depth = 0): Promise<number | undefined> {
    const literal = getLiteralValue(node);
    if (typeof literal === "number") return literal;
    if (!node || depth > MAX_DEPTH || ++this.evaluationCount > MAX_EVALUATION_COUNT) return undefined;
    const definition = await findSizeDefinition(node, this.context);
    if (definition) {
      this.definitions.push(definition);
      return getIntegerValue(definition);
    }
    const origins = findOriginNodes(node, this.program);
    return getCommonValue(await Promise.all(origins.map((origin) => this.evaluateOrigin(origin, depth + 1))));
  }

  /** Returns the length of the collection `node`, which may be symbolic. */
  async countElements(node: SyntaxNode | undefined, depth = 0): Promise<number | undefined> {
    const [origin, other] = findOriginNodes(node, this.program);
    if (!origin || other || depth > MAX_DEPTH) return undefined;
    const { type, children } = origin;
    const isLiteral = /^(?:list|tuple|dictionary|set)$/.test(type) && children.length > 0;
    if (isLiteral && !children.some((child) => child.type.endsWith("_splat"))) return children.length;
    if (/^(?:list|dictionary)_comprehension$/.test(type) && children.length === 2)
      return this.countElements(children[1]?.getField("right"), depth + 1);
    const name = type === "call" ? getCalleeName(origin, this.program) : "";
    const [first, second, third] = getPositionalArguments(origin);
    if (/^(?:enumerate|tensor|array)$/.test(name)) return this.countElements(first, depth + 1);
    if (/^(?:items|keys|values)$/.test(name)) return this.countElements(getReceiver(origin), depth + 1);
    if (name === "linspace") return this.evaluate(third, depth + 1);
    if (name === "range" && !second) return this.evaluate(first, depth + 1);
    const symbols = getSymbols(this.program);
    if (!symbols.has(origin)) symbols.set(origin, (symbols.size + 1) * SYMBOL_BASE);
    return symbols.get(origin);
  }

  private async evaluateOrigin(node: SyntaxNode, depth: number): Promise<number | undefined> {
    const literal = getLiteralValue(node);
    if (typeof literal === "number") return literal;
    if (node.type === "binary_operator") {
      const left = await this.evaluate(node.getField("left"), depth);
      const right = await this.evaluate(node.getField("right"), depth);
      if (left === undefined || right === undefined) return undefined;
      const results = { "+": left + right, "-": left - right, "*": left * right, "**": left ** right };
      return { ...results, "//": Math.floor(left / right) }[node.getField("operator")?.text ?? ""];
    }
    const [operand] = getPositionalArguments(node);
    const name = node.getField("function")?.text;
    if (name === "int") return this.evaluate(operand, depth);
    if (name === "len") return this.countElements(operand, depth);
    if (name !== "sum" || !operand) return undefined;
    const [collection] = findOriginNodes(
      operand.text.endsWith(".values()") ? getReceiver(operand) : operand,
      this.program,
    );
    if (!collection || !/^(?:list|tuple|dictionary)$/.test(collection.type)) return undefined;
    const terms = await Promise.all(
      collection.children.map((term) => this.evaluate(term.getField("value") ?? term, depth)),
    );
    return terms.every((term) => term !== undefined) ? terms.reduce((sum, term) => sum + term, 0) : undefined;
  }
}

/** Returns the definition whose integer value `node` has, unchanged. */
export async function findSizeDefinition(
  node: SyntaxNode,
  context: RemedyContext,
): Promise<ValueDefinition | undefined> {
  const definitions = await findExpressionDefinitions(node, context);
  const [first] = definitions;
  const isPlain = definitions.every(({ isDerived, items, value }) => !isDerived && !items && value === first?.value);
  return isPlain && getIntegerValue(first) !== undefined ? first : undefined;
}

export function getCommonValue<T>(values: T[]): T | undefined {
  return new Set(values).size === 1 ? values[0] : undefined;
}
