import { SAME_DEVICE_FUNCTION, SAME_DEVICE_METHOD } from "../../../../frameworks/pytorch-devices.ts";
import { getQualifiedName } from "../../../../resolve/flow/bindings.ts";
import { findCallees, findOrigins } from "../../../../resolve/flow/origins.ts";
import { getReceiver, getCalleeLastName } from "../../../../syntax/python.ts";
import type { SyntaxNode } from "../../../../syntax/syntax-node.ts";
import { getOffset } from "../../../../text/text.ts";
import { getEnclosingStatement } from "../../../analysis/failing-code.ts";
import { findObservedTensor } from "../../../analysis/observed-tensors.ts";
import type { RemedyContext } from "../../../model/provider.ts";
import { findModuleClass } from "./module-classes.ts";
import { findReplacedLayers, inferModulePlacements } from "./modules.ts";
import { GPU, isAlwaysOn, isOnCpu, type Placement } from "./placement.ts";
import { inferPlacements, listOperands, OPERATORS, type Inference } from "./tensors.ts";

export interface Operand {
  node: SyntaxNode;
  placements: Placement[];
  isModule?: boolean;
}

/** An operation that gets `operand` on the CPU and `peer` on the GPU. */
export interface Conflict {
  operand: Operand;
  peer?: Operand;
  /** The source does not show that `operand` is on the CPU. It is the only operand that can be. */
  isAssumed?: boolean;
}

const MAX_SCANNED_OPERATIONS = 400;

/** Returns the conflicts of the operation that failed. */
export function findFailingConflicts(context: RemedyContext, inference: Inference): Conflict[] {
  const operations = findFailingOperations(context, inference).map((operation) => {
    const operands = getOperands(operation, inference);
    return applyLogEvidence(operation, operands, context, inference).map((operand) =>
      applyObservedDevice(operand, context),
    );
  });
  const selectors = [
    (operand: Operand): boolean => isAlwaysOn("cpu", operand.placements),
    // A recurrent state is on the CPU in the first iteration only.
    (operand: Operand): boolean => operand.placements.some(isOnCpu),
  ];
  for (const isSelected of selectors) {
    const conflicts = operations.flatMap((operands) => {
      const others = operands.filter((operand) => !isSelected(operand));
      const peer = others.find(({ placements }) => isAlwaysOn("gpu", placements)) ?? others[0];
      return peer ? operands.filter(isSelected).map((operand) => ({ operand, peer })) : [];
    });
    const confirmed = conflicts.filter(({ peer }) => isAlwaysOn("gpu", peer.placements));
    if (conflicts.length > 0) return confirmed.length > 0 ? confirmed : conflicts;
  }
  const assumed = operations.flatMap((operands) => {
    const peer = operands.find(({ placements }) => isAlwaysOn("gpu", placements));
    const [operand, other] = operands.filter(({ placements }) => !isAlwaysOn("gpu", placements));
    return peer && operand && !other && !operand.isModule ? [{ operand, peer, isAssumed: operations.length > 1 }] : [];
  });
  return assumed.length === 1 ? assumed : [];
}

/** Returns the conflicts that the source shows in `modules`, such as those of the evaluation loop. */
export function findFurtherConflicts(modules: SyntaxNode[], inference: Inference): Conflict[] {
  const operations = modules
    .flatMap((module) => module.findDescendants("call", ...OPERATORS))
    .filter((operation) => requiresOneDevice(operation, inference))
    .slice(0, MAX_SCANNED_OPERATIONS);
  // One caller can pass a CPU tensor to `forward` while the others pass GPU tensors.
  const isModuleArgument = (chain: SyntaxNode[]): boolean =>
    chain.some(
      (holder, index) =>
        index > 0 && holder.parent?.type === "argument_list" && chain[index - 1]?.parent?.type === "parameters",
    );
  return operations.flatMap((operation) => {
    const operands = getOperands(operation, inference);
    const peer = operands.find(({ placements }) => isAlwaysOn("gpu", placements));
    if (!peer) return [];
    return operands.flatMap((operand) => {
      const isCertain = isAlwaysOn("cpu", operand.placements);
      const placements = operand.placements
        .filter(isOnCpu)
        .filter(
          ({ cause, chain }) => cause === "batch" || ((isCertain || isModuleArgument(chain)) && cause !== "explicit"),
        );
      // `total += loss` can start from a zero-dimensional tensor, and a reduction gives one.
      const canBeScalar =
        operation.type !== "call" && /\.(?:sum|mean|max|min|std|norm)\(\)|\(\(\)\)/.test(operand.node.text);
      return placements.length > 0 && !canBeScalar ? [{ operand: { ...operand, placements }, peer }] : [];
    });
  });
}

