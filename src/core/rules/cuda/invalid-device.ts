import { findFrame, quoteError } from "../evidence.ts";
import { captureGroups, createMessageMatcher } from "../message.ts";
import { defineRule } from "../rule.ts";
import { STATUS_TRIGGERS } from "./status.ts";

export const cudaInvalidDeviceRule = defineRule({
  kind: "cuda.invalid-device",
  name: "Invalid device ordinal",
  about:
    "The code requested a GPU index that is not visible to this process. Indices count from 0 within `CUDA_VISIBLE_DEVICES`, so with `CUDA_VISIBLE_DEVICES=3` the only valid one is 0.",
  triggers: STATUS_TRIGGERS,
  match: createMessageMatcher(
    /invalid device (?:ordinal|id\b|argument \d)|(?:cuda|hip)_?error_?invalid_?device\b/i,
    /device >= 0 && device < num_gpus|Invalid CUDA '--device|Invalid CUDA 'device=|But your machine only has|Invalid GPU Id: |(?:Device index |device_id cuda:)\d{1,4} is out of range/,
  ),
  explain(message, context) {
    const call = findFrame(context, /set_device\((?!device\))|cuda:\d|\.cuda\(\d|device_ids/);
    const [requestedIndex] = captureGroups(
      `${message} ${call?.text ?? ""}`,
      /\bdevice=(\d{1,3}), num_gpus/,
      /(?:cuda:|set_device\(|\.cuda\()(\d{1,3})/,
    );
    const [count] = captureGroups(message, /num_gpus=(\d{1,3})/, /device_count\(\): (\d{1,3})/);
    const byRank = /rank/i.test(call?.text ?? "") || (context.failure?.rank ?? 0) > 0;
    const fixed = "A hard-coded or configured GPU index assumes a machine with more GPUs.";
    const ranks = "More processes were started than there are visible GPUs, or the global rank is used as the index.";
    return {
      title: requestedIndex
        ? `GPU ${requestedIndex} does not exist for this process`
        : "The GPU index does not exist for this process",
      verdict: "Invalid device ordinal: the index must be below the number of visible GPUs, which are numbered from 0.",
      confidence: "certain",
      causes: [[byRank ? ranks : fixed, call ?? quoteError(context)], byRank ? fixed : ranks],
      advice: [
        "Print `torch.cuda.device_count()` and `CUDA_VISIBLE_DEVICES` from inside the script.",
        byRank && "Set `--nproc_per_node` to that count, and choose the device by `LOCAL_RANK`.",
      ],
      remedies: [
        {
          id: "device-index",
          device: requestedIndex ? Number(requestedIndex) : undefined,
          deviceCount: count ? Number(count) : undefined,
          onlyIfFound: byRank,
        },
      ],
    };
  },
});
