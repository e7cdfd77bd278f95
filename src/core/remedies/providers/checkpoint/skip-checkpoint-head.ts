import { getCalleeLastName } from "../../../syntax/python.ts";
import { findFailingCalls } from "../../analysis/failing-code.ts";
import { setArgument } from "../../edit/arguments.ts";
import { formatPrimary, quoteString, replaceNode } from "../../edit/splice.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";
import { findFailingLoad, inferLoadPurpose } from "./failing-load.ts";

const DETAIL = "The head keeps its initial weights, and every other weight is loaded from the checkpoint.";

export const skipCheckpointHead: RemedyProvider = {
  id: "skip-checkpoint-head",
  description: "Loads every weight except those of a head with another class count. The other keys are still checked",
  preconditions: { omitted: "The program evaluates the model or resumes its training, or other layers differ too" },
  cost: "The head must be trained again.",
  async propose(context) {
    const program = await context.getProgram();
    // A notebook's training cell has not run yet.
    const purpose = inferLoadPurpose(program);
    const isUnknown = purpose === "evaluation" && program.cells.length > 0;
    if (purpose !== "fine-tuning" && !isUnknown) return undefined;
    const risk = isUnknown && "The source does not show that the model is trained after this load.";
    const load = await findFailingLoad(context);
    if (!load) {
      const calls = await findFailingCalls(context, (call) => getCalleeLastName(call) === "from_pretrained");
      const edits = calls.flatMap((call) => setArgument(call, "ignore_mismatched_sizes", "True"));
      return proposeEdits("Set ignore_mismatched_sizes=True", DETAIL, edits, risk);
    }
    const { model, stateDict } = load;
    const heads = [...new Set(context.request.sizeMismatches?.map(({ key }) => key.slice(0, key.lastIndexOf("."))))];
    const overrides = heads.map((head) => {
      const module = /(?:^|\.)\d/.test(head) ? `get_submodule(${quoteString(head, model)})` : head;
      return `**${model.text}.${module}.state_dict(prefix=${quoteString(`${head}.`, model)})`;
    });
    const edit = replaceNode(stateDict, `{**${formatPrimary(stateDict)}, ${overrides.join(", ")}}`);
    return proposeEdits(`Load every weight except ${heads.join(", ")}`, DETAIL, heads.length > 0 ? [edit] : [], risk);
  },
};
