import { findArgument } from "../../../syntax/python.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { findFailingLoader } from "../../analysis/loaders.ts";
import { findDefinitions } from "../../analysis/definitions.ts";
import { proposeKeyword, proposeFlag } from "../../propose/candidates.ts";

const DETAIL = "Batches then skip the copy into pinned memory, and the thread that makes it.";

export const noPinMemory: RemedyProvider = {
  id: "no-pin-memory",
  description: "Sets `pin_memory=False`",
  cost: "Copies to the GPU are somewhat slower, and can no longer overlap with computation.",
  getAdvice: () => ({ title: "Set pin_memory=False on the loader", detail: DETAIL }),
  async propose(context) {
    const loader = await findFailingLoader(context);
    if (loader && findArgument(loader, "pin_memory"))
      return proposeKeyword(loader, "pin_memory", false, DETAIL, context);
    return proposeFlag(await findDefinitions("pin-memory", context), false, DETAIL, context);
  },
};
