import type { RemedyProvider } from "../../model/provider.ts";
import { proposeDebugVariable } from "./debug-variable.ts";

const DETAIL = "NCCL then prints the network interface and transport that it chose, and the call that failed.";

export const ncclDebug: RemedyProvider = {
  id: "nccl-debug",
  description: "Sets `NCCL_DEBUG=INFO`, in a file or for one rerun",
  preconditions: { omitted: "It is on" },
  diagnostic: true,
  cost: "It fixes nothing, and every rank prints many lines at start-up.",
  getAdvice: () => ({ title: "Run again with NCCL_DEBUG=INFO", detail: `${DETAIL} Set it on every node.` }),
  propose: (context) => proposeDebugVariable({ name: "NCCL_DEBUG", value: "INFO", alsoOn: ["TRACE"] }, DETAIL, context),
};
