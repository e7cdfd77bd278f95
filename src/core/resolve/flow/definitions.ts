import { findArgument, findCallsByName, getStringValue } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { findOwnNodes, getBaseClasses, getFieldNames, getMethods, isProperty } from "../python/definitions.ts";
import { findWrites } from "../python/writes.ts";
import { selectReachingWrites } from "./bindings.ts";
import { INSTANCE, traceWrite } from "./names.ts";
import { ELEMENT, isIndex, type Access, type Origin, type Trace } from "./trace.ts";

/** Traces the value that a function returns, or an element that it yields, to the call that is the first access. */
export function traceFunction(definition: SyntaxNode, accesses: readonly Access[], outer: Trace): Origin[] | undefined {
  const [call, ...rest] = accesses;
  if (isProperty(definition)) return traceResults(definition, accesses, outer);
  if (typeof call !== "object") return undefined;
  return traceResults(definition, rest, { ...outer, entered: [...outer.entered, { call, definition }] });
}

/** Traces a member of a class, or of the instance that the first access creates. */
export function traceClass(definition: SyntaxNode, accesses: readonly Access[], trace: Trace): Origin[] | undefined {
  const [first, ...rest] = accesses;
  if (first === undefined) return undefined;
  if (typeof first !== "object" && first !== INSTANCE) return traceMember(definition, accesses, trace);
  const owners = [definition, ...getMethods(definition, "__init__")];
  const entered = typeof first === "object" ? owners.map((owner) => ({ call: first, definition: owner })) : [];
  // The constructor call is the origin of the instance, so the trace returns to it when no member is found.
  const origins = traceInstance(definition, rest, { ...trace, entered: [...trace.entered, ...entered] });
  return origins && origins.length > 0 ? origins : undefined;
}

function traceResults(definition: SyntaxNode, accesses: readonly Access[], trace: Trace): Origin[] {
  if (definition.type === "lambda") return trace.follow(definition.getField("body"), accesses, trace);

  const yields = accesses[0] === ELEMENT ? findOwnNodes(definition, "yield") : [];
  if (yields.length > 0) return yields.flatMap(({ children }) => trace.follow(children[0], accesses.slice(1), trace));
  const results = findOwnNodes(definition, "return_statement").flatMap(({ children }) => children[0] ?? []);
  return (results.length > 0 ? results : [undefined]).flatMap((result) => trace.follow(result, accesses, trace));
}

function traceInstance(definition: SyntaxNode, accesses: readonly Access[], trace: Trace): Origin[] | undefined {
  const [first, ...rest] = accesses;
  if (first === undefined) return undefined;
  const [itemMethod] = isIndex(first) ? getMethods(definition, "__getitem__") : [];
  if (itemMethod) return traceResults(itemMethod, rest, trace);
  const [iterator] = first === ELEMENT ? getMethods(definition, "__iter__") : [];
  if (iterator) return traceResults(iterator, accesses, trace);
  const [callMethod] =
    typeof first === "object" ? ["__call__", "forward"].flatMap((name) => getMethods(definition, name)) : [];
  if (callMethod) return trace.follow(callMethod, accesses, trace);
  const assigned = traceAssignedAttribute(definition, accesses, trace);
  if (assigned.length > 0) return assigned;
  return traceField(definition, accesses, trace) ?? traceMember(definition, accesses, trace, [INSTANCE]);
}

function traceAssignedAttribute(definition: SyntaxNode, accesses: readonly Access[], trace: Trace): Origin[] {
  const path = ["self", ...accesses];
  const writes = getMethods(definition).flatMap(
    (method) => selectReachingWrites(findWrites("self", method), path).writes,
  );
  const buffers = findCallsByName(definition, "register_buffer").filter(
    (call) => getStringValue(findArgument(call, "name", 0)) === accesses[0],
  );
  return [
    ...writes.flatMap((write) => traceWrite(write, path, trace)),
    ...buffers.flatMap((call) => trace.follow(findArgument(call, "tensor", 1), accesses.slice(1), trace)),
  ];
}

/** A dataclass takes its annotated fields as constructor arguments. */
function traceField(definition: SyntaxNode, [name, ...rest]: readonly Access[], trace: Trace): Origin[] | undefined {
  const call = trace.entered.findLast((entry) => entry.definition === definition)?.call;
  const fields = getFieldNames(definition);
  const argument =
    call && typeof name === "string" && fields.includes(name) && findArgument(call, name, fields.indexOf(name));
  return argument ? trace.follow(argument, rest, trace) : undefined;
}

/** `baseAccesses` are applied to a base class before `accesses`. */
function traceMember(
  definition: SyntaxNode,
  accesses: readonly Access[],
  trace: Trace,
  baseAccesses: Access[] = [],
): Origin[] | undefined {
  const [name] = accesses;
  const writes = typeof name === "string" ? selectReachingWrites(findWrites(name, definition), accesses).writes : [];
  if (writes.length > 0) return writes.flatMap((write) => traceWrite(write, accesses, trace));
  const inherited = getBaseClasses(definition)
    .flatMap((base) => trace.follow(base, [...baseAccesses, ...accesses], trace))
    .filter(({ visits }) => visits.slice(trace.visits.length).some(({ node }) => node.type === "class_definition"));
  return inherited.length > 0 ? inherited : undefined;
}
