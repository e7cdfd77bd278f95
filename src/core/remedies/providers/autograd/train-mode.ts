import { findCalls } from "../../../resolve/flow/queries.ts";
import { hasFrozenPart, isModeCall, restoreTrainingMode } from "../../autograd/training-steps.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";

export const trainMode: RemedyProvider = {
  id: "train-mode",
  description: "Calls `model.train()` before the training steps that follow `model.eval()`",
  preconditions: {
    omitted: "No optimizer steps, as in a saliency map",
    unsafe: "Several models are in evaluation mode, or a part of the model has its own mode",
  },
  cost: "Dropout and BatchNorm's statistics are active during training again.",
  async propose(context) {
    const program = await context.getProgram();
    if (findCalls(/^step$/, program).length === 0) return undefined;
    const fixes = findCalls(/^(?:eval|train)$/, program).flatMap((call) => {
      const model = call.getField("function")?.getField("object");
      const edits =
        model && isModeCall(call, "eval", model, program) ? restoreTrainingMode(model, call, program) : undefined;
      return model && edits?.length ? [{ model, edits }] : [];
    });
    const distinct = [...new Map(fixes.map((fix) => [JSON.stringify(fix.edits), fix])).values()];
    const modelCount = new Set(distinct.map(({ edits }) => edits[0]?.text.trim())).size;
    return distinct.flatMap(({ model, edits }) =>
      proposeEdits(
        `Call ${edits[0]?.text.trim()} before training`,
        "The model stays in evaluation mode after `eval()`, and a cuDNN RNN then saves nothing for the backward pass.",
        edits,
        modelCount > 1 && "Several models are in evaluation mode, and one may be frozen on purpose.",
        hasFrozenPart(model, program) && "`train()` also resets the layers that the code keeps in evaluation mode.",
      ),
    );
  },
};
