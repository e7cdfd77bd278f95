import { MODEL_PLACING_CALL, STATELESS_LAYER } from "../../../../frameworks/pytorch-devices.ts";
import { getQualifiedName } from "../../../../resolve/flow/bindings.ts";
import { isOnStack } from "../../../../resolve/flow/names.ts";
import { findCallees, findOrigins } from "../../../../resolve/flow/origins.ts";
import type { Program } from "../../../../resolve/flow/program.ts";
import { findCalls, findOriginNodes, getCalleeName } from "../../../../resolve/flow/queries.ts";
import type { Origin } from "../../../../resolve/flow/trace.ts";
import { getReceiver, findArgument, getArguments, getCalleeLastName } from "../../../../syntax/python.ts";
import type { SyntaxNode } from "../../../../syntax/syntax-node.ts";
import { listPlainContainers } from "./containers.ts";
import {
  findConstructorCalls,
  findModuleClass,
  inheritsFrom,
  isModuleAttributeValue,
  isModuleConstructor,
  MAX_NESTING_DEPTH,
} from "./module-classes.ts";
import { findDeviceArgument, getMoveTarget } from "./moves.ts";
import { GPU, isAlwaysOn, isOnCpu, UNKNOWN, type Placement } from "./placement.ts";

/** Returns the placements of the weights of the module `node`, or undefined if it is not known to be a module. */
export function inferModulePlacements(node: SyntaxNode, program: Program, depth = 0): Placement[] | undefined {
  const results = findOrigins(node, program).map((origin) => inferOrigin(origin, program, depth));
  return results.some((result) => result !== undefined) ? results.flatMap((result) => result ?? []) : undefined;
}

/** Returns the placements of the instances of the module class `definition`. */
export function inferInstancePlacements(definition: SyntaxNode, program: Program, depth = 0): Placement[] {
  if (inheritsFrom(definition, /^LightningModule$/, program)) return [GPU];
  if (depth > MAX_NESTING_DEPTH) return [UNKNOWN];
  const cache = program.memoize("instance placements", () => new Map<SyntaxNode, Placement[]>());
  const placements = cache.get(definition) ?? inferInstances(definition, program, depth + 1);
  cache.set(definition, placements);
  return placements;
}

/** Returns the layers that are assigned to an attribute of a model that is on the GPU, and that are never moved. */
export function findReplacedLayers(program: Program): Placement[] {
  return program.getNodes("assignment").flatMap((assignment) => {
    const [left, right] = [assignment.getField("left"), assignment.getField("right")];
    if (!left || !right || left.type === "identifier" || !isModuleConstructor(right, program)) return [];
    const isOnGpuModel = left
      .findDescendants("identifier", "attribute")
      .some(
        (owner) =>
          owner.start === left.start &&
          owner !== left &&
          isAlwaysOn("gpu", inferModulePlacements(owner, program) ?? []),
      );
    return isOnGpuModel ? (inferModulePlacements(right, program) ?? []).filter(isOnCpu) : [];
  });
}

function inferInstances(definition: SyntaxNode, program: Program, depth: number): Placement[] {
  const constructors = findConstructorCalls(definition, program);
  const infer = (nodes: SyntaxNode[]): Placement[] =>
    nodes.flatMap((node) => inferModulePlacements(node, program, depth) ?? []);
  // The traceback shows which of several instances was running, such as a teacher or its student.
  const running = program
    .memoize("calls on the stack", () => program.getNodes("call").filter((call) => isOnStack(call, program)))
    .flatMap((call) => [call.getField("function") ?? [], getReceiver(call) ?? []].flat())
    .filter((callee) => findOriginNodes(callee, program).some((origin) => constructors.includes(origin)));
  const placements = infer(running.length > 0 ? running : constructors);
  if (running.length > 0 || isAlwaysOn("cpu", placements)) return placements;
  const unregistered = placements.filter((placement) => isOnCpu(placement) && placement.cause === "container");
  return unregistered.length > 0 ? unregistered : [placements.find(({ device }) => device === "gpu") ?? UNKNOWN];
}

