import { findArgument, getArguments } from "../../../syntax/python.ts";
import { findExpressionDefinitions } from "../../analysis/definitions.ts";
import { findFailingCalls } from "../../analysis/failing-code.ts";
import { appendMember, setArgument } from "../../edit/arguments.ts";
import { quoteString } from "../../edit/splice.ts";
import type { RemedyCandidate, RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";
import { findTrainerCall } from "./trainer-calls.ts";

const DETAIL = "`load_best_model_at_end` needs an evaluation at each checkpoint.";

export const matchStrategies: RemedyProvider = {
  id: "match-strategies",
  description: "Makes `eval_strategy` and `save_strategy` equal, as `load_best_model_at_end` requires",
  preconditions: { unsafe: "The trainer has no evaluation set, so it turns `load_best_model_at_end` off" },
  cost: "Evaluation and saving then run at the same interval.",
  async propose(context) {
    const [call] = await findFailingCalls(context, (node) => !!findArgument(node, "load_best_model_at_end"));
    if (!call || getArguments(call).some(({ type }) => type === "dictionary_splat")) return [];
    const resolveStrategy = async (name: string, defaultValue: string): Promise<unknown> => {
      const argument = findArgument(call, name);
      return argument ? (await findExpressionDefinitions(argument, context))[0]?.value : defaultValue;
    };
    const [evaluation, saving] = [
      await resolveStrategy("eval_strategy", "no"),
      await resolveStrategy("save_strategy", "steps"),
    ];
    // Transformers before 4.41 has only `evaluation_strategy`.
    if (typeof evaluation !== "string" || typeof saving !== "string" || findArgument(call, "evaluation_strategy"))
      return [];
    const proposeStrategy = (name: string, value: string): RemedyCandidate[] =>
      proposeEdits(`Set ${name}="${value}"`, DETAIL, setArgument(call, name, quoteString(value, call)));
    if (evaluation !== "no") return proposeStrategy("save_strategy", evaluation);
    const trainer = findTrainerCall(await context.getProgram());
    if (!trainer || !findArgument(trainer, "eval_dataset", 4)) {
      const edits = setArgument(call, "load_best_model_at_end", "False");
      return proposeEdits(
        "Set load_best_model_at_end=False",
        DETAIL,
        edits,
        "No `eval_dataset` was found. Passing one keeps the selection of the best model.",
      );
    }
    const list = call.getField("arguments");
    if (saving !== "steps" || !list || findArgument(call, "eval_steps") || findArgument(call, "eval_strategy"))
      return proposeStrategy("eval_strategy", saving);
    // `eval_steps` defaults to `logging_steps`, which need not divide `save_steps`.
    const members = `eval_strategy=${quoteString(saving, call)}, eval_steps=${findArgument(call, "save_steps")?.text ?? 500}`;
    return proposeEdits('Set eval_strategy="steps"', DETAIL, appendMember(list, members));
  },
};
