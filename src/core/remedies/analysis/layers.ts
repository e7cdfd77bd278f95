import { LAYERS, type LayerSpec } from "../../frameworks/layers.ts";
import { getQualifiedName } from "../../resolve/flow/bindings.ts";
import type { Program } from "../../resolve/flow/program.ts";
import { findCalls, findDependencies, findOriginNodes, getCalleeName } from "../../resolve/flow/queries.ts";
import type { TraceOptions } from "../../resolve/flow/trace.ts";
import { findArgument, getLastName, getArguments } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";

/** A call of one of the constructors in `LAYERS`, with its size arguments. */
export interface Layer {
  call: SyntaxNode;
  type: LayerSpec["type"];
  inputSize?: SyntaxNode;
  outputSize?: SyntaxNode;
}

/** One application of a layer or loss. */
export interface LayerCall {
  call: SyntaxNode;
  /** The call that takes the options: the module's constructor, or `call` itself for a function. */
  constructorCall: SyntaxNode;
}

const MAX_NESTING_DEPTH = 4;
const ALL_CALLERS = { allCallers: true };

/** Returns the layer that `call` constructs, or undefined for any other expression. */
export function parseLayer(call: SyntaxNode, program: Program): Layer | undefined {
  if (call.type !== "call" || !getQualifiedName(call.getField("function"), program)?.includes("nn.")) return undefined;
  const spec = LAYERS.find(({ pattern }) => pattern.test(getCalleeName(call, program)));
  if (!spec) return undefined;
  const [inputSize, outputSize] = [findArgument(call, ...spec.inputSize), findArgument(call, ...spec.outputSize)];
  return { call, type: spec.type, inputSize, outputSize };
}

export function findLayers(program: Program, type?: Layer["type"]): Layer[] {
  return LAYERS.filter((spec) => type === undefined || spec.type === type)
    .flatMap(({ pattern }) => findCalls(pattern, program))
    .flatMap((call) => parseLayer(call, program) ?? []);
}

/** Returns the calls of the functions, and of the instances of the classes, whose name matches `pattern`. */
export function findLayerCalls(pattern: RegExp, program: Program): LayerCall[] {
  const matches = new Set(findCalls(pattern, program));
  const isFunctionReference = (node: SyntaxNode): boolean =>
    node.type === "attribute" && node.fieldName !== "function" && pattern.test(getLastName(node));
  const hasReferences = program.getNodes("attribute").some(isFunctionReference);
  const hasInstances = [...matches].some((call) => isConstructor(call, program));
  return program.getNodes("call").flatMap((call) => {
    if (matches.has(call)) return isConstructor(call, program) ? [] : [{ call, constructorCall: call }];
    const constructors = hasInstances ? findConstructors(call, program).filter((one) => matches.has(one)) : [];
    if (constructors.length > 0) return constructors.map((constructorCall) => ({ call, constructorCall }));
    // `criterion = F.cross_entropy` gives the function another name.
    const isAlias = hasReferences && findOriginNodes(call.getField("function"), program).some(isFunctionReference);
    return isAlias ? [{ call, constructorCall: call }] : [];
  });
}

/** Returns the constructor calls of the modules that `call` runs, in order. A `Sequential` gives its layers. */
export function findConstructors(call: SyntaxNode, program: Program): SyntaxNode[] {
  const cache = program.memoize("module constructors", () => new Map<SyntaxNode, SyntaxNode[]>());
  const constructors = cache.get(call) ?? listModules(call.getField("function"), program, ALL_CALLERS);
  cache.set(call, constructors);
  return constructors;
}

/** Returns the constructor calls of the modules that `module` holds, in order, with each `Sequential` expanded. */
export function listModules(
  module: SyntaxNode | undefined,
  program: Program,
  options?: TraceOptions,
  depth = 0,
): SyntaxNode[] {
  return findOriginNodes(module, program, options).flatMap((origin) => {
    if (origin.type !== "call") return [];
    if (getCalleeName(origin, program) !== "Sequential" || depth > MAX_NESTING_DEPTH) return [origin];
    return getArguments(origin).flatMap((item) => {
      const isCollection = item.type === "list_splat" || /^[\w.]*Dict\(/.test(item.text);
      const element = isCollection ? item.children[0]?.getField("body") : item;
      return element ? listModules(element, program, options, depth + 1) : listCollectedModules(item, program);
    });
  });
}

/** Returns the constructor calls in `*layers` or `OrderedDict(layers)`, and in the statements that build `layers`. */
function listCollectedModules(collection: SyntaxNode, program: Program): SyntaxNode[] {
  const name = (getArguments(collection)[0] ?? collection.children[0])?.text;
  const { children } = collection.findAncestor("function_definition")?.getField("body") ?? collection.root;
  const mentionsName = (node: SyntaxNode): boolean =>
    node.findDescendants("identifier").some(({ text }) => text === name);
  return [...children.filter((statement) => statement.start < collection.start && mentionsName(statement)), collection]
    .flatMap((node) => node.findDescendants("call"))
    .filter((call, index, calls) => calls.indexOf(call) === index && call.end <= collection.end && call !== collection)
    .filter((call) => isConstructor(call, program));
}

function isConstructor(call: SyntaxNode, program: Program): boolean {
  return /^[A-Z]/.test(getCalleeName(call, program));
}

/** Returns the operations that produce the tensor `node`, nearest first. A module is given by its constructor call. */
export function listUpstreamOperations(node: SyntaxNode | undefined, program: Program): SyntaxNode[] {
  const calls = node ? findDependencies(node, program).filter(({ type }) => type === "call") : [];
  return calls.flatMap((call) => {
    const modules = listModules(call.getField("function"), program);
    return modules.length > 0 ? modules.toReversed() : [call];
  });
}
