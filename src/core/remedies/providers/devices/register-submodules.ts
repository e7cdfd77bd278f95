import type { RemedyProvider } from "../../model/provider.ts";
import { proposeDeviceRepair } from "./plan.ts";

const DETAIL = "Layers in a Python list or dict are not registered, so they are not moved, trained or saved.";

export const registerSubmodules: RemedyProvider = {
  id: "register-submodules",
  description:
    "Wraps a module's list or dict of layers or parameters in `nn.ModuleList`, `nn.ParameterList` or their dict forms",
  preconditions: { omitted: "An element is not known to be a module or a parameter" },
  cost: "The layers become part of `state_dict()`, so earlier checkpoints lack their keys.",
  propose: async (context) =>
    (await proposeDeviceRepair(context, DETAIL)).map((candidate) => ({ ...candidate, changesParameterShapes: true })),
};
