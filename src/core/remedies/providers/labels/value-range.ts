import { findOrigins } from "../../../resolve/flow/origins.ts";
import { getCalleeName } from "../../../resolve/flow/queries.ts";
import { ELEMENT, isIndex, type Access, type Origin, type Visit } from "../../../resolve/flow/trace.ts";
import { getReceiver, findArgument, getCalleeLastName, getPositionalArguments } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { findMutation, findOccurrences } from "../tensor/references.ts";
import { inferGeneratedBounds, type Bounds } from "./generators.ts";
import type { SizeEvaluator } from "./sizes.ts";

/** Inclusive bounds of some of a tensor's values. */
export interface Interval extends Bounds {
  /** The expression of a constant that is written over other values, or that pads them. */
  fill?: SyntaxNode;
}

/** The values of a tensor. An undefined entry stands for values that the source does not show. */
export type ValueRange = (Interval | undefined)[];

const MAX_TRACE_COUNT = 150;
const MAX_INTERVAL_COUNT = 256;
const UNKNOWN: ValueRange = [undefined];

/** Returns the integer values that `expression` can hold, with `accesses` applied to it. */
export function inferValueRange(
  expression: SyntaxNode,
  sizes: SizeEvaluator,
  accesses: Access[] = [],
): Promise<ValueRange> {
  const { program } = sizes;
  const active = new Set<SyntaxNode>();
  let traceCount = 0;

  async function inferEach<T>(items: readonly T[], inferItem: (item: T) => Promise<ValueRange>): Promise<ValueRange> {
    const range: ValueRange = [];
    for (const item of items) range.push(...(await inferItem(item)));
    return range.length > MAX_INTERVAL_COUNT ? UNKNOWN : range;
  }

  async function infer(node: SyntaxNode | undefined, applied: readonly Access[] = []): Promise<ValueRange> {
    if (!node || active.has(node) || ++traceCount > MAX_TRACE_COUNT) return UNKNOWN;
    active.add(node);
    const origins = findOrigins(node, program, { throughTensorOperations: true, allCallers: true }, applied);
    const range = origins.length > 0 ? await inferEach(origins, inferOrigin) : UNKNOWN;
    active.delete(node);
    return range;
  }

  async function inferFill(node: SyntaxNode | undefined): Promise<ValueRange> {
    const range = await infer(node);
    return range.map((interval) =>
      interval && interval.minimum === interval.maximum ? { ...interval, fill: node } : interval,
    );
  }

  async function inferOrigin({ node, chain, visits, isTruncated }: Origin): Promise<ValueRange> {
    const last = visits.findLast((visit) => !/import|dotted_name|^module$/.test(visit.node.type));
    const constant = chain.length > 0 && /^(?:integer|unary_operator|attribute|subscript)$/.test(node.type);
    const value = constant ? await sizes.evaluate(node) : undefined;
    const source =
      value !== undefined
        ? [{ minimum: value, maximum: value }]
        : last && !isTruncated
          ? await inferSource(last)
          : UNKNOWN;
    return [...source, ...(await inferEach(visits, inferWrites))];
  }

  /** Returns the values that are written into the tensor or list at one step of a trace. */
  async function inferWrites({ node, accesses: applied }: Visit): Promise<ValueRange> {
    if (node.type === "call" && getCalleeName(node, program) === "pad_sequence") {
      const padding = findArgument(node, "padding_value", 2);
      return padding ? inferFill(padding) : [{ minimum: 0, maximum: 0 }];
    }
    if (!/^(?:identifier|attribute)$/.test(node.type)) return [];
    const scope =
      node.type === "identifier" ? node.findAncestor("function_definition") : node.findAncestor("class_definition");
    const occurrences = findOccurrences(node).filter(
      (other) => scope?.contains(other) ?? !other.findAncestor("function_definition"),
    );
    return inferEach(occurrences, async (occurrence) => {
      const call = occurrence.fieldName === "object" ? occurrence.parent?.parent : undefined;
      if (call?.type === "call" && getCalleeLastName(call) === "append")
        return infer(getPositionalArguments(call)[0], applied.slice(1));
      if (call?.type === "call" && getCalleeLastName(call) === "extend")
        return infer(getPositionalArguments(call)[0] ?? call.getField("arguments"), applied);
      const mutation = applied.every((access) => access === ELEMENT) ? findMutation(occurrence) : undefined;
      if (!mutation || mutation.contains(node)) return [];
      if (mutation.type === "assignment") return inferFill(mutation.getField("right"));
      return getCalleeLastName(mutation).endsWith("fill_")
        ? inferFill(getPositionalArguments(mutation).at(-1))
        : UNKNOWN;
    });
  }

  async function inferSource({ node, accesses: applied }: Visit): Promise<ValueRange> {
    if (node.type === "call") return inferCall(node, applied);
    if (/^(?:list|tuple)$/.test(node.type)) return inferEach(node.children, (child) => infer(child));
    if (!applied.every((access) => isIndex(access) || access === "values")) return UNKNOWN;
    if (node.type === "integer") return [{ minimum: Number(node.text), maximum: Number(node.text) }];
    if (node.type === "comparison_operator") return [{ minimum: 0, maximum: 1 }];
    if (node.type.endsWith("comprehension"))
      return infer(
        node.type === "dictionary_comprehension" ? node.getField("body")?.getField("value") : node.getField("body"),
      );
    return node.type === "binary_operator" ? inferArithmetic(node) : UNKNOWN;
  }

  async function inferArithmetic(node: SyntaxNode): Promise<ValueRange> {
    const [left, right, operator] = [node.getField("left"), node.getField("right"), node.getField("operator")?.text];
    if (left?.type === "list" && operator === "*") return inferEach(left.children, inferFill);
    if (operator === "+" && [left, right].some((side) => side?.text.startsWith("[")))
      return inferEach([left, right], (side) => infer(side));
    const [first, second] = [await infer(left), await infer(right)];
    return first.flatMap((a) => second.map((b) => applyOperator(operator, a, b)));
  }

  async function inferCall(call: SyntaxNode, applied: readonly Access[]): Promise<ValueRange> {
    const name = getCalleeName(call, program);
    const [first, second, third] = getPositionalArguments(call);
    if (name === "where" && third) return inferEach([second, third], inferFill);
    if (name === "masked_fill")
      return [...(await infer(getReceiver(call))), ...(await inferFill(findArgument(call, "value", 1)))];
    if (name === "pad" && findArgument(call, "value"))
      return [...(await infer(first)), ...(await inferFill(findArgument(call, "value")))];
    if (name === "full" || name === "full_like") return inferFill(findArgument(call, "fill_value", 1));
    if (name === "item" || name === "roll") return infer(getReceiver(call));
    if (call.getField("function")?.text === "int") return infer(first);
    if (name === "map") return infer(first, [ELEMENT]);
    if (name === "get") return infer(getReceiver(call), [ELEMENT]);
    if (/^choices?$/.test(name) && (await sizes.evaluate(first)) === undefined) return infer(first);
    return [await inferGeneratedBounds(call, applied, sizes)];
  }

  return infer(expression, accesses);
}

/** Returns the bounds of the known values in `range`. */
export function getBounds(range: ValueRange): Bounds | undefined {
  const known = range.filter((interval) => interval !== undefined);
  if (known.length === 0) return undefined;
  return {
    minimum: Math.min(...known.map(({ minimum }) => minimum)),
    maximum: Math.max(...known.map(({ maximum }) => maximum)),
  };
}

function applyOperator(operator: string | undefined, a: Bounds | undefined, b: Bounds | undefined): Bounds | undefined {
  if (operator === "%" && b && b.minimum > 0) return { minimum: 0, maximum: b.maximum - 1 };
  if (!a || !b) return undefined;
  if (operator === "+") return { minimum: a.minimum + b.minimum, maximum: a.maximum + b.maximum };
  if (operator === "-") return { minimum: a.minimum - b.maximum, maximum: a.maximum - b.minimum };
  if (a.minimum < 0 || b.minimum < 0) return undefined;
  if (operator === "*") return { minimum: a.minimum * b.minimum, maximum: a.maximum * b.maximum };
  if (operator !== "//" || b.minimum === 0) return undefined;
  return { minimum: Math.floor(a.minimum / b.maximum), maximum: Math.floor(a.maximum / b.minimum) };
}
