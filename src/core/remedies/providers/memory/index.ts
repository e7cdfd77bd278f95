import { detachAccumulated } from "./detach-accumulated.ts";
import { evaluationNoGrad } from "./evaluation-no-grad.ts";
import { expandableSegments } from "./expandable-segments.ts";
import { fusedAttention } from "./fused-attention.ts";
import { gradientCheckpointing } from "./gradient-checkpointing.ts";
import { lowerSize } from "./lower-size.ts";
import { noCudnnBenchmark } from "./no-cudnn-benchmark.ts";
import { noPreallocation } from "./no-preallocation.ts";
import { offloadOutputs } from "./offload-outputs.ts";
import { reduceGatheredLogits } from "./reduce-gathered-logits.ts";
import { removeOuterBroadcast } from "./remove-outer-broadcast.ts";
import { smallerOptimizerState } from "./smaller-optimizer-state.ts";

export const memory = {
  "evaluation-no-grad": evaluationNoGrad,
  "detach-accumulated": detachAccumulated,
  "offload-outputs": offloadOutputs,
  "reduce-gathered-logits": reduceGatheredLogits,
  "fused-attention": fusedAttention,
  "remove-outer-broadcast": removeOuterBroadcast,
  "smaller-optimizer-state": smallerOptimizerState,
  "no-preallocation": noPreallocation,
  "expandable-segments": expandableSegments,
  "gradient-checkpointing": gradientCheckpointing,
  "lower-size": lowerSize,
  "no-cudnn-benchmark": noCudnnBenchmark,
};
