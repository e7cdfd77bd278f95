import type { HangExplanation } from "../explanation.ts";
import { defineRule } from "../rule.ts";

const MESSAGE = "Detected mismatch between collectives on ranks";

export const MISMATCH_EXPLANATION: HangExplanation = {
  title: "The ranks called mismatched collectives",
  verdict: "The collectives are mismatched: every rank of a group must call the same ones in the same order.",
  confidence: "certain",
  causes: [
    "A collective is in a branch that only some ranks take, such as `if rank == 0`.",
    "The ranks have unequal numbers of batches, or one skipped a step.",
  ],
  advice: [
    "Move the collective out of the rank-dependent branch, or make every rank take the same branch.",
    "For unequal numbers of batches, use a `DistributedSampler` or `model.join()`.",
  ],
  site: "process-group",
};

export const distributedCollectiveMismatchRule = defineRule({
  kind: "distributed.collective-mismatch",
  name: "Mismatched collectives",
  about:
    "The ranks entered different collectives, or passed tensors of different shapes or dtypes to one. The run hangs, unless `TORCH_DISTRIBUTED_DEBUG=DETAIL` turns it into an error. A longer timeout does not help.",
  traits: { isHang: true },
  triggers: [MESSAGE],
  match: ({ text }) => (text.includes(MESSAGE) ? {} : undefined),
  explain(_facts, { text }) {
    const operations = new Set([...text.matchAll(/OpType=([A-Z_]{1,40})/g)].map(([, operation]) => operation));
    if (operations.size > 1 || !/Tensor (?:shapes|dtypes):/.test(text)) return MISMATCH_EXPLANATION;
    return {
      ...MISMATCH_EXPLANATION,
      title: "The ranks passed different tensors to one collective",
      causes: ["The tensor's shape or dtype depends on the rank's data, such as a shorter last batch."],
      advice: "Pad the tensors to one shape and cast them to one dtype, or use `all_gather_object`.",
    };
  },
});
