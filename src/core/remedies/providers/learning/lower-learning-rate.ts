import { findLearningRates } from "../../../resolve/flow/training-inputs.ts";
import { findMissingZeroGrad } from "../../../resolve/flow/training-loop.ts";
import { findExpressionDefinitions } from "../../analysis/definitions.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { addUnconfirmedToAll, proposeForEach, proposeValue } from "../../propose/candidates.ts";

export const lowerLearningRate: RemedyProvider = {
  id: "lower-learning-rate",
  description: "Lowers the learning rate at its definition, to the optimizer's typical value and at least tenfold",
  preconditions: {
    omitted: "The loss did not grow and the rate is under 100 times the typical value",
    unsafe: "The rate is not above the typical value, or `zero_grad()` is missing",
  },
  cost: "Training may need more steps. Tune the rate again from the stable value.",
  async propose(context) {
    const program = await context.getProgram();
    return proposeForEach(findLearningRates(program), async ({ argument, range }) =>
      proposeForEach(await findExpressionDefinitions(argument, context), async (definition) => {
        const rate = Number(definition.value);
        const isExcessive = rate >= range.excessive;
        if (definition.isDerived || !(rate > 0) || !(isExcessive || context.request.hasLossGrown)) return [];
        const lowered = Math.min(range.typical, Number((rate / 10).toPrecision(3)));
        const detail = `A typical rate for this optimizer is ${range.typical}. Steps that are too large make the loss diverge.`;
        return addUnconfirmedToAll(
          await proposeValue(definition, lowered, { detail }, context),
          rate <= range.typical && "The rate is not unusually high, so the data may need normalization instead.",
          !isExcessive && findMissingZeroGrad(program) && "The missing `zero_grad()` may be the only cause.",
        );
      }),
    );
  },
};
