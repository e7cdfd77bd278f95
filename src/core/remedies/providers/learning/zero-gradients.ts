import { findMissingZeroGrad, findUncalledMethods } from "../../../resolve/flow/training-loop.ts";
import type { Edit } from "../../../text/text.ts";
import { getEnclosingStatement } from "../../analysis/failing-code.ts";
import { insertLinesAbove, insertStatementBelow, insertText, startsLine } from "../../edit/splice.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";

export const zeroGradients: RemedyProvider = {
  id: "zero-gradients",
  description: "Adds the missing `zero_grad()` to the training loop, and preserves gradient accumulation",
  preconditions: { omitted: "A library receives the optimizer, or the program has several optimizer steps" },
  cost: "The updates become smaller, so a learning rate that was tuned without it may be too low.",
  async propose(context) {
    const program = await context.getProgram();
    const loop = findMissingZeroGrad(program);
    const step = loop && getEnclosingStatement(loop.step);
    if (!loop || !step || !startsLine(step)) return undefined;
    const call = `${loop.optimizer.text}.zero_grad()`;
    const backwardStatements = loop.backwardCalls.map(getEnclosingStatement);
    const [backward] = backwardStatements;
    const [uncalled] = findUncalledMethods("zero_grad", program).filter((node) => step.parent?.contains(node));
    // A step in another block than the backward pass may apply the gradients of several batches.
    const isSameBlock = backwardStatements.every(
      (node) => node && node.parent === step.parent && node.end <= step.start,
    );
    let edit: Edit = insertStatementBelow(step, call);
    if (uncalled) edit = insertText(uncalled.source, uncalled.end, "()");
    else if (backward && isSameBlock) edit = insertLinesAbove(backward.source, backward.start, [call]);
    return proposeEdits(`Call ${call} for each step`, "Each step then applies only its own gradients.", [edit]);
  },
};
