import { findArgument } from "../../../syntax/python.ts";
import { findExpressionDefinitions, getIntegerValue } from "../../analysis/definitions.ts";
import { findFailingCalls } from "../../analysis/failing-code.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeForEach, proposeValue } from "../../propose/candidates.ts";

const DETAIL = "Each pipeline stage keeps its own copy of the kernel's blocks in shared memory.";

export const fewerKernelStages: RemedyProvider = {
  id: "fewer-kernel-stages",
  description: "Lowers `num_stages` of a Triton kernel launch in proportion to the missing shared memory",
  preconditions: { omitted: "The launch sets no `num_stages`, or one stage would not fit either" },
  cost: "The kernel overlaps fewer loads with computation, and can be slower.",
  async propose(context) {
    const { shrink } = context.request;
    const [launch] = await findFailingCalls(context, (call) => findArgument(call, "num_stages") !== undefined);
    const argument = launch && findArgument(launch, "num_stages");
    if (!argument || !shrink) return [];
    return proposeForEach(await findExpressionDefinitions(argument, context), async (definition) => {
      const stageCount = Math.floor((getIntegerValue(definition) ?? 0) / shrink);
      return stageCount < 1 || definition.isDerived
        ? []
        : proposeValue(definition, stageCount, { detail: DETAIL }, context);
    });
  },
};
