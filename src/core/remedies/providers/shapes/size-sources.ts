import { findOrigins } from "../../../resolve/flow/origins.ts";
import { evaluateNumber, findOriginNodes } from "../../../resolve/flow/queries.ts";
import type { ValueDefinition } from "../../../resolve/model/definition.ts";
import { filterAsync } from "../../../resolve/model/trace-context.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { RemedyContext } from "../../model/provider.ts";
import { findExpressionDefinitions, getIntegerValue } from "../../analysis/definitions.ts";
import { isSymbolic, SizeEvaluator } from "../labels/sizes.ts";

/** Returns the value of the integer expression `node`, whose operands may come from flags and configuration files. */
export async function evaluateSize(node: SyntaxNode | undefined, context: RemedyContext): Promise<number | undefined> {
  const value = await new SizeEvaluator(context, await context.getProgram()).evaluate(node);
  if (!node || value === undefined || isSymbolic(value)) return undefined;
  return (await hasOtherValue(node, value, context)) ? undefined : value;
}

/**
 * Returns the expressions through which `argument` gets the value `size`: `argument` itself, or where it has several
 * values, as in a block that is constructed several times, the callers' expressions that have this one.
 */
export async function findSizeSources(
  argument: SyntaxNode | undefined,
  size: number,
  context: RemedyContext,
): Promise<SyntaxNode[]> {
  if (!argument) return [];
  const value = await evaluateSize(argument, context);
  if (value !== undefined) return value === size ? [argument] : [];
  const origins = findOrigins(argument, await context.getProgram());
  const sources = origins.flatMap(
    ({ chain }) => chain.find((node) => origins.some((other) => !other.chain.includes(node))) ?? [],
  );
  return filterAsync([...new Set(sources)], async (source) => (await evaluateSize(source, context)) === size);
}

/** Returns the constant, flag or configuration value that gives `node` the value `size`. */
export async function findSizeDefinition(
  node: SyntaxNode,
  size: number,
  context: RemedyContext,
): Promise<ValueDefinition | undefined> {
  const definitions = await findExpressionDefinitions(node, context);
  return definitions.find((definition) => !definition.isDerived && getIntegerValue(definition) === size);
}

/** Returns whether a caller passes `node` a literal other than `value`. A default may have been overridden instead. */
async function hasOtherValue(node: SyntaxNode, value: number, context: RemedyContext): Promise<boolean> {
  const program = await context.getProgram();
  const origins = findOriginNodes(node, program);
  return (
    origins.length > 1 &&
    origins.some(
      (origin) =>
        origin.type === "integer" &&
        !!origin.findAncestor("argument_list") &&
        evaluateNumber(origin, program) !== value,
    )
  );
}
