import { CPU_CONSTRUCTOR, HOST_VALUE, LIGHTNING_STEP, TENSOR_FACTORY } from "../../../../frameworks/pytorch-devices.ts";
import { getQualifiedName } from "../../../../resolve/flow/bindings.ts";
import { findOrigins } from "../../../../resolve/flow/origins.ts";
import type { Program } from "../../../../resolve/flow/program.ts";
import { getCalleeName } from "../../../../resolve/flow/queries.ts";
import { ELEMENT, isIndex, type Origin, type Visit } from "../../../../resolve/flow/trace.ts";
import {
  getReceiver,
  findArgument,
  getArguments,
  getCalleeLastName,
  getLastName,
  getLiteralValue,
} from "../../../../syntax/python.ts";
import type { SyntaxNode } from "../../../../syntax/syntax-node.ts";
import { isParameter, listPlainContainers } from "./containers.ts";
import { findModuleClass, isModuleAttributeValue } from "./module-classes.ts";
import { inferInstancePlacements, inferModulePlacements } from "./modules.ts";
import { findDeviceArgument, getMoveTarget, isCpuDevice } from "./moves.ts";
import { GPU, isAlwaysOn, isOnCpu, UNKNOWN, type CpuPlacement, type Placement } from "./placement.ts";

export interface Inference {
  program: Program;
  /** Traces parameters to every caller, and not only to those in the traceback. */
  allCallers: boolean;
  /** The expressions that the fix moves to the GPU. */
  moved: ReadonlySet<SyntaxNode>;
  cache: Map<SyntaxNode, Placement[]>;
}

const MAX_INFERRED_NODES = 3000;
export const OPERATORS = ["binary_operator", "comparison_operator", "augmented_assignment"];

/** Returns the possible placements of the tensor `node`. */
export function inferPlacements(node: SyntaxNode, inference: Inference): Placement[] {
  const { program, allCallers, cache } = inference;
  const cached = cache.get(node);
  if (cached) return cached;
  if (cache.size > MAX_INFERRED_NODES) return [UNKNOWN];
  // The empty entry ends the recursion for a value that depends on itself in a loop.
  cache.set(node, []);
  const results = findOrigins(node, program, { throughTensorOperations: true, allCallers }).map((origin) => ({
    end: origin.visits.at(-1)?.node,
    loop: findLoopVisit(origin.visits)?.node,
    placements: inferOrigin(origin, inference),
  }));
  // `if use_cuda: x = x.cuda()` gives one path with the move and one without it.
  const isMovedOnOtherPath = ({ end, loop }: (typeof results)[number]): boolean =>
    results.some((other) => other.end === end && other.loop === loop && isAlwaysOn("gpu", other.placements));
  const placements = results.flatMap((result) =>
    isMovedOnOtherPath(result) ? result.placements.filter(({ device }) => device === "gpu") : result.placements,
  );
  cache.set(node, placements);
  return placements;
}

/** Returns the expressions that the call, operator or subscript `node` combines, with list literals flattened. */
export function listOperands(node: SyntaxNode, program: Program): SyntaxNode[] {
  const flatten = (operand: SyntaxNode): SyntaxNode[] => {
    if (operand.type === "keyword_argument") return operand.children.slice(1).flatMap(flatten);
    return /^(?:list|tuple|\w+_splat)$/.test(operand.type) ? operand.children.flatMap(flatten) : [operand];
  };
  if (node.type !== "call")
    return node.children.filter(({ fieldName }) => !fieldName?.startsWith("operator")).flatMap(flatten);
  const isMethod = getQualifiedName(node.getField("function"), program) === undefined;
  const receiver = isMethod ? getReceiver(node) : undefined;
  const isTensorReceiver =
    receiver &&
    receiver.text !== "self" &&
    inferModulePlacements(node.getField("function") ?? node, program) === undefined;
  return [...(isTensorReceiver ? [receiver] : []), ...getArguments(node).flatMap(flatten)];
}

function inferOrigin(origin: Origin, inference: Inference): Placement[] {
  const { visits, chain } = origin;
  const { program } = inference;
  if (visits.some(({ node }) => node.type === "attribute" && HOST_VALUE.test(getLastName(node)))) return [];
  const attributeIndex = visits.findIndex(({ node }) => isModuleAttributeValue(node, program));
  const attribute = visits[attributeIndex]?.node;
  const isReturnedFactory =
    attributeIndex === -1 &&
    origin.node.findAncestor("function_definition")?.getField("name")?.text === "forward" &&
    TENSOR_FACTORY.test(getQualifiedName(origin.node.getField("function"), program) ?? "");
  let placements: Placement[] | undefined;
  let endIndex = 0;
  for (; endIndex < visits.length && !placements; endIndex += 1) {
    const visit = visits[endIndex] as Visit;
    // Moving a module leaves its plain attributes in place.
    const isOwner =
      endIndex < attributeIndex && visit.accesses.includes(getLastName(attribute?.parent?.getField("left")));
    // A moved module can still return a tensor that its `forward` creates on the CPU.
    const isCallee = isReturnedFactory && visit.accesses.some((access) => typeof access === "object");
    if (!isOwner && !isCallee) placements = inferVisit(visit, chain, inference);
  }
  placements ??= origin.isTruncated ? [UNKNOWN] : inferExpression(visits.at(-1)?.node ?? origin.node, inference);
  if (isAlwaysOn("gpu", placements)) return placements;
  const passed = visits.slice(0, endIndex);
  const batch = findBatchPlacement(passed, chain, program);
  if (batch) return [batch];
  const isAttribute = attribute && attributeIndex < endIndex && isAlwaysOn("cpu", placements);
  if (
    isAttribute &&
    !placements.some((placement) => isOnCpu(placement) && /^(?:model|container)$/.test(placement.cause))
  )
    return [{ device: "cpu", cause: "attribute", node: attribute, chain }];
  return placements.map((placement) =>
    isOnCpu(placement) ? { ...placement, chain: [...new Set([...chain, ...placement.chain])] } : placement,
  );
}

