import { findBindings } from "../../../resolve/flow/bindings.ts";
import { isOnStack } from "../../../resolve/flow/names.ts";
import { findOrigins } from "../../../resolve/flow/origins.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { findCallPaths, findOriginNodes, getCalleeName } from "../../../resolve/flow/queries.ts";
import { findKeywordArgument } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { Edit } from "../../../text/text.ts";
import { getEnclosingStatement } from "../../analysis/failing-code.ts";
import { findLayers, isTensor } from "../../autograd/layers.ts";
import { findBackwardCalls, listLoops, runsBackward } from "../../autograd/training-steps.ts";
import { removeMembers } from "../../edit/arguments.ts";
import { getLineIndent, insertLinesAbove, insertLinesBelow, startsLine } from "../../edit/splice.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";
import { isGradientDisabled } from "../tensor/gradient-flow.ts";

/** `either` is the state of a layer that is selected at run time. */
type StateType = "tensor" | "tuple" | "either";

export const detachState: RemedyProvider = {
  id: "detach-state",
  description: "Detaches a recurrent state that one training step passes to the next, and drops `retain_graph=True`",
  preconditions: {
    omitted: "No call's result returns to it as an argument after `backward()`, or the state's structure is unknown",
  },
  cost: "Gradients stop at the boundary between steps, as in truncated backpropagation through time.",
  async propose(context) {
    const program = await context.getProgram();
    const backwardCalls = findBackwardCalls(program);
    const failing = backwardCalls.filter((call) => isOnStack(call, program));
    const steps = failing
      .flatMap((call) => findCallPaths(call, program))
      .flatMap((path) => path.find((step) => listLoops(step).length > 0) ?? []);
    const edits = [...new Set(steps)].flatMap((step) => detachVariables(step, backwardCalls, program));
    edits.push(...detachAttributes(program));
    const retained =
      backwardCalls.length === 1 ? failing.flatMap((call) => findKeywordArgument(call, "retain_graph") ?? []) : [];
    return proposeEdits(
      "Detach the recurrent state between steps",
      "The state keeps its value but not the previous step's graph, which `backward()` cannot use again.",
      edits.length > 0 ? [...edits, ...removeMembers(retained)] : [],
    );
  },
};

/** Detaches, after the last backward pass of the loop around `step`, the variables that enter its next iteration. */
function detachVariables(step: SyntaxNode, backwardCalls: SyntaxNode[], program: Program): Edit[] {
  const [loop] = listLoops(step);
  const statement = getEnclosingStatement(backwardCalls.findLast((call) => loop?.contains(call)) ?? step);
  if (!loop || !statement || !startsLine(statement)) return [];
  const states = listPassedValues(loop, "identifier").flatMap((use) => {
    const { writes, parameter } = findBindings(use, program);
    const isInitializedOutside = parameter !== undefined || writes.some(({ node }) => !loop.contains(node));
    const updates = writes.filter(({ node, kind }) => kind === "assign" && loop.contains(node));
    if (!isInitializedOutside || updates.some(({ value }) => isDetaching(value))) return [];
    const types = updates.map(({ value, item, nestedItems = [] }) =>
      getStateType(value, item === undefined ? [] : [String(item), ...nestedItems], use, program),
    );
    const type = types.find(Boolean);
    return type ? [{ use, type }] : [];
  });
  // A state that only one branch uses may be undefined after `backward()`, so it is detached inside that branch.
  const conditional = states.filter(({ use }) => {
    const branch = use.findAncestor("if_statement");
    return branch && listLoops(use)[0] === loop && loop.contains(branch) && !branch.contains(statement);
  });
  const edits = conditional.map(({ use, type }) =>
    insertDetachAbove(getEnclosingStatement(use) ?? use, use, type, program),
  );
  const lines = states
    .filter((state) => !conditional.includes(state))
    .map(({ use, type }) => formatDetach(use.text, type));
  const indent = getLineIndent(statement.source.text, statement.start);
  const uniqueLines = [...new Set(lines)].map((line) => indent + line);
  return lines.length > 0 ? [...edits, insertLinesBelow(statement.source, statement.end, uniqueLines)] : edits;
}

