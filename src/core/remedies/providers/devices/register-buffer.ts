import type { RemedyProvider } from "../../model/provider.ts";
import { proposeDeviceRepair } from "./plan.ts";

export const registerBuffer: RemedyProvider = {
  id: "register-buffer",
  description: "Turns a module's plain tensor attribute into a buffer with `persistent=False`",
  preconditions: { omitted: "The tensor requires a gradient, or is assigned outside `__init__`" },
  cost: "None. The buffer stays out of `state_dict()`, so existing checkpoints still load.",
  propose: (context) =>
    proposeDeviceRepair(context, "`model.to(device)` moves parameters and buffers, and skips plain tensor attributes."),
};
