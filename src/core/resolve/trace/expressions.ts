import { getLastName, getLiteralValue } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { findConfiguredValue, lookUpKeys } from "../config/lookup.ts";
import { createListDefinition } from "../model/command-entries.ts";
import { deduplicateDefinitions, type ValueDefinition } from "../model/definition.ts";
import type { InvocationContext } from "../model/invocation-context.ts";
import type { DataSplit } from "../model/parameters.ts";
import {
  flatMapAsync,
  findFirstNonEmpty,
  markUncertain,
  getAccessKeys,
  restartTrace,
  TEXT,
  markIncomplete,
  type TraceContext,
  type AccessPath,
  type TraceResult,
} from "../model/trace-context.ts";
import { resolveWord } from "../model/word-definition.ts";
import { evaluateCondition, evaluateExpression } from "../python/conditions.ts";
import { findParameter, getOwnerClass } from "../python/definitions.ts";
import { createLiteralDefinition } from "../python/literals.ts";
import { traceStringExpression } from "../python/paths.ts";
import { findSacredDecorator } from "../python/sacred-scope.ts";
import { findWrites } from "../python/writes.ts";
import { traceClass, traceFunction, traceInstance } from "./classes.ts";
import { traceImport, traceModule } from "./imports.ts";
import { traceLibraryCall, traceOperands, resolveEnvironmentVariable } from "./library-calls.ts";
import { traceSplitKey } from "./loops.ts";
import { traceName, traceWrites, MUTATES } from "./names.ts";
import { traceParameter } from "./parameters.ts";

const MAX_DEPTH = 80;
const MAX_STEPS = 12;

export function createTraceContext(run: InvocationContext, split?: DataSplit): TraceContext {
  return { ...restartTrace({ run, trace: traceExpression }), split };
}

/** Traces `node` backward to the literals, flags and configuration keys that can supply its value. */
async function traceExpression(node: SyntaxNode | undefined, steps: AccessPath, outer: TraceContext): TraceResult {
  if (!node) return [];
  if ((outer.budget.visits -= 1) < 0 || outer.visits.length > MAX_DEPTH || steps.length > MAX_STEPS)
    return markIncomplete(outer, "limit-reached");
  const isRepeat = (visit: TraceContext["visits"][number]): boolean =>
    visit.node === node &&
    visit.steps.length === steps.length &&
    visit.steps.every((step, index) => step === steps[index]);
  if (outer.visits.some(isRepeat)) return [];
  const context = { ...outer, visits: [...outer.visits, { node, steps }] };
  const text = steps[0] === TEXT ? await traceStringExpression(node, context) : undefined;
  const found = text ?? (await (TRACERS[node.type] ?? traceLiteral)(node, steps, context));
  return steps.length > 0
    ? found
    : found.map((definition) => ({ ...definition, expressions: [node, ...(definition.expressions ?? [])] }));
}

type Tracer = (node: SyntaxNode, steps: AccessPath, context: TraceContext) => TraceResult | ValueDefinition[];

const traceLiteral: Tracer = (node, [step], context) => {
  const literal = createLiteralDefinition(node);
  if (literal.length === 0) return markIncomplete(context, "unsupported-syntax");
  return step === undefined || step === TEXT ? literal : [];
};

/** An object from a library is only identified by the keys that are read from it. */
const traceUnknown: Tracer = (_, steps, context) =>
  steps.includes(MUTATES) ? [] : lookUpKeys(getAccessKeys(steps), context);

const traceIdentifier: Tracer = (node, steps, context) => {
  const traceAsParameter = (owner: SyntaxNode): TraceResult | undefined => {
    const parameter = findParameter(owner, node.text);
    if (!parameter) return undefined;
    const ownClass = parameter === parameter.parent?.children[0] ? getOwnerClass(owner) : undefined;
    if (ownClass && node.text === "self") return traceInstance(ownClass, steps, context);
    return ownClass && node.text === "cls"
      ? context.trace(ownClass, steps, context)
      : traceParameter(owner, parameter, steps, context);
  };
  const isConfigured =
    steps.length === 0 && findSacredDecorator(node.findAncestor("function_definition")) !== undefined;
  return findFirstNonEmpty(
    // Sacred ignores an assignment to a name that the command or a named configuration has set.
    () => (isConfigured ? findConfiguredValue([node.text], context) : []),
    () => traceName(node, steps, context, traceAsParameter, async () => traceUnknown(node, steps, context)),
  );
};

