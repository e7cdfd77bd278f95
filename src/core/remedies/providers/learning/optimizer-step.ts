import type { Program } from "../../../resolve/flow/program.ts";
import { findCalls } from "../../../resolve/flow/queries.ts";
import {
  findMissingStep,
  findUncalledMethods,
  isOptimizer,
  type TrainingLoop,
} from "../../../resolve/flow/training-loop.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { getEnclosingStatement } from "../../analysis/failing-code.ts";
import { insertStatementBelow, insertText, startsLine } from "../../edit/splice.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";

const ACTION = "Call the optimizer's step()";
const DETAIL = "The optimizer then updates the weights with the computed gradients.";
const GRADIENT_PROCESSING = /clip_grad|\.unscale_\(/;

export const optimizerStep: RemedyProvider = {
  id: "optimizer-step",
  description: "Adds the missing `optimizer.step()` after the backward pass and any gradient clipping",
  preconditions: {
    omitted: "A library receives the optimizer, the weights are updated manually, or there are several backward passes",
    unsafe: "`zero_grad()` is not in the block of the backward pass, as with gradient accumulation",
  },
  cost: "None.",
  async propose(context) {
    const program = await context.getProgram();
    const loop = findMissingStep(program);
    if (!loop) return undefined;
    const uncalled = findUncalledMethods("step", program).map(({ source, end }) => insertText(source, end, "()"));
    if (uncalled.length > 0) return proposeEdits(ACTION, DETAIL, uncalled);
    const [backward, other] = loop.backwardCalls;
    const statement = backward && !other ? getEnclosingStatement(backward) : undefined;
    const optimizer = statement && findOptimizerReference(statement, loop, program);
    const block = statement?.parent;
    if (!backward || !statement || !block || !optimizer) return undefined;
    const anchor = block.children.findLast(
      ({ start, text }) => start > statement.start && GRADIENT_PROCESSING.test(text),
    );
    const scaler = /^([\w.]{1,80})\.scale\(/.exec(backward.text)?.[1];
    const calls = scaler ? [`${scaler}.step(${optimizer.text})`] : [`${optimizer.text}.step()`];
    if (scaler && !block.text.includes(`${scaler}.update(`)) calls.push(`${scaler}.update()`);
    const clearsEachBatch = findCalls(/^zero_grad$/, program).some(
      (call) => getEnclosingStatement(call)?.parent === block,
    );
    return proposeEdits(
      ACTION,
      DETAIL,
      startsLine(statement) ? [insertStatementBelow(anchor ?? statement, ...calls)] : [],
      !clearsEachBatch && "The gradients are not cleared for each batch, so the loop may accumulate them.",
    );
  },
};

/** Returns an expression for the optimizer that is valid at `statement`. */
function findOptimizerReference(statement: SyntaxNode, loop: TrainingLoop, program: Program): SyntaxNode | undefined {
  const scope = statement.findAncestor("function_definition");
  return (scope ?? statement.root)
    .findDescendants("identifier", "attribute")
    .filter((node) => node.fieldName === "object" && node.findAncestor("function_definition") === scope)
    .findLast((node) => isOptimizer(node, loop, program));
}
