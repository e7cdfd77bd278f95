import { findArgument, getArguments, getCalleeLastName } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { containsFrame } from "../model/frames.ts";
import { joinName } from "../model/modules.ts";
import { findPassedArgument } from "../python/callers.ts";
import { getOwnerClass, getParameterName, getParameters } from "../python/definitions.ts";
import { getBoundName } from "../python/imports.ts";
import { findWrites, type Write } from "../python/writes.ts";
import { findBindings, selectReachingWrites } from "./bindings.ts";
import type { Program } from "./program.ts";
import { ELEMENT, stopTrace, type Access, type Origin, type Trace } from "./trace.ts";

/** The access that turns a class into an instance whose constructor call is not known, as `self` is. */
export const INSTANCE = "<instance>";

export function traceIdentifier(use: SyntaxNode, accesses: readonly Access[], trace: Trace): Origin[] {
  const { writes, parameter } = findBindings(use, trace.program, accesses);
  const origins = writes.flatMap((write) => traceWrite(write, [use.text, ...accesses], trace));
  if (parameter) return [...origins, ...traceParameter(parameter, accesses, trace)];
  return origins.length > 0 || writes.some(({ target }) => target[0] !== "*") ? origins : stopTrace(trace);
}

/** `path` is the written name, followed by the accesses that are applied to it. */
export function traceWrite(
  { kind, target, value, item, nestedItems = [] }: Write,
  path: readonly Access[],
  trace: Trace,
): Origin[] {
  const rest = target[0] === "*" ? path : path.slice(target.length);
  const unpacked = item === undefined ? rest : [String(item), ...nestedItems, ...rest];
  return trace.follow(value, kind === "each" ? [ELEMENT, ...unpacked] : unpacked, trace);
}

export function traceModule(module: SyntaxNode, accesses: readonly Access[], trace: Trace): Origin[] | undefined {
  const [name] = accesses;
  if (typeof name !== "string") return undefined;
  const { writes } = selectReachingWrites(findWrites(name, module), accesses);
  return writes.length > 0 ? writes.flatMap((write) => traceWrite(write, accesses, trace)) : undefined;
}

export function traceImport(clause: SyntaxNode, accesses: readonly Access[], trace: Trace): Origin[] | undefined {
  const from = clause.parent?.getField("module_name")?.text;
  const getModule = (name: string): SyntaxNode | undefined => trace.program.getModule(name, clause);
  if (clause.type === "wildcard_import") {
    const module = getModule(from ?? "");
    return (module && traceModule(module, accesses, trace)) ?? [];
  }
  // `import a.b` binds `a`, so the submodule is among the accesses.
  let name: string | undefined = getBoundName(clause);
  let found: { module: SyntaxNode; rest: readonly Access[] } | undefined;
  for (let index = 0; name !== undefined; index += 1) {
    const module = getModule(name);
    const next = accesses[index];
    if (module) found = { module, rest: accesses.slice(index) };
    name = typeof next === "string" ? joinName(name, next) : undefined;
  }
  if (found) return trace.follow(found.module, found.rest, trace);
  const owner = from === undefined ? undefined : getModule(from);
  return owner && trace.follow(owner, [(clause.getField("name") ?? clause).text, ...accesses], trace);
}

/** Returns whether a frame of the failure's traceback is on one of the lines of `node`. */
export function isOnStack(node: SyntaxNode, program: Program): boolean {
  return containsFrame(node, { query: program });
}

function traceParameter(parameter: SyntaxNode, accesses: readonly Access[], outer: Trace): Origin[] {
  const definition = parameter.findAncestor("function_definition", "lambda") ?? parameter;
  const name = getParameterName(parameter);
  const owner = getOwnerClass(definition);
  if (owner && name === "self") return outer.follow(owner, [INSTANCE, ...accesses], outer);
  if (owner && name === "cls") return outer.follow(owner, accesses, outer);
  const trace = { ...outer, visits: [...outer.visits, { node: parameter, accesses }] };
  const enteredIndex = trace.entered.findLastIndex((entry) => entry.definition === definition);
  const enteredCall = trace.entered[enteredIndex]?.call;
  const calls = enteredCall ? [enteredCall] : selectCallers(definition, trace);
  if (parameter.text.startsWith("*")) return stopTrace(trace);
  if (calls.length === 0) return traceHookParameter(definition, name, accesses, trace) ?? stopTrace(trace);
  const callerTrace = { ...trace, entered: trace.entered.slice(0, Math.max(enteredIndex, 0)) };
  return calls.flatMap((call) => {
    const argument = findPassedArgument(call, definition, name);
    const splat = getArguments(call).find(({ type }) => type.endsWith("_splat"));
    if (argument || !splat) return trace.follow(argument ?? parameter.getField("value"), accesses, callerTrace);
    const index = getParameters(definition).map(getParameterName).indexOf(name) - getArguments(call).indexOf(splat);
    const key = splat.type === "dictionary_splat" ? name : index >= 0 ? String(index) : ELEMENT;
    return trace.follow(splat.children[0], [key, ...accesses], callerTrace);
  });
}

function selectCallers(definition: SyntaxNode, trace: Trace): SyntaxNode[] {
  const callers = trace.findCallers(definition, trace.program);
  const active = trace.allCallers ? [] : callers.filter((call) => isOnStack(call, trace.program));
  return active.length > 0 ? active : callers;
}

/** For each Lightning hook that receives batches: the method that returns its loader, and that loader's position in `fit`. */
const HOOK_LOADERS = new Map([
  ["training_step", { method: "train_dataloader", position: 1 }],
  ["validation_step", { method: "val_dataloader", position: 2 }],
]);

/** Lightning passes each batch of a loader to its hook. */
function traceHookParameter(
  definition: SyntaxNode,
  name: string,
  accesses: readonly Access[],
  trace: Trace,
): Origin[] | undefined {
  const [batch] = getParameters(definition);
  const hook = HOOK_LOADERS.get(definition.getField("name")?.text ?? "");
  if (!hook || !batch || getParameterName(batch) !== name) return undefined;
  const fitCalls = trace.program.getNodes("call").filter((call) => getCalleeLastName(call) === "fit");
  const returned = trace.program
    .getNodes("return_statement")
    .filter((node) => node.findAncestor("function_definition")?.getField("name")?.text === hook.method);
  const passed = fitCalls.flatMap((call) => findArgument(call, `${hook.method}s`, hook.position) ?? []);
  const loaders = returned.length > 0 ? returned.map(({ children }) => children[0]) : passed;
  const origins = loaders.flatMap((loader) => trace.follow(loader, [ELEMENT, ...accesses], trace));
  return origins.length > 0 ? origins : undefined;
}