const traceSubscript: Tracer = async (node, steps, context) => {
  const [owner, item] = [node.getField("value"), node.getField("subscript")];
  if (owner?.text.endsWith("environ")) return resolveEnvironmentVariable(item, context) ?? [];
  const key = getLiteralValue(item) ?? (await evaluateExpression(item, context));
  const argument =
    owner?.text === "sys.argv" && typeof key === "number" ? context.run.invocation.args[key - 1] : undefined;
  const given = resolveWord(node.text, argument);
  if (given) return given;
  if (key !== undefined) return context.trace(owner, [String(key), ...steps], context);
  return traceSplitKey(owner, steps, context);
};

const traceDictionary: Tracer = (node, [key, ...rest], context) =>
  findFirstNonEmpty(
    ...node.children.toReversed().map((child) => () => {
      if (child.type === "dictionary_splat" && key !== undefined)
        return context.trace(child.children[0], [key, ...rest], context);
      return String(getLiteralValue(child.getField("key"))) === key
        ? context.trace(child.getField("value"), rest, context)
        : [];
    }),
  );

const traceList: Tracer = async (node, [index, ...rest], context) => {
  if (index !== undefined)
    return typeof index === "string" && /^-?\d+$/.test(index)
      ? context.trace(node.children.at(Number(index)), rest, context)
      : [];
  const items = await flatMapAsync(node.children, async (child) =>
    (await context.trace(child, [], context)).slice(0, 1),
  );
  const distinct = deduplicateDefinitions(items);
  return distinct.length === 1 ? distinct : [createListDefinition(distinct) ?? []].flat();
};

const traceConditional: Tracer = async ({ children: [whenTrue, condition, whenFalse] }, steps, context) => {
  const truth = await evaluateCondition(condition, context);
  if (truth !== undefined) return context.trace(truth ? whenTrue : whenFalse, steps, context);
  const found = await flatMapAsync([whenTrue, whenFalse], (branch) => context.trace(branch, steps, context));
  return found.length > 1 ? markUncertain(found) : found;
};

const traceBoolean: Tracer = async (node, steps, context) => {
  const [left, right] = [node.getField("left"), node.getField("right")];
  // Either side of `and` can turn the whole off.
  if (node.getField("operator")?.text === "and") {
    const found = await flatMapAsync([left, right], (side) => context.trace(side, steps, context));
    return found.map((definition) => ({ ...definition, isDerived: true }));
  }
  const traceTruthy = async (): TraceResult => (await context.trace(left, steps, context)).filter(({ value }) => value);
  return findFirstNonEmpty(traceTruthy, () => context.trace(right, steps, context));
};

const traceArithmetic: Tracer = async (node, steps, context) => {
  const [left, operator, right] = node.children;
  if (!left || !right || createLiteralDefinition(node).length > 0) return traceLiteral(node, steps, context);
  if (operator?.text === "|")
    return findFirstNonEmpty(
      () => context.trace(right, steps, context),
      () => context.trace(left, steps, context),
    );
  if (operator?.text === "*") return traceOperands([left, right], steps, context);
  if (!/^(?:\/\/?|\+|-)$/.test(operator?.text ?? "")) return markIncomplete(context, "unsupported-syntax");
  const found = await traceOperands([left], steps, context);
  const isTotal = operator?.text.startsWith("/") && /gpu|world|device|replica|process/i.test(right.text);
  return isTotal ? found.map((definition) => ({ ...definition, isTotal })) : found;
};

/** Traces the value of a local variable at the end of the function's body. */
const traceBody: Tracer = ({ parent }, steps, context) =>
  parent && typeof steps[0] === "string" ? traceWrites(findWrites(steps[0], parent), steps, undefined, context) : [];

const TRACERS: Record<string, Tracer> = {
  identifier: traceIdentifier,
  attribute: (node, steps, context) =>
    context.trace(
      node.getField("object"),
      getLastName(node) === "__dict__" ? steps : [getLastName(node), ...steps],
      context,
    ),
  subscript: traceSubscript,
  call: async (node, steps, context) =>
    (await traceLibraryCall(node, steps, context)) ??
    context.trace(node.getField("function"), [node, ...steps], context),
  dictionary: traceDictionary,
  dictionary_comprehension: traceUnknown,
  list: traceList,
  tuple: traceList,
  expression_list: traceList,
  conditional_expression: traceConditional,
  boolean_operator: traceBoolean,
  binary_operator: traceArithmetic,
  parenthesized_expression: (node, steps, context) => context.trace(node.children[0], steps, context),
  assignment: (node, steps, context) => context.trace(node.getField("right"), steps, context),
  function_definition: traceFunction,
  class_definition: traceClass,
  block: traceBody,
  module: traceModule,
  dotted_name: traceImport,
  aliased_import: traceImport,
  wildcard_import: traceImport,
  import_statement: traceUnknown,
  import_from_statement: traceUnknown,
};
