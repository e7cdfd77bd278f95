import { findBindings } from "../../../resolve/flow/bindings.ts";
import { isRead } from "../../../resolve/python/reads.ts";
import { getReceiver, findArgument, getLastName } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { getEnclosingStatement } from "../../analysis/failing-code.ts";
import { setArgument } from "../../edit/arguments.ts";
import { insertLinesAbove, insertText, quoteString, startsLine } from "../../edit/splice.ts";
import { findDeviceExpression } from "./device-expression.ts";
import { moveModel, registerBuffer, registerSubmodules } from "./module-repairs.ts";
import {
  appendCall,
  describeValue,
  formatMappingMove,
  formatMove,
  isMapping,
  moveExpression,
  type Repair,
  type Repairer,
} from "./move-edits.ts";
import type { Conflict } from "./placement/conflicts.ts";
import { findModuleClass } from "./placement/module-classes.ts";
import { getMoveTarget } from "./placement/moves.ts";
import { isOnCpu, type CpuPlacement } from "./placement/placement.ts";
import type { Inference } from "./placement/tensors.ts";

/** Returns the repairs of each cause of `conflict`. If one cause has none, the operand is moved where it is used. */
export function createRepairs(conflict: Conflict, inference: Inference): Repair[] {
  const { operand, peer } = conflict;
  const repairs = operand.placements
    .filter(isOnCpu)
    .map(
      (one) =>
        assignDiscardedMove(one, conflict, inference) ??
        REPAIRERS[one.cause]?.(one, conflict, inference) ??
        (/^(?:factory|other)$/.test(one.cause) ? moveModuleArgument(one, conflict, inference) : undefined),
    );
  if (repairs.length > 0 && repairs.every((repair) => repair !== undefined)) return repairs;
  // Moving an in-place target would update a copy.
  const isTarget = operand.node.fieldName === "left" && operand.node.parent?.type === "augmented_assignment";
  const isMutated = /[^_]_$/.test(getLastName(operand.node.parent)) && operand.node.fieldName === "object";
  const isExplicit = operand.placements.some((one) => isOnCpu(one) && one.cause === "explicit");
  if (operand.isModule) return [];
  if (isTarget || isMutated || (isExplicit && !peer?.isModule)) {
    const action = `Move ${describeValue(peer?.node)} to the CPU`;
    return peer
      ? [{ remedyId: "move-to-device", action, edits: appendCall(peer.node, ".cpu()"), moved: [operand.node] }]
      : [];
  }
  const repair = moveExpression(operand.node, conflict, inference);
  return repair ? [repair] : [];
}

/** `tensor.to(device)` as a statement has no effect. */
const assignDiscardedMove: Repairer = ({ chain, cause }, _conflict, { program }) => {
  if (cause === "model" || cause === "container") return undefined;
  for (const holder of chain) {
    const call = (holder.findAncestor("function_definition") ?? holder.root)
      .findDescendants("expression_statement")
      .flatMap(({ children }) => children)
      .findLast(
        (node) =>
          node.end <= holder.start && getReceiver(node)?.text === holder.text && getMoveTarget(node, program) === "gpu",
      );
    const receiver = call && getReceiver(call);
    if (!receiver || receiver.type === "call" || !getEnclosingStatement(call)?.parent?.contains(holder)) continue;
    const edits = [insertText(call.source, call.start, `${holder.text} = `)];
    return { remedyId: "move-to-device", action: `Assign the moved tensor to ${holder.text}`, edits, moved: [holder] };
  }
  return undefined;
};

