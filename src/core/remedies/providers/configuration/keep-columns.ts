import { MODEL_INPUT_NAMES } from "../../../frameworks/transformers.ts";
import { findCalls, findOriginNodes } from "../../../resolve/flow/queries.ts";
import { findArgument, getStringValue } from "../../../syntax/python.ts";
import { hasMatchingFrame } from "../../analysis/failing-code.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { addUnconfirmedToAll, proposeKeyword } from "../../propose/candidates.ts";
import { findArgumentsCall, findTrainerCall } from "./trainer-calls.ts";

const DETAIL =
  "`Trainer` removes each column that is not a parameter of the model's `forward`, before the collator runs.";

export const keepColumns: RemedyProvider = {
  id: "keep-columns",
  description: "Passes `remove_unused_columns=False`",
  preconditions: {
    omitted: "No collator, transform or `compute_loss` of the project reads the raw columns",
    unsafe: "The code removes the missing column itself",
  },
  cost: "Every column reaches the collator, which must return only what the training step accepts.",
  async propose(context) {
    const { unknownName: column } = context.request;
    if (!hasMatchingFrame(context, /transformers\/trainer\.py/) || MODEL_INPUT_NAMES.test(column ?? "")) return [];
    const program = await context.getProgram();
    const trainer = findTrainerCall(program);
    const call = trainer && findArgumentsCall(trainer, program);
    if (!trainer || !call) return [];
    const hasOwnCollator = findOriginNodes(findArgument(trainer, "data_collator", 2), program).some(
      (origin) => !/^(?:transformers\.)?(?:DataCollator|DefaultDataCollator|default_data_collator)/.test(origin.text),
    );
    const hasOwnLoss = program
      .getNodes("function_definition")
      .some((node) => node.getField("name")?.text === "compute_loss");
    if (!hasOwnCollator && !hasOwnLoss && findCalls(/^(?:set|with)_transform$/, program).length === 0) return [];
    const isRemoved = program.getNodes("keyword_argument", "call").some((node) => {
      const isRemoval = /(?:^|\.)remove_columns$/.test(
        (node.getField("name") ?? node.getField("function"))?.text ?? "",
      );
      return (
        isRemoval &&
        (node.text.includes("column_names") ||
          node.findDescendants("string").some((name) => getStringValue(name) === column))
      );
    });
    const candidates = await proposeKeyword(call, "remove_unused_columns", false, DETAIL, context);
    return (
      candidates && addUnconfirmedToAll(candidates, isRemoved && "`remove_columns` may remove the column earlier.")
    );
  },
};