/** Detaches a state such as `self.hidden` before the step reads it, since the step may use its new value for the loss. */
function detachAttributes(program: Program): Edit[] {
  return program.getNodes("assignment").flatMap((assignment) => {
    const [left, right] = [assignment.getField("left"), assignment.getField("right")];
    const targets = left?.findDescendants("attribute") ?? [];
    const owner = assignment.findAncestor("function_definition");
    if (!right || !owner || targets.length === 0 || isGradientDisabled(assignment)) return [];
    return targets.flatMap((target) => {
      const use = listPassedValues(owner, "attribute").find(
        (node) => node.text === target.text && node.start < assignment.end,
      );
      const isDetached = owner
        .findDescendants("assignment")
        .some((node) => node.text.startsWith(target.text) && isDetaching(node));
      const type = use && !isDetached && getStateType(right, getPatternPath(target, left), use, program);
      if (!use || !type) return [];
      // The detach must run once for each backward pass, and not once for each time step.
      const anchor = listLoops(use).findLast((loop) => !runsBackward(loop, program)) ?? getEnclosingStatement(use);
      const callerLoops = anchor
        ? findCallPaths(anchor, program).flatMap((path) => path.flatMap(listLoops).slice(0, 1))
        : [];
      if (!anchor || (callerLoops.length > 0 && !callerLoops.some((loop) => runsBackward(loop, program)))) return [];
      return insertDetachAbove(anchor, use, type, program);
    });
  });
}

function insertDetachAbove(anchor: SyntaxNode, state: SyntaxNode, type: StateType, program: Program): Edit {
  const { source, start } = anchor;
  const line = formatDetach(state.text, type);
  const unit = getLineIndent(source.text, start).slice(
    getLineIndent(source.text, anchor.parent?.parent?.start ?? 0).length,
  );
  const canBeNone = findOriginNodes(state, program).some((origin) => origin.type === "none");
  return insertLinesAbove(source, start, canBeNone ? [`if ${state.text} is not None:`, unit + line] : [line]);
}

/** Returns the nodes of `type` that `scope` passes to a call, directly or in a tuple. */
function listPassedValues(scope: SyntaxNode, type: string): SyntaxNode[] {
  return scope.findDescendants(type).filter(({ parent, fieldName }) => {
    const holder = parent?.type === "tuple" ? parent.parent : parent;
    return holder?.type === "argument_list" || (holder?.type === "keyword_argument" && fieldName !== "name");
  });
}

/** Returns the structure of `value[...indices]`, if the call that receives `use` computes it. */
function getStateType(
  value: SyntaxNode | undefined,
  indices: string[],
  use: SyntaxNode,
  program: Program,
): StateType | undefined {
  const consumer = use.findAncestor("call");
  const types = findOrigins(value, program, {}, indices).map(({ visits }): StateType | undefined => {
    const last = visits.at(-1);
    if (!last || !visits.some(({ node }) => node === consumer)) return undefined;
    const [layer] = findLayers(last.node.getField("function"), program);
    const name = layer ? getCalleeName(layer, program) : "";
    // `LSTM` returns `output, (h, c)`, and `LSTMCell` returns `h, c`.
    if (name.startsWith("LSTM")) return last.accesses.length === (name === "LSTM" ? 1 : 0) ? "tuple" : "tensor";
    if (/^(?:tuple|expression_list)$/.test(last.node.type))
      return last.node.children.every((child) => isTensor(child, program)) ? "tuple" : undefined;
    if (!layer && last.accesses.length === 1 && isOpaqueModel(last.node.getField("function"), program)) return "either";
    return isTensor(last.node, program) ? "tensor" : undefined;
  });
  const [first, second] = new Set(types.filter(Boolean));
  return second ? "either" : first;
}

/** Returns whether `callee` is a model whose class the source does not show: it is selected by name, or loaded. */
function isOpaqueModel(callee: SyntaxNode | undefined, program: Program): boolean {
  return findOriginNodes(callee, program).some(({ text }) => /^(?:getattr\((?:torch\.)?nn\b|torch\.load\()/.test(text));
}

/** Returns the indices of `target` in the unpacking `pattern`. */
function getPatternPath(target: SyntaxNode, pattern: SyntaxNode | undefined): string[] {
  const { parent } = target;
  return target === pattern || !parent
    ? []
    : [...getPatternPath(parent, pattern), String(parent.children.indexOf(target))];
}

function isDetaching(node: SyntaxNode | undefined): boolean {
  return /detach|repackage|\.data\b/.test(node?.text ?? "");
}

function formatDetach(name: string, type: StateType): string {
  const [tensor, tuple] = [`${name}.detach()`, `tuple(tensor.detach() for tensor in ${name})`];
  return `${name} = ${{ tensor, tuple, either: `${tuple} if isinstance(${name}, tuple) else ${tensor}` }[type]}`;
}
