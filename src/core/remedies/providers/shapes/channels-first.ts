import { findCalls } from "../../../resolve/flow/queries.ts";
import { findFailingCalls } from "../../analysis/failing-code.ts";
import { listModules } from "../../analysis/layers.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";
import { findFailingLayer, findOperation, mayHaveTrained } from "./failing-layer.ts";
import { findLayoutFault } from "./input-layout.ts";
import { convertModuleInput } from "./module-input.ts";

/** The conversion from channels-last, by the rank of the batch. */
const PERMUTATIONS: Record<number, string> = {
  3: ".transpose(1, 2)",
  4: ".permute(0, 3, 1, 2)",
  5: ".permute(0, 4, 1, 2, 3)",
};

export const channelsFirst: RemedyProvider = {
  id: "channels-first",
  description: "Moves a convolution's input channels to dimension 1, or adds that dimension",
  preconditions: {
    omitted: "Another convolution produces the input",
    unsafe: "Only evaluation failed, so training may use the right layout",
  },
  cost: "The conversion can copy each batch.",
  async propose(context) {
    const program = await context.getProgram();
    const layer = await findFailingLayer(context);
    const fault = await findLayoutFault(layer, context);
    const permutation = PERMUTATIONS[context.request.layer?.inputShape?.length ?? 0];
    const [invocation] = layer?.invocation
      ? [layer.invocation]
      : await findFailingCalls(context, (call) => listModules(call.getField("function"), program).length > 0);
    const changesLayout = await findOperation(layer?.preceding ?? [], /^(?!Dropout|Identity)/, context);
    if (!invocation || changesLayout) return undefined;
    const risk =
      (await mayHaveTrained(context)) &&
      "The failure is in evaluation, so the training data may already be channels-first.";
    if (fault?.type === "no-channel-dimension") {
      const detail = "Without it, the convolution reads the batch as the channels of one sample.";
      return proposeEdits(
        "Add a channel dimension",
        detail,
        convertModuleInput(invocation, ".unsqueeze(1)", program),
        risk,
      );
    }
    if (fault?.type !== "channels-last" || !permutation) return undefined;
    // A 2D or 3D convolution keeps the strides of its input, which a later `view` rejects.
    const needsCopy = permutation.includes("permute") && findCalls(/^view$/, program).length > 0;
    const edits = convertModuleInput(invocation, permutation + (needsCopy ? ".contiguous()" : ""), program);
    return proposeEdits(
      "Convert the input to channels-first",
      "PyTorch reads dimension 1 as the channels.",
      edits,
      risk,
    );
  },
};
