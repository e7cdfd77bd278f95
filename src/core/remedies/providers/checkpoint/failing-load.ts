import { findCallees } from "../../../resolve/flow/origins.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { findReachableCalls } from "../../../resolve/flow/queries.ts";
import { containsFrame } from "../../../resolve/model/frames.ts";
import { findArgument, getCalleeLastName } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { findFailingCalls } from "../../analysis/failing-code.ts";
import type { RemedyContext } from "../../model/provider.ts";

/** A call `model.load_state_dict(stateDict)`. */
export interface StateDictLoad {
  call: SyntaxNode;
  model: SyntaxNode;
  stateDict: SyntaxNode;
}

export async function findFailingLoad(context: RemedyContext): Promise<StateDictLoad | undefined> {
  const [call, other] = await findFailingCalls(context, (node) => parseLoad(node) !== undefined);
  return call && !other ? parseLoad(call) : undefined;
}

export function parseLoad(call: SyntaxNode): StateDictLoad | undefined {
  const [model, stateDict] = [call.getField("function")?.getField("object"), findArgument(call, "state_dict", 0)];
  return getCalleeLastName(call) === "load_state_dict" && model && stateDict ? { call, model, stateDict } : undefined;
}

/** Returns why the program loads the checkpoint, from the code that would run after the failing statement. */
export function inferLoadPurpose(program: Program): "fine-tuning" | "resuming" | "evaluation" {
  const onStack = program
    .getNodes("expression_statement", "return_statement")
    .filter((statement) => containsFrame(statement, { query: program }));
  const following = onStack.flatMap((statement) => {
    const scope = statement.findAncestor("function_definition") ?? statement.root;
    return [statement, ...statement.getAncestors()]
      .filter((node) => scope.contains(node) && /^(?:block|module)$/.test(node.parent?.type ?? ""))
      .filter((node) => node !== scope)
      .flatMap((node) => node.parent?.children.filter(({ start }) => start >= node.end) ?? [])
      .filter(({ type }) => !type.endsWith("_definition"));
  });
  // In `train(load_model())`, the outer function has not started yet.
  const pending = onStack
    .flatMap((statement) => statement.findDescendants("call"))
    .flatMap((call) => findCallees(call, program))
    .filter((callee) => !containsFrame(callee, { query: program }));
  const calls = [...following, ...pending].flatMap((node) => findReachableCalls(node, program));
  const isResuming =
    calls.some((call) => /optim|^opt$/i.test(parseLoad(call)?.model.text ?? "")) ||
    onStack.some((node) => /resume|ckpt_path=/i.test(node.text));
  if (isResuming) return "resuming";
  const trains = calls.some(
    (call) =>
      /^(?:backward|fit)$/.test(getCalleeLastName(call)) ||
      /trainer.*\.train$/is.test(call.getField("function")?.text.slice(0, 400) ?? ""),
  );
  return trains ? "fine-tuning" : "evaluation";
}
