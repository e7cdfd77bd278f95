import { findCalls } from "../../../resolve/flow/queries.ts";
import { findArgument } from "../../../syntax/python.ts";
import { findFailingCalls } from "../../analysis/failing-code.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";
import { getMoveTarget } from "./placement/moves.ts";
import { appendCall } from "./move-edits.ts";

export const cpuLengths: RemedyProvider = {
  id: "cpu-lengths",
  description: "Passes `lengths.cpu()` to `pack_padded_sequence`",
  cost: "The copy waits for the GPU.",
  async propose(context) {
    const program = await context.getProgram();
    const calls = findCalls(/^pack_padded_sequence$/, program);
    const failing = await findFailingCalls(context, (call) => calls.includes(call));
    const lengths = failing.flatMap((call) => findArgument(call, "lengths", 1) ?? []);
    const edits = lengths
      .filter((node) => getMoveTarget(node, program) !== "cpu")
      .flatMap((node) => appendCall(node, ".cpu()"));
    return proposeEdits("Move the lengths to the CPU", "`pack_padded_sequence` reads its lengths on the CPU.", edits);
  },
};
