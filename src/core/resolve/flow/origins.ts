import { getCalleeLastName, getLastName, getLiteralValue } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { getSpawnTarget } from "../python/callers.ts";
import { listCallerCandidates } from "./caller-candidates.ts";
import { traceClass, traceFunction } from "./definitions.ts";
import { traceLibraryCall } from "./library-calls.ts";
import { traceIdentifier, traceImport, traceModule } from "./names.ts";
import type { Program } from "./program.ts";
import { ELEMENT, isIndex, stopTrace, type Access, type Origin, type Trace, type TraceOptions } from "./trace.ts";

const MAX_VISITS = 2000;
const MAX_DEPTH = 120;
const MAX_ACCESSES = 10;

/**
 * Returns each possible origin of the value of `node`, with `accesses` applied to it. The trace goes through names,
 * imports, parameters, return values, attributes, containers, loops over a `DataLoader`, and calls such as `.to()` that
 * return the same model or tensor.
 */
export function findOrigins(
  node: SyntaxNode | undefined,
  program: Program,
  options: TraceOptions = {},
  accesses: readonly Access[] = [],
): Origin[] {
  const budget = { remainingVisits: MAX_VISITS };
  return follow(node, accesses, { ...options, program, visits: [], entered: [], budget, follow, findCallers });
}

/** Returns the project's functions that `call` can run. A class gives its `__init__`, and a model its `forward`. */
export function findCallees(call: SyntaxNode, program: Program): SyntaxNode[] {
  const cache = program.memoize("callees", () => new Map<SyntaxNode, SyntaxNode[]>());
  const cached = cache.get(call);
  if (cached) return cached;
  const resolving = getResolvingCalls(program);
  // This ends the recursion when a callee depends on its own callers.
  if (resolving.has(call)) return [];
  resolving.add(call);
  try {
    const callees = resolveCallees(call, program);
    cache.set(call, callees);
    return callees;
  } finally {
    resolving.delete(call);
  }
}

function resolveCallees(call: SyntaxNode, program: Program): SyntaxNode[] {
  const targets = [call.getField("function"), getSpawnTarget(call)];
  const origins = targets.flatMap((target) => findOrigins(target, program, { allCallers: true }, [call]));
  const callees = origins.flatMap(({ visits }) => {
    const callee = visits.findLast(({ node, accesses }) => accesses[0] === call && node.type.endsWith("_definition"));
    if (callee?.node.type !== "class_definition") return callee?.node ?? [];
    const constructors = findOrigins(callee.node, program, {}, ["__init__"]).map(({ node }) => node);
    return constructors.filter(({ type }) => type === "function_definition");
  });
  return [...new Set(callees)];
}

/** Returns the calls that can run the function `definition`. */
export function findCallers(definition: SyntaxNode, program: Program): SyntaxNode[] {
  const complete = program.memoize("callers", () => new Map<SyntaxNode, SyntaxNode[]>());
  const cached = complete.get(definition);
  if (cached) return [...cached];
  const callers = listCallerCandidates(definition, program).filter((call) =>
    findCallees(call, program).includes(definition),
  );
  // A call that is still being resolved has no callees yet.
  if (getResolvingCalls(program).size === 0) complete.set(definition, callers);
  return [...callers];
}

function getResolvingCalls(program: Program): Set<SyntaxNode> {
  return program.memoize("resolving calls", () => new Set<SyntaxNode>());
}

function follow(node: SyntaxNode | undefined, accesses: readonly Access[], outer: Trace): Origin[] {
  if (!node) return stopTrace(outer);
  const isRepeat = outer.visits.some(
    (visit) =>
      visit.node === node &&
      visit.accesses.length === accesses.length &&
      visit.accesses.every((access, index) => access === accesses[index]),
  );
  if (isRepeat) return [];
  const trace = { ...outer, visits: [...outer.visits, { node, accesses }] };
  outer.budget.remainingVisits -= 1;
  // A partial result could make a harmful edit look safe, so an exhausted total budget is an error.
  if (--outer.program.budget.remainingVisits < 0) throw new RangeError("The data-flow analysis exceeded its limit.");
  if (outer.budget.remainingVisits < 0 || trace.visits.length > MAX_DEPTH || accesses.length > MAX_ACCESSES)
    return stopTrace(trace, true);
  return TRACERS[node.type]?.(node, accesses, trace) ?? stopTrace(trace);
}