/** Moves a batch variable directly after its binding, or only at its use if other code needs it on the CPU. */
const moveBatch: Repairer = ({ node, item }, conflict, inference) => {
  const variable = item?.variable ?? node;
  const writes = variable.type === "identifier" ? findBindings(variable, inference.program).writes : [];
  const [write, other] = writes.filter((one) => one.node.end <= variable.start);
  const binding = write && getEnclosingStatement(write.node);
  const block = write?.kind === "each" ? binding?.getField("body") : binding?.parent;
  const following = block?.children.find(({ start }) => start >= (write?.node.end ?? 0));
  const uses = (block?.findDescendants("identifier") ?? []).filter(
    (use) => use.text === variable.text && isRead(use) && use.start >= (following?.start ?? 0),
  );
  const canReassign = following && !other && startsLine(following) && !uses.some(requiresCpu);
  const device = canReassign && findDeviceExpression(following, conflict.peer, inference);
  if (!device) return moveExpression(node, conflict, inference);
  const target = item ? `${variable.text}[${quoteString(item.key, variable)}]` : variable.text;
  const value =
    isMapping(conflict.operand.node) && !item ? formatMappingMove(node, device) : target + formatMove(device);
  const edits = [insertLinesAbove(variable.source, following.start, [`${target} = ${value}`])];
  return {
    remedyId: "move-to-device",
    action: `Move ${target} to ${device}`,
    edits,
    moved: item ? [node] : [node, ...uses],
  };
};

/** Moves an argument of a module in the caller, so that every operation in `forward` gets it on the GPU. */
const moveModuleArgument: Repairer = ({ chain }, conflict, inference) => {
  const isInModule = (node: SyntaxNode): boolean => findModuleClass(node, inference.program) !== undefined;
  const argument = isInModule(conflict.operand.node) ? chain.find((holder) => !isInModule(holder)) : undefined;
  const isArgument = /^(?:argument_list|keyword_argument)$/.test(argument?.parent?.type ?? "");
  return argument && isArgument ? moveExpression(argument, conflict, inference) : undefined;
};

const createOnDevice: Repairer = ({ node, chain }, { operand, peer }, inference) => {
  const owner = node.findAncestor("function_definition");
  // Data that is created ahead of training can be large, and can have other readers.
  const isLocal = owner
    ? owner.getField("name")?.text !== "__init__" &&
      (owner.contains(operand.node) || !/data|load/i.test(owner.getField("name")?.text ?? ""))
    : node.findAncestor("for_statement", "while_statement") !== undefined;
  const isSliced = chain.some((holder) => holder.type === "subscript") && !findModuleClass(node, inference.program);
  const scope = owner ?? node.root;
  const name = getEnclosingStatement(node)?.children[0]?.getField("left")?.text;
  const hasCpuReader = scope.findDescendants("identifier").some((use) => use.text === name && requiresCpu(use));
  if (!isLocal || isSliced || hasCpuReader || findArgument(node, "generator")) return undefined;
  const device = findDeviceExpression(node, peer, inference);
  const edits = device ? setArgument(node, "device", device) : [];
  const action = `Pass device=${device} to ${node.getField("function")?.text}`;
  return edits.length > 0 ? { remedyId: "move-to-device", action, edits, moved: [node] } : undefined;
};

const REPAIRERS: Partial<Record<CpuPlacement["cause"], Repairer>> = {
  batch: moveBatch,
  factory: createOnDevice,
  model: moveModel,
  attribute: registerBuffer,
  container: registerSubmodules,
};

/** Returns whether `use` can reach code that accepts only CPU tensors, such as NumPy or a list of results. */
function requiresCpu(use: SyntaxNode): boolean {
  const statement = getEnclosingStatement(use);
  const text = statement?.getField("body") ? "" : (statement?.text ?? "");
  const isConverted = new RegExp(`\\b${use.text}\\.(?:detach\\(\\)\\.)?(?:cpu|size|shape|tolist)\\b`).test(text);
  return (
    (!isConverted && /\.(?:numpy|cpu|extend)\(|\b(?:np|plt)\.|_score\(|pack_padded/.test(text)) ||
    use.parent?.parent?.getField("function")?.text.endsWith(".append") === true
  );
}
