import type { RemedyProvider } from "../../model/provider.ts";
import { proposeDeviceRepair } from "./plan.ts";

export const moveToDevice: RemedyProvider = {
  id: "move-to-device",
  description:
    "Moves the batch, model or tensor that is on the CPU, or passes `device=` where it is created. It covers later conflicts too, such as those of the evaluation loop",
  preconditions: {
    omitted: "Both devices are GPUs, or `forward` creates the layer, which would never train",
    unsafe: "The source does not show which operand is on the CPU",
  },
  cost: "The moved values use GPU memory.",
  propose: (context) =>
    proposeDeviceRepair(context, "This value is on the CPU, and the operation's other operands are on the GPU."),
};