/** Returns undefined where the trace stops at `node`. */
type Tracer = (node: SyntaxNode, accesses: readonly Access[], trace: Trace) => Origin[] | undefined;

const traceCall: Tracer = (call, accesses, trace) => {
  const passedThrough = traceLibraryCall(call, accesses, trace);
  if (passedThrough) return passedThrough;
  const origins = follow(call.getField("function"), [call, ...accesses], trace);
  const resolved = origins.filter(({ visits }) => !visits.at(-1)?.accesses.includes(call));
  return resolved.length < origins.length ? [...resolved, ...stopTrace(trace)] : resolved;
};

const traceSubscript: Tracer = (node, accesses, trace) => {
  const [owner, subscripts] = [node.getField("value"), node.getFields("subscript")];
  const key = subscripts.length === 1 ? getLiteralValue(subscripts[0]) : undefined;
  if (key !== undefined && key !== null) return follow(owner, [String(key), ...accesses], trace);
  // A slice of a container holds the container's own elements.
  const isSlice = subscripts[0]?.type === "slice" && (accesses.length > 0 || trace.throughTensorOperations);
  return follow(owner, isSlice ? accesses : [ELEMENT, ...accesses], trace);
};

const traceSequence: Tracer = ({ children }, [index, ...rest], trace) => {
  if (!isIndex(index) || children.length === 0) return undefined;
  if (index === ELEMENT) return children.flatMap((child) => follow(child, rest, trace));
  return follow(children.at(Number(index)), rest, trace);
};

const traceDictionary: Tracer = ({ children }, [key, ...rest], trace) => {
  const pairs = children.filter((pair) => key === ELEMENT || String(getLiteralValue(pair.getField("key"))) === key);
  return pairs.length > 0 ? pairs.flatMap((pair) => follow(pair.getField("value"), rest, trace)) : undefined;
};

const traceComprehension: Tracer = (node, [index, ...rest], trace) =>
  isIndex(index) ? follow(node.getField("body"), rest, trace) : undefined;

/** `{key: value.to(device) for key, value in batch.items()}` keeps the keys of `batch`. */
const traceDictionaryComprehension: Tracer = (node, accesses, trace) => {
  const iterated = node.children.find(({ type }) => type === "for_in_clause")?.getField("right");
  const value = node.getField("body")?.getField("value");
  if (accesses.length === 0 || !value || iterated?.type !== "call" || getCalleeLastName(iterated) !== "items")
    return undefined;
  const visits = [...trace.visits, { node: value, accesses: accesses.slice(1) }];
  return follow(iterated.getField("function")?.getField("object"), accesses, { ...trace, visits });
};

/** `[first] + rest` holds the elements of both lists. */
const traceConcatenation: Tracer = (node, accesses, trace) => {
  const operands = [...node.getFields("left"), ...node.getFields("right")];
  const isConcatenation = node.getField("operator")?.text === "+" && operands.some(({ type }) => type === "list");
  return isConcatenation && accesses[0] === ELEMENT
    ? operands.flatMap((operand) => follow(operand, accesses, trace))
    : undefined;
};

const traceFirstChild: Tracer = (node, accesses, trace) => follow(node.children[0], accesses, trace);

const TRACERS: Record<string, Tracer> = {
  identifier: traceIdentifier,
  attribute: (node, accesses, trace) => follow(node.getField("object"), [getLastName(node), ...accesses], trace),
  subscript: traceSubscript,
  call: traceCall,
  list: traceSequence,
  tuple: traceSequence,
  expression_list: traceSequence,
  dictionary: traceDictionary,
  list_comprehension: traceComprehension,
  generator_expression: traceComprehension,
  dictionary_comprehension: traceDictionaryComprehension,
  parenthesized_expression: traceFirstChild,
  assignment: (node, accesses, trace) => follow(node.getField("right"), accesses, trace),
  conditional_expression: ({ children: [whenTrue, , whenFalse] }, accesses, trace) =>
    [whenTrue, whenFalse].flatMap((branch) => follow(branch, accesses, trace)),
  list_splat: (node, accesses, trace) => follow(node.children[0], [ELEMENT, ...accesses], trace),
  binary_operator: traceConcatenation,
  boolean_operator: (node, accesses, trace) =>
    ["left", "right"].flatMap((side) => follow(node.getField(side), accesses, trace)),
  function_definition: traceFunction,
  lambda: traceFunction,
  class_definition: traceClass,
  module: traceModule,
  dotted_name: traceImport,
  aliased_import: traceImport,
  wildcard_import: traceImport,
};
