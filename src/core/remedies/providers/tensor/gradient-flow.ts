import { BACKWARD_CALLS, EVALUATION_HOOKS, INTEGER_OPERATIONS, TRAINING_HOOKS } from "../../../frameworks/pytorch.ts";
import { findCallees, findCallers } from "../../../resolve/flow/origins.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { getParameterName, getParameters } from "../../../resolve/python/definitions.ts";
import { getCalleeLastName, getDecorators, getLastName } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { getMemberKey } from "../../edit/arguments.ts";
import { findOccurrences, findReads } from "./references.ts";

const MAX_VISITED_NODE_COUNT = 300;
const NO_GRADIENT_CONTEXT = /no_grad|inference_mode/;
const COLLECTING_METHODS = ["append", "extend", "add", "add_", "insert", "copy_"];
/** A function without source that may run a backward pass. */
const OPTIMIZING_CALL = /optimi[sz]e|backprop|backward|scaler/i;
const LOSS_NAME = /loss|criterion/i;

/** An expression that carries the traced value, as the member at `index` if it is a tuple. */
interface Carrier {
  node: SyntaxNode;
  index?: number;
}

/** `loss`: the value is differentiated. `unknown`: it leaves the code that can be analyzed. */
type Sink = "loss" | "unknown";

/** Returns whether `expression` flows into a backward pass, by forward data flow. Undefined if that cannot be decided. */
export function reachesLoss(expression: SyntaxNode, program: Program): boolean | undefined {
  const pending: Carrier[] = [{ node: expression }];
  const visited = new Set([expression]);
  let isComplete = true;
  for (let carrier; (carrier = pending.pop());) {
    if (visited.size > MAX_VISITED_NODE_COUNT) return undefined;
    for (const successor of findSuccessors(carrier, program)) {
      if (successor === "loss") return true;
      if (successor === "unknown") isComplete = false;
      else if (!visited.has(successor.node)) {
        visited.add(successor.node);
        pending.push(successor);
      }
    }
  }
  return isComplete ? false : undefined;
}

/** Returns whether `node` executes with gradients disabled. */
export function isGradientDisabled(node: SyntaxNode): boolean {
  return node.getAncestors().some((ancestor) => {
    if (ancestor.type === "with_statement") return NO_GRADIENT_CONTEXT.test(ancestor.children[0]?.text ?? "");
    if (ancestor.type !== "function_definition") return false;
    const isHook = EVALUATION_HOOKS.has(ancestor.getField("name")?.text ?? "");
    return isHook || getDecorators(ancestor).some(({ text }) => NO_GRADIENT_CONTEXT.test(text));
  });
}

/** Follows `carrier` outwards to the end of its statement. */
function findSuccessors(carrier: Carrier, program: Program): (Carrier | Sink)[] {
  const successors: (Carrier | Sink)[] = [];
  let { node, index } = carrier;
  for (let parent; (parent = node.parent) && !blocksGradient(node, parent); node = parent) {
    if (parent.type === "augmented_assignment") return [...successors, ...followContainer(parent.getField("left"))];
    if (parent.type === "assignment") return [...successors, ...followBinding(parent.getField("left"), program, index)];
    if (parent.type === "for_statement") return [...successors, ...followBinding(parent.getField("left"), program)];
    if (parent.type === "return_statement") return [...successors, ...followReturn(parent, node, index, program)];
    if (parent.type === "yield") return [...successors, "unknown"];
    if (parent.type.endsWith("_statement")) break;
    if (parent.type === "call" && BACKWARD_CALLS.has(getCalleeLastName(parent))) return ["loss"];
    if (parent.type === "argument_list" && parent.parent)
      successors.push(...followArgument(parent.parent, node, program));
    index = ["tuple", "expression_list"].includes(parent.type) ? parent.children.indexOf(node) : undefined;
  }
  return successors;
}

function blocksGradient(node: SyntaxNode, parent: SyntaxNode): boolean {
  if (parent.type === "call") return INTEGER_OPERATIONS.has(getCalleeLastName(parent));
  if (parent.type === "attribute") return ["shape", "dtype", "ndim"].includes(getLastName(parent));
  return node.fieldName === "subscript" || ["comparison_operator", "interpolation"].includes(parent.type);
}

function followBinding(target: SyntaxNode | undefined, program: Program, index?: number): Carrier[] {
  if (!target) return [];
  if (target.type.includes("pattern")) {
    return (index === undefined ? target.children : [target.children[index]]).flatMap((member) =>
      followBinding(member, program),
    );
  }
  if (target.type === "subscript") return followContainer(target.getField("value"));
  return findReads(target, program).map((node) => ({ node, index }));
}

/** A container that is mutated carries the value wherever its function, or for an attribute its file, reads it. */
function followContainer(container: SyntaxNode | undefined): Carrier[] {
  if (container?.type === "subscript") return followContainer(container.getField("value"));
  if (!container) return [];
  const scope = container.type === "identifier" ? container.findAncestor("function_definition") : undefined;
  return findOccurrences(container)
    .filter((node) => node.fieldName !== "left" && (scope?.contains(node) ?? true))
    .map((node) => ({ node }));
}

function followArgument(call: SyntaxNode, argument: SyntaxNode, program: Program): (Carrier | Sink)[] {
  const name = getCalleeLastName(call);
  if (COLLECTING_METHODS.includes(name)) return followContainer(call.getField("function")?.getField("object"));
  const definition = findCallees(call, program).find((callee) => callee.getField("name")?.text !== "forward");
  if (!definition) return OPTIMIZING_CALL.test(name) ? ["unknown"] : [];
  const parameters = getParameters(definition);
  const keyword = getMemberKey(argument);
  const index = argument.parent?.children.indexOf(argument) ?? -1;
  const parameter = keyword ? parameters.find((node) => getParameterName(node) === keyword) : parameters[index];
  return followBinding(parameter?.findDescendants("identifier")[0], program);
}

function followReturn(
  statement: SyntaxNode,
  value: SyntaxNode,
  index: number | undefined,
  program: Program,
): (Carrier | Sink)[] {
  const definition = statement.findAncestor("function_definition");
  const name = definition?.getField("name")?.text ?? "";
  const isWholeResult = index === undefined && value.type !== "dictionary";
  if (TRAINING_HOOKS.has(name)) return [isWholeResult || index === 0 ? "loss" : "unknown"];
  if (name === "forward" || name === "__call__") return [isWholeResult ? "loss" : "unknown"];
  const calls = definition ? findCallers(definition, program) : [];
  if (calls.length === 0) return [isWholeResult && LOSS_NAME.test(name) ? "loss" : "unknown"];
  return calls.filter((call) => !isGradientDisabled(call)).map((node) => ({ node, index }));
}