function inferOrigin(origin: Origin, program: Program, depth: number): Placement[] | undefined {
  const { node, chain, visits } = origin;
  const container = listPlainContainers(program).find(
    ({ value, elements }) =>
      elements.includes(node) || visits.some((visit) => visit.node === value && visit.accesses.length > 0),
  );
  const isMovedByElement = chain.some((holder) => getMoveTarget(holder, program));
  if (container && !isMovedByElement) return [{ device: "cpu", cause: "container", node: container.value, chain }];
  const move = chain.find((holder) => getMoveTarget(holder, program) === "gpu");
  if (!isModuleConstructor(node, program)) return undefined;
  if (move) return [{ device: "gpu", expression: findDeviceArgument(move) }];
  if (!hasState(node, program)) return [];
  if (findDeviceArgument(node) ?? findArgument(node, "device_map") ?? findArgument(node, "quantization_config"))
    return [GPU];
  const moved = findMovedModules(program).find(
    (other) =>
      (chain.includes(other.instance) && !isCopiedBefore(other.call, chain)) ||
      other.chain.includes(getInstance(chain, program) ?? node),
  );
  if (moved) return [{ device: "gpu", expression: findDeviceArgument(moved.call) }];
  const attribute = visits.find((visit) => isModuleAttributeValue(visit.node, program))?.node;
  const owner = findModuleClass(attribute ?? node, program);
  if (owner && (attribute || node.findAncestor("function_definition")?.getField("name")?.text !== "forward"))
    return inferInstancePlacements(owner, program, depth);
  const parent = depth > MAX_NESTING_DEPTH ? undefined : findParentModule(getInstance(chain, program) ?? node, program);
  if (parent) return inferModulePlacements(parent, program, depth + 1);
  // The element of a list can be registered by code that the data flow does not follow.
  if (/^list/.test(node.parent?.type ?? "") || getCalleeLastName(node.parent?.parent ?? node) === "append")
    return [UNKNOWN];
  return [{ device: "cpu", cause: "model", node: getInstance(chain, program) ?? node, chain }];
}

/** Returns the constructor call that gets `instance` as an argument, such as `nn.Sequential(instance)`. */
function findParentModule(instance: SyntaxNode, program: Program): SyntaxNode | undefined {
  const parents = program.memoize("parent modules", () =>
    findCalls(/^[A-Z]/, program)
      .filter((call) => isModuleConstructor(call, program))
      .map((call) => ({
        call,
        children: getArguments(call)
          .flatMap((argument) => findOrigins(argument.getField("value") ?? argument, program))
          .flatMap(({ chain }) => chain),
      })),
  );
  return parents.find(({ children }) => children.includes(instance))?.call;
}

/** Returns whether `chain` holds a copy that was made before `move` moved the original. */
function isCopiedBefore(move: SyntaxNode, chain: SyntaxNode[]): boolean {
  return chain.some(
    (holder) => getCalleeLastName(holder) === "deepcopy" && holder.source === move.source && holder.end <= move.start,
  );
}

/** Returns the outermost call of `chain` that creates a module. One helper function can create several modules. */
function getInstance(chain: SyntaxNode[], program: Program): SyntaxNode | undefined {
  const calls = chain.filter(({ type }) => type === "call");
  const isCreation = (call: SyntaxNode): boolean =>
    call === chain.at(-1) || getCalleeLastName(call) === "deepcopy" || findCallees(call, program).length > 0;
  return calls.find(isCreation);
}

function findMovedModules(program: Program): { call: SyntaxNode; instance: SyntaxNode; chain: SyntaxNode[] }[] {
  return program.memoize("moved modules", () => {
    const moves = findCalls(/^(?:to|cuda)$/, program).filter((call) => getMoveTarget(call, program) === "gpu");
    const placing = findCalls(MODEL_PLACING_CALL, program).filter((call) => findCallees(call, program).length === 0);
    const operands = [
      ...moves.map((call) => ({ call, operand: getReceiver(call) })),
      ...placing.flatMap((call) =>
        getArguments(call).map((argument) => ({ call, operand: argument.getField("value") ?? argument })),
      ),
    ];
    return operands.flatMap(({ call, operand }) =>
      findOrigins(operand, program, { allCallers: true }).flatMap(({ node, chain }) => {
        // `self.to(device)` moves every instance of its class.
        const owner = operand?.text === "self" ? call.findAncestor("class_definition") : undefined;
        const instances = owner ? findConstructorCalls(owner, program) : [getInstance(chain, program) ?? node];
        const copyIndex = chain.findIndex((holder) => getCalleeLastName(holder) === "deepcopy");
        const sameObject = copyIndex === -1 ? chain : chain.slice(0, copyIndex + 1);
        return instances.map((instance) => ({ call, instance, chain: sameObject }));
      }),
    );
  });
}

/** Returns whether the module that `constructor` creates can have parameters or buffers. */
function hasState(constructor: SyntaxNode, program: Program): boolean {
  if (!getQualifiedName(constructor.getField("function"), program)?.startsWith("torch.nn.")) return true;
  const name = getCalleeName(constructor, program);
  if (!name.endsWith("Loss")) return !STATELESS_LAYER.test(name);
  return (findArgument(constructor, "pos_weight") ?? findArgument(constructor, "weight", 0)) !== undefined;
}
