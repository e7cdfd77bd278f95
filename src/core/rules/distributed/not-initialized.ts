import { findFrame, quoteError } from "../evidence.ts";
import { defineRule } from "../rule.ts";

const NO_GROUP =
  /(?:(?:process|parallel) group|Horovod|torch\.distributed|distributed backend) (?:has not been|is not|was not) initialized|DeepSpeed backend not set/i;
const UNSET =
  /environment variable (\w{1,40}) expected, but not set|^KeyError: '((?:LOCAL_|NODE_)?RANK|(?:LOCAL_)?WORLD_SIZE|SLURM_(?:PROCID|LOCALID|NTASKS)|OMPI_COMM_WORLD_\w{1,12}|MASTER_(?:ADDR|PORT))'/;

export const distributedNotInitializedRule = defineRule({
  kind: "distributed.not-initialized",
  name: "Process group not initialized",
  about:
    "Distributed code ran without a launcher, so `RANK`, `WORLD_SIZE` and `MASTER_ADDR` are unset, or before `init_process_group`. SyncBatchNorm on a single GPU fails in the same way.",
  match({ text }) {
    const unset = UNSET.exec(text);
    return unset || NO_GROUP.test(text) ? { variable: unset?.[1] ?? unset?.[2] } : undefined;
  },
  explain({ variable }, context) {
    const syncNorm = findFrame(context, /batchnorm\.py|sync_?b(?:atch_?)?n/i);
    const launch = "Start it with `torchrun --nproc_per_node=1 SCRIPT`, which also works on one GPU.";
    if (variable) {
      return {
        title: `${variable} is not set: the script was started without a launcher`,
        verdict: `The script expects a launcher such as \`torchrun\` to set \`${variable}\`, but it ran as a plain process.`,
        confidence: "certain",
        causes: [["It was started with `python`, a debugger or a notebook.", quoteError(context, UNSET)]],
        advice: launch,
        remedies: [{ id: "use-launcher", unknownName: variable }],
        site: "process-group",
      };
    }
    return {
      title: syncNorm ? "SyncBatchNorm needs a process group" : "The default process group is not initialized",
      verdict: syncNorm
        ? "The model averages batch statistics across ranks, but this run is a single process with no group."
        : "`torch.distributed` was used before `init_process_group`, or in a run that never calls it.",
      confidence: "certain",
      causes: [["Distributed code runs without distributed initialization.", syncNorm ?? quoteError(context)]],
      advice: [
        syncNorm && "Use plain BatchNorm (`BN` for `SyncBN`), also in layers that the config does not control.",
        !syncNorm && "Guard the call with `if torch.distributed.is_initialized():`.",
        launch,
      ],
    };
  },
});
