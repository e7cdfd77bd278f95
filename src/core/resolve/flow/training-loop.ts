import { OPTIMIZER_CLASS, SCHEDULER_FACTORY } from "../../frameworks/optimizers.ts";
import { getArguments, getLastName, getPositionalArguments } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { LOOPS } from "./bindings.ts";
import { findCallees } from "./origins.ts";
import type { Program } from "./program.ts";
import { findCalls, findOriginNodes, getCalleeName } from "./queries.ts";

/** Library functions that receive an optimizer and neither step it nor clear its gradients. */
const PASSIVE_CALL = /^(?:print|prepare|unscale_|step|isinstance|type)$/;
const MANUAL_UPDATE = /\.grad\b[^\n]{0,40}(?:\.zero_\(|= ?None)|(?:-=|\.(?:add|sub)_\()[^\n]{0,200}\.grad\b/;

/** A hand-written loop in which only the project's own code can use the optimizer. */
export interface TrainingLoop {
  optimizers: SyntaxNode[];
  backwardCalls: SyntaxNode[];
}

/** Returns the loop if it computes gradients and never applies them. */
export function findMissingStep(program: Program): TrainingLoop | undefined {
  const loop = findTrainingLoop(program);
  if (!loop) return undefined;
  const isScheduler = (node: SyntaxNode | undefined): boolean =>
    /sched/i.test(getLastName(node)) ||
    findOriginNodes(node, program).some(
      (origin) => origin.type === "call" && SCHEDULER_FACTORY.test(getCalleeName(origin, program)),
    );
  return findMethodReferences("step", program).every((step) => isScheduler(step.getField("object"))) ? loop : undefined;
}

/** Returns the loop, with its only optimizer step, if nothing clears the gradients between two steps. */
export function findMissingZeroGrad(
  program: Program,
): (TrainingLoop & { step: SyntaxNode; optimizer: SyntaxNode }) | undefined {
  const loop = findTrainingLoop(program);
  if (!loop) return undefined;
  const [first, second] = findCalls(/^step$/, program).flatMap((step) => {
    // `GradScaler.step` takes the optimizer as its argument.
    const optimizer = getPositionalArguments(step)[0] ?? step.getField("function")?.getField("object");
    return optimizer && isOptimizer(optimizer, loop, program) ? [{ step, optimizer }] : [];
  });
  if (!first || second) return undefined;
  const owner = first.step.parent?.parent?.parent;
  const isOutsideLoop = (node: SyntaxNode): boolean =>
    owner !== undefined &&
    LOOPS.includes(owner.type) &&
    node.root === owner.root &&
    node.findAncestor("function_definition") === owner.findAncestor("function_definition") &&
    !owner.contains(node);
  return findMethodReferences("zero_grad", program).every(isOutsideLoop) ? { ...loop, ...first } : undefined;
}

export function isOptimizer(node: SyntaxNode, { optimizers }: TrainingLoop, program: Program): boolean {
  return findOriginNodes(node, program, { allCallers: true }).some((origin) => optimizers.includes(origin));
}

/** Returns the statements such as `optimizer.step`, which name the method `name` and do not call it. */
export function findUncalledMethods(name: string, program: Program): SyntaxNode[] {
  return program.getNodes("attribute").filter((node) => getLastName(node) === name && isStatement(node));
}

function findMethodReferences(name: string, program: Program): SyntaxNode[] {
  return program
    .getNodes("attribute")
    .filter((node) => getLastName(node) === name && !isStatement(node) && node.fieldName !== "left")
    .filter((node) => node.fieldName === "function" || /opt/i.test(node.getField("object")?.text ?? ""));
}

function isStatement(node: SyntaxNode): boolean {
  return node.parent?.type === "expression_statement";
}

function findTrainingLoop(program: Program): TrainingLoop | undefined {
  const optimizers = findCalls(OPTIMIZER_CLASS, program);
  const backwardCalls = findCalls(/^backward$/, program);
  if (!program.isComplete || optimizers.length === 0 || backwardCalls.length === 0) return undefined;
  const loop = { optimizers, backwardCalls };
  const mayUseOptimizer = (call: SyntaxNode): boolean => {
    const name = getCalleeName(call, program);
    if (PASSIVE_CALL.test(name) || SCHEDULER_FACTORY.test(name)) return false;
    const values = getArguments(call).map((argument) => argument.getField("value") ?? argument);
    return (
      values.some((value) => /opt/i.test(getLastName(value)) && isOptimizer(value, loop, program)) &&
      findCallees(call, program).length === 0
    );
  };
  const isManaged =
    program.modules.some(({ text }) => MANUAL_UPDATE.test(text) || /configure_optimizers|deepspeed/.test(text)) ||
    program.getNodes("call").some(mayUseOptimizer);
  return isManaged ? undefined : loop;
}
