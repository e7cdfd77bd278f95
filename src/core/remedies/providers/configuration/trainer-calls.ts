import type { Program } from "../../../resolve/flow/program.ts";
import { findCalls, findOriginNodes } from "../../../resolve/flow/queries.ts";
import { findArgument } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";

/** Returns the program's only call that builds a Transformers `Trainer` or a subclass of it. */
export function findTrainerCall(program: Program): SyntaxNode | undefined {
  const calls = findCalls(/Trainer$/, program).filter((call) => findArgument(call, "train_dataset", 3));
  return calls.length === 1 ? calls[0] : undefined;
}

/** Returns the call that builds the `args` of `trainer`, such as `TrainingArguments(…)`. */
export function findArgumentsCall(trainer: SyntaxNode, program: Program): SyntaxNode | undefined {
  const origins = findOriginNodes(findArgument(trainer, "args", 1), program);
  return findCalls(/TrainingArguments$|^[A-Z]{2,5}Config$/, program).find((call) => origins.includes(call));
}