function requiresOneDevice(operation: SyntaxNode, { program }: Inference): boolean {
  const callee = operation.getField("function");
  if (!callee) return !/\b(?:is|in)\b/.test(operation.text);
  const name = getQualifiedName(callee, program);
  if (name?.startsWith("torch.")) return SAME_DEVICE_FUNCTION.test(name);
  if (SAME_DEVICE_METHOD.test(getCalleeLastName(operation))) return true;
  // The operations of the project's own `forward` are examined directly, since it may move its arguments.
  if (findCallees(operation, program).length > 0) return false;
  const isCtcLoss = findOrigins(callee, program).some(({ node }) => getCalleeLastName(node) === "CTCLoss");
  return !isCtcLoss && inferModulePlacements(callee, program) !== undefined;
}

/** Returns the operation that Python's carets select, or else those of the failing statement. */
function findFailingOperations(
  { placement: { location }, request }: RemedyContext,
  inference: Inference,
): SyntaxNode[] {
  const root = inference.program.modules.find(({ source }) => source.path === location?.file);
  if (!root || !location || location.basis === "inferred" || location.drift === "changed") return [];
  const [start, end] = [getOffset(root.source.text, location.start), getOffset(root.source.text, location.end)];
  const statement = getEnclosingStatement(root.findNodeAt(start));
  const types = request.cpuOperand === "indexed" ? ["subscript"] : ["call", ...OPERATORS];
  const operations = (statement?.findDescendants(...types) ?? []).filter(
    (node) =>
      getEnclosingStatement(node) === statement && !/^(?:to|type_as|print|append)$/.test(getCalleeLastName(node)),
  );
  // Without carets, the location covers the whole statement.
  const isNarrowed = start !== statement?.start || end !== statement.end;
  const exact = operations.filter((node) => isNarrowed && node.start === start && node.end === end);
  // A function of the project would have a frame of its own.
  return exact.length > 0
    ? exact
    : operations.filter((node) => node.type !== "call" || findCallees(node, inference.program).length === 0);
}

function getOperands(operation: SyntaxNode, inference: Inference): Operand[] {
  const { program, moved } = inference;
  const tensors = listOperands(operation, program).map((node) => ({
    node,
    placements: inferPlacements(node, inference),
  }));
  // A method such as `generate` runs the module that it is called on.
  const modules = [operation.getField("function"), getReceiver(operation)].flatMap((node) => {
    const placements =
      node && inferModulePlacements(node, program)?.map((one) => (isOnCpu(one) && moved.has(one.node) ? GPU : one));
    return placements ? [{ node, placements, isModule: true }] : [];
  });
  const [module] = modules;
  return [...(module ? [module] : []), ...tensors.filter(({ node }) => node !== module?.node)].filter(
    ({ placements }) => placements.length > 0,
  );
}

/** Replaces the placements of a tensor with the device that the probe saw, where the source does not show that one. */
function applyObservedDevice(operand: Operand, context: RemedyContext): Operand {
  const { node, placements, isModule } = operand;
  const tensor = isModule ? undefined : findObservedTensor(node, context);
  // A zero-dimensional CPU tensor can be combined with any other.
  if (!tensor || tensor.shape.length === 0) return operand;
  if (tensor.device !== "cpu") return isAlwaysOn("gpu", placements) ? operand : { node, placements: [GPU] };
  const traced = placements.filter(isOnCpu);
  return { node, placements: traced.length > 0 ? traced : [{ device: "cpu", cause: "other", node, chain: [node] }] };
}

/** Sets the placement of a called layer where the error message states it and the source does not. */
function applyLogEvidence(
  operation: SyntaxNode,
  operands: Operand[],
  { request: { cpuOperand } }: RemedyContext,
  { program }: Inference,
): Operand[] {
  const callee = operation.getField("function");
  const module = operands.find(({ isModule }) => isModule);
  const tensors = operands.filter((operand) => operand !== module);
  if (!callee || (cpuOperand !== "weights" && cpuOperand !== "input")) return operands;
  if (module && (cpuOperand === "input" ? isAlwaysOn("gpu", module.placements) : module.placements.some(isOnCpu)))
    return cpuOperand === "input"
      ? operands
      : [module, ...tensors.filter(({ placements }) => !isAlwaysOn("cpu", placements))];
  const withWeights = (placements: Placement[]): Operand[] => [
    { node: callee, placements, isModule: true },
    ...tensors,
  ];
  const [origin, other] = findOrigins(callee, program);
  if (origin?.node.type !== "call" || other) return operands;
  if (cpuOperand === "input") return withWeights([GPU]);
  if (module && isAlwaysOn("gpu", module.placements)) {
    const replaced = findReplacedLayers(program);
    return replaced.length > 0 ? withWeights(replaced) : [];
  }
  // Moving one layer of a model would leave its other layers on the CPU.
  if (findModuleClass(origin.node, program)) return [];
  return withWeights([{ device: "cpu", cause: "model", node: origin.node, chain: origin.chain }]);
}
