import { findArgument, getCalleeLastName } from "../../../syntax/python.ts";
import { findFailingCalls } from "../../analysis/failing-code.ts";
import { replaceNode } from "../../edit/splice.ts";
import { addImport } from "../../edit/statements.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";

export const optionalResume: RemedyProvider = {
  id: "optional-resume",
  description: "Replaces `resume_from_checkpoint=True` with `get_last_checkpoint(…)`, which is `None` on a first run",
  preconditions: { unsafe: "The workspace has a `Trainer` checkpoint in another directory" },
  cost: "With a wrong `output_dir`, training starts from step 0 instead of failing.",
  async propose(context) {
    const [call] = await findFailingCalls(context, (node) => getCalleeLastName(node) === "train");
    const argument = call && findArgument(call, "resume_from_checkpoint", 0);
    const trainer = call?.getField("function")?.getField("object");
    if (argument?.type !== "true" || !trainer) return [];
    const { root } = argument;
    const imports = root.text.includes("get_last_checkpoint")
      ? []
      : [addImport(root, "from transformers.trainer_utils import get_last_checkpoint")];
    const hasCheckpoint = (await context.project.listFiles()).some((path) => path.endsWith("/trainer_state.json"));
    return proposeEdits(
      "Resume only if a checkpoint exists",
      "`True` requires a checkpoint in `output_dir`, and a first run has none.",
      [replaceNode(argument, `get_last_checkpoint(${trainer.text}.args.output_dir)`), ...imports],
      hasCheckpoint && "Another directory has a checkpoint, so `output_dir` may be wrong.",
    );
  },
};
