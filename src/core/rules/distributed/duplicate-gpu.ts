import { findContextLine } from "../evidence.ts";
import { defineRule } from "../rule.ts";

const DUPLICATE = /Duplicate GPU detected|Multiple Ranks are using the same GPU/;

export const distributedDuplicateGpuRule = defineRule({
  kind: "distributed.duplicate-gpu",
  name: "Duplicate GPU detected",
  about:
    "NCCL requires a separate GPU for each rank. The exception says only `invalid usage`; NCCL's detail names the ranks.",
  priority: 5,
  traits: { isAlwaysFatal: true },
  triggers: ["Duplicate GPU detected", "Multiple Ranks are using the same GPU"],
  match(context) {
    const relevant = DUPLICATE.test(context.text) || /invalid ?usage/i.test(context.text);
    return relevant ? findContextLine(context, DUPLICATE) : undefined;
  },
  explain(quote) {
    const [, one, other] = /rank (\d+) and rank (\d+)/.exec(quote.text) ?? [];
    return {
      title: `${one ? `Ranks ${one} and ${other}` : "Two ranks"} use the same GPU`,
      verdict: "NCCL cannot create a communicator in which two ranks share a device.",
      confidence: "certain",
      causes: [
        ["The script never selects a device for each rank, or hard-codes one such as `cuda:0`.", quote],
        "More processes were started than there are visible GPUs.",
      ],
      advice: [
        'Call `torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))` before the first collective.',
        "Keep `--nproc_per_node` at or below the number of GPUs in `CUDA_VISIBLE_DEVICES`.",
      ],
      remedies: [{ id: "device-index", onlyIfFound: true }],
      site: "process-group",
    };
  },
});
