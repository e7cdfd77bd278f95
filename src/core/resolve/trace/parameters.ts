import { getDecorators } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { findConfiguredValue, lookUpKeys } from "../config/lookup.ts";
import { getTargets } from "../config/targets.ts";
import { containsFrame } from "../model/frames.ts";
import { filterBySplit } from "../model/parameters.ts";
import {
  flatMapAsync,
  findFirstNonEmpty,
  getAccessKeys,
  markUncertainIfSeveral,
  filterAsync,
  takeWithinLimit,
  type TraceContext,
  type AccessPath,
  type TraceResult,
} from "../model/trace-context.ts";
import { inferCallSplit } from "../python/call-index.ts";
import { findCallSites, findPassedArgument } from "../python/callers.ts";
import { isReachable } from "../python/conditions.ts";
import { getOwnerClass, getParameterName, getParameters } from "../python/definitions.ts";
import { traceOptionDefault, traceKeywordArgument, listOptions } from "../python/options.ts";
import { resolveFireArgument, resolveOptionValue, parseTyperOptions } from "./command-functions.ts";

const MAX_CALLERS = 6;

/** Traces a parameter to what its callers pass, and to its default for those that pass nothing. */
export async function traceParameter(
  definition: SyntaxNode,
  parameter: SyntaxNode,
  steps: AccessPath,
  context: TraceContext,
): TraceResult {
  const isRest = parameter.text.startsWith("**");
  const [name, ...rest] = isRest ? steps : [getParameterName(parameter), ...steps];
  if (typeof name !== "string") return [];

  const traceDefault = (): TraceResult => context.trace(parameter.getField("value"), rest, context);
  const traceCall = async (call: SyntaxNode, outer: TraceContext): TraceResult => {
    const argument = findPassedArgument(call, definition, name);
    if (argument) return outer.trace(argument, rest, outer);
    return findFirstNonEmpty(
      () => traceKeywordArgument(call, name, rest, outer),
      () => traceInjectedArgument(definition, name, rest, context, false),
      traceDefault,
    );
  };
  const index = context.callStack.findLastIndex((entered) => entered.definition === definition);
  const entered = context.callStack[index];
  if (entered) return traceCall(entered.call, { ...context, callStack: context.callStack.slice(0, index) });
  const outer = { ...context, callStack: [] };
  const calls = await findCallSites(definition, context.run);
  const callers = await filterAsync(calls, async (call) => (await isReachable(call, undefined, outer)) !== false);
  if (callers.length === 0) {
    return findFirstNonEmpty(
      () => traceInjectedArgument(definition, name, rest, context, true),
      traceDefault,
      () => lookUpKeys(getAccessKeys(rest), context),
    );
  }
  const onStack = callers.filter((call) => containsFrame(call, context.run));
  const chosen = filterBySplit(onStack.length > 0 ? onStack : callers, context.split, inferCallSplit, true);

  const found = await flatMapAsync(takeWithinLimit(chosen, MAX_CALLERS, context), (call) => traceCall(call, outer));
  return chosen.length > 1 ? markUncertainIfSeveral(found) : found;
}

/** Traces an argument that a library passes: click's options, Hydra's configuration, typer, fire or LightningCLI. */
async function traceInjectedArgument(
  definition: SyntaxNode,
  name: string,
  steps: AccessPath,
  context: TraceContext,
  isUncalled: boolean,
): TraceResult {
  const decorators = getDecorators(definition);
  const options = decorators.flatMap(listOptions).filter(({ dest }) => dest === name);
  if (options.length > 0)
    return resolveOptionValue(options, context.run) ?? traceOptionDefault(options, steps, context);
  const parameters = getParameters(definition);
  const declared = parameters.flatMap((one) => (getParameterName(one) === name ? parseTyperOptions(one, name) : []));
  const given =
    resolveOptionValue(declared, context.run) ??
    resolveFireArgument(definition, parameters.map(getParameterName), name, context.run);
  if (given && steps.length === 0) return given;
  const bound = await findGinBinding(definition, name, context);
  if (bound.length > 0) return bound;
  if (!isUncalled && !decorators.some(({ text }) => /main|command|wrap|cli|capture|\.config$/.test(text))) return [];
  const keys = getAccessKeys(steps);
  if (keys.length > 0) return lookUpKeys(keys, context);
  const owner = getOwnerClass(definition)?.getField("name")?.text;
  const section = (await getTargets(context)).find(({ target }) => target.endsWith(`.${owner}`))?.keys;
  return section ? findConfiguredValue([...section, name], context) : findConfiguredValue([name], context, "tail");
}

/** gin binds omitted arguments from keys such as `Config.batch_size`. */
export async function findGinBinding(definition: SyntaxNode, name: string, context: TraceContext): TraceResult {
  const own = definition.getField("name")?.text === "__init__" ? getOwnerClass(definition) : definition;
  const isBound = getDecorators(own).some(({ text }) => text.includes("configurable"));
  return isBound ? findConfiguredValue([own?.getField("name")?.text ?? "", name], context) : [];
}