/** Returns the placements that `node` sets whatever its operands are, or undefined if it sets none. */
function inferVisit({ node, accesses }: Visit, chain: SyntaxNode[], inference: Inference): Placement[] | undefined {
  const { program, moved } = inference;
  const createCpuPlacement = (cause: CpuPlacement["cause"]): Placement[] => [{ device: "cpu", cause, node, chain }];
  if (moved.has(node)) return [GPU];
  const hook = node.parent?.type === "parameters" ? node.parent.parent?.getField("name")?.text : undefined;
  if (LIGHTNING_STEP.test(hook ?? "")) return [GPU];
  const container = listPlainContainers(program).find(
    ({ value, elements }) => value === node && elements.every(isParameter),
  );
  if (container) return createCpuPlacement("container");
  const isRegistered = isParameter(node) || getCalleeLastName(node.parent?.parent ?? node) === "register_buffer";
  const owner = isRegistered ? findModuleClass(node, program) : undefined;
  if (owner) return inferInstancePlacements(owner, program);
  if (node.type !== "call") return undefined;
  const name = getQualifiedName(node.getField("function"), program) ?? "";
  const device = name.startsWith("torch.") ? findDeviceArgument(node) : undefined;
  const target = device ? (isCpuDevice(device, program) ? "cpu" : "gpu") : getMoveTarget(node, program);
  if (target === "cpu") return createCpuPlacement("explicit");
  if (target === "gpu") return [{ device: "gpu", expression: findDeviceArgument(node) }];
  if (/^(?:prepare|setup_dataloaders)$/.test(getCalleeLastName(node))) return [GPU];
  // A zero-dimensional CPU tensor combines with tensors of any device.
  if (name === "torch.tensor" && getLiteralValue(getArguments(node)[0]) !== undefined) return [];
  if (TENSOR_FACTORY.test(name)) return createCpuPlacement(accesses.includes(node) ? "other" : "factory");
  return CPU_CONSTRUCTOR.test(name) || findArgument(node, "return_tensors") ? createCpuPlacement("other") : undefined;
}

/** Returns the placements of an expression at which the data flow ends, from those of its operands. */
function inferExpression(node: SyntaxNode, inference: Inference): Placement[] {
  const { program } = inference;
  if (getLiteralValue(node) !== undefined || /^(?:string|slice|lambda)$/.test(node.type)) return [];
  const callee = node.getField("function");
  const name = getQualifiedName(callee, program);
  if (callee && (HOST_VALUE.test(getLastName(callee)) || /^(?:math\.|int$|float$)/.test(name ?? ""))) return [];
  const weights = callee && inferModulePlacements(callee, program);
  if (weights && isAlwaysOn("gpu", weights)) return weights;
  const isOperation = callee
    ? weights !== undefined || (name ? /^torch\.(?!load)/.test(name) : callee.type === "attribute")
    : [...OPERATORS, "unary_operator"].includes(node.type);
  if (!isOperation) return [UNKNOWN];
  const receiver = getReceiver(node);
  const isReceiverOnly = receiver && /^new_|_as$/.test(getLastName(callee));
  const operands = (isReceiverOnly ? [receiver] : listOperands(node, program)).map((operand) =>
    inferPlacements(operand, inference),
  );
  const all = operands.flat();
  const onGpu = operands.find((placements) => isAlwaysOn("gpu", placements));
  if (onGpu) return onGpu;
  if (!operands.some((placements) => isAlwaysOn("cpu", placements))) return all.length > 0 || callee ? [UNKNOWN] : [];
  // An operand of unknown device can be a CPU tensor too, so only the result can be moved.
  return all.every(isOnCpu) && !weights?.length ? all : [{ device: "cpu", cause: "other", node, chain: [] }];
}

function findLoopVisit(visits: readonly Visit[]): Visit | undefined {
  return visits.find(
    ({ node, accesses }) =>
      node.parent?.type === "for_statement" && node.fieldName === "right" && accesses[0] === ELEMENT,
  );
}

function findBatchPlacement(visits: Visit[], chain: SyntaxNode[], program: Program): Placement | undefined {
  const loaderIndex = visits.findIndex(
    ({ node }) => node.type === "call" && getCalleeName(node, program) === "DataLoader",
  );
  if (loaderIndex === -1) return undefined;
  const loopVisit = findLoopVisit(visits.slice(0, loaderIndex + 1));
  const holders = visits.slice(0, loopVisit ? visits.indexOf(loopVisit) : loaderIndex);
  const node = holders.findLast(({ accesses }) => accesses.length === 0)?.node;
  const [key, ...otherKeys] = holders.at(-1)?.accesses ?? [];
  const variable = holders.at(-1)?.node;
  const isItem = node?.type === "subscript" && typeof key === "string" && !isIndex(key) && otherKeys.length === 0;
  const item =
    isItem && variable?.type === "identifier" && !loopVisit?.node.parent?.contains(node)
      ? { variable, key }
      : undefined;
  return node && { device: "cpu", cause: loopVisit ? "batch" : "other", node, item: loopVisit && item, chain };
}
