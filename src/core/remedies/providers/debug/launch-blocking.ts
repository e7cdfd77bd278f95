import type { RemedyProvider, RemedyContext } from "../../model/provider.ts";
import { proposeDebugVariable } from "./debug-variable.ts";
import { hasMatchingFrame } from "../../analysis/failing-code.ts";
import { addUnconfirmed } from "../../propose/candidates.ts";

const DETAIL = "Each kernel then finishes before Python goes on, so the next traceback ends at the line that failed.";

export const launchBlocking: RemedyProvider = {
  id: "launch-blocking",
  description: "Sets `CUDA_LAUNCH_BLOCKING=1`, or `AMD_SERIALIZE_KERNEL=3` on ROCm, in a file or for one rerun",
  preconditions: { omitted: "It is on", unsafe: "Under `DataParallel`" },
  diagnostic: true,
  cost: "It fixes nothing and slows the run. Take it out once you have the true line.",
  getAdvice(context) {
    const { name, value } = getBlockingVariable(context);
    return { title: `Run again with ${name}=${value}`, detail: `${DETAIL} Set it before CUDA starts.` };
  },
  async propose(context) {
    const candidates = await proposeDebugVariable(getBlockingVariable(context), DETAIL, context);
    if (!hasMatchingFrame(context, /nn\/parallel\/(?:data_parallel|parallel_apply)\.py/)) return candidates;
    const reason = "With `DataParallel` on several GPUs this can hang, so use one GPU for that run.";
    return candidates?.map((candidate) => addUnconfirmed(candidate, reason));
  },
};

function getBlockingVariable({ request }: RemedyContext): { name: string; value: string } {
  return request.rocm ? { name: "AMD_SERIALIZE_KERNEL", value: "3" } : { name: "CUDA_LAUNCH_BLOCKING", value: "1" };
}
