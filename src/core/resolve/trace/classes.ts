import { getCalleeLastName } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { findConfiguredValue, lookUpKeys } from "../config/lookup.ts";
import type { ValueDefinition } from "../model/definition.ts";
import {
  flatMapAsync,
  findFirstNonEmpty,
  getAccessKeys,
  type TraceContext,
  type AccessPath,
  type TraceResult,
} from "../model/trace-context.ts";
import { findReferencedCalls } from "../python/call-index.ts";
import { isReachable } from "../python/conditions.ts";
import {
  findOwnNodes,
  getBaseClasses,
  getFieldNames,
  getMethods,
  getParameterName,
  getParameters,
  isProperty,
} from "../python/definitions.ts";
import { traceKeywordArgument } from "../python/options.ts";
import { findWrites } from "../python/writes.ts";
import { traceWrites, MUTATES } from "./names.ts";
import { findGinBinding, traceParameter } from "./parameters.ts";
import { applySetters, isSetter } from "./setters.ts";

/** Traces what a function returns to `call`, or does to its first argument. */
export async function traceFunction(definition: SyntaxNode, steps: AccessPath, context: TraceContext): TraceResult {
  const [call, ...rest] = steps;

  if (typeof call !== "object" && !isProperty(definition)) return [];
  const inner =
    typeof call === "object" ? { ...context, callStack: [...context.callStack, { call, definition }] } : context;
  if (rest[0] === MUTATES) {
    const name = getParameterName(getParameters(definition)[0] ?? definition);
    const isDefaults = /^add_|default/.test(definition.getField("name")?.text ?? "");
    const traceMutation = (): TraceResult =>
      traceWrites(findWrites(name, definition), [name, ...rest.slice(1)], undefined, inner);
    return findFirstNonEmpty(
      () => (isDefaults ? findConfiguredValue(getAccessKeys(rest.slice(1)), context) : []),
      traceMutation,
    );
  }

  const found: ValueDefinition[] = [];
  for (const statement of findOwnNodes(definition, "return_statement")) {
    const isExecuted = await isReachable(statement, undefined, inner);
    if (isExecuted !== false)
      found.push(...(await context.trace(statement.children[0], typeof call === "object" ? rest : steps, inner)));
    if (isExecuted) break;
  }
  return found;
}

/** Traces an attribute of a class, or of the instance that the first step creates. */
export async function traceClass(definition: SyntaxNode, steps: AccessPath, context: TraceContext): TraceResult {
  const [call, ...rest] = steps;
  if (typeof call !== "object") return traceMember(definition, steps, context);
  const entered = [definition, ...getMethods(definition, "__init__")].map((owner) => ({ call, definition: owner }));
  return traceInstance(definition, rest, { ...context, callStack: [...context.callStack, ...entered] });
}

export async function traceInstance(definition: SyntaxNode, steps: AccessPath, context: TraceContext): TraceResult {
  const [constructor] = getMethods(definition, "__init__");
  const traceMethodWrites = (method: SyntaxNode): TraceResult => {
    const writes = findWrites("self", method).filter(
      ({ kind, node }) =>
        kind !== "pass" && !context.visits.some((visit) => node.contains(visit.node) && visit.node.text === "self"),
    );
    return traceWrites(writes, ["self", ...steps], undefined, context);
  };
  // Lightning's `save_hyperparameters` stores the constructor's arguments.
  const [holder, saved, ...deeper] = steps;
  const parameters = holder === "hparams" && constructor ? getParameters(constructor) : [];
  const parameter = parameters.find((candidate) => getParameterName(candidate) === saved);
  if (constructor && parameter) return traceParameter(constructor, parameter, deeper, context);
  const others = getMethods(definition).filter((method) => method !== constructor);
  const initial = constructor ? await traceMethodWrites(constructor) : [];
  const setters = others.filter((method) => isSetter(method, steps));
  if (initial.length > 0) return applySetters(setters, initial, traceMethodWrites, context);
  return findFirstNonEmpty(
    ...others.map((method) => () => traceMethodWrites(method)),
    () => (constructor ? [] : traceField(definition, steps, context)),
    () => traceMember(definition, steps, context),
    () => traceBases(definition, steps, context),
    () => (steps.some((step) => typeof step === "object") ? [] : lookUpKeys(getAccessKeys(steps), context)),
  );
}

/** A class without a constructor, such as a dataclass, takes its fields as arguments. */
async function traceField(definition: SyntaxNode, [name, ...rest]: AccessPath, context: TraceContext): TraceResult {
  if (typeof name !== "string" || getMethods(definition, name).length > 0) return [];
  const position = definition.getField("superclasses") ? -1 : getFieldNames(definition).indexOf(name);
  const className = definition.getField("name")?.text ?? "";
  const known = context.callStack.findLast((entered) => entered.definition === definition)?.call;
  const calls = known
    ? [known]
    : await findReferencedCalls(new RegExp(`\\b${className}\\(`), (callee) => callee === className, context.run);
  const passed = await flatMapAsync(calls, (call) =>
    traceKeywordArgument(call, name, rest, context, position === -1 ? undefined : position),
  );
  return findFirstNonEmpty(
    () => passed,
    () => findGinBinding(definition, name, context),
    () => (calls.length > 0 ? [] : findConfiguredValue(getAccessKeys([name, ...rest]), context, "tail")),
  );
}

function traceMember(definition: SyntaxNode, steps: AccessPath, context: TraceContext): TraceResult {
  const [name] = steps;
  if (typeof name !== "string") return Promise.resolve([]);
  const traceInherited = (): TraceResult =>
    findFirstNonEmpty(...getBaseClasses(definition).map((base) => () => context.trace(base, steps, context)));
  return traceWrites(findWrites(name, definition), steps, undefined, context, traceInherited);
}

/** A base's constructor gets what `super().__init__(…)` passes, or else the subclass's own arguments. */
function traceBases(definition: SyntaxNode, steps: AccessPath, context: TraceContext): TraceResult {
  const call =
    definition.findDescendants("call").find((candidate) => getCalleeLastName(candidate) === "__init__") ??
    context.callStack.findLast((entered) => entered.definition === definition)?.call;
  return findFirstNonEmpty(
    ...getBaseClasses(definition).map((base) => () => (call ? context.trace(base, [call, ...steps], context) : [])),
  );
}
