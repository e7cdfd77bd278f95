import { createMessageMatcher } from "../message.ts";
import { defineRule } from "../rule.ts";

export const tensorMetaDeviceRule = defineRule({
  kind: "tensor.meta-device",
  name: "Tensor on the meta device",
  about:
    "Large models are first built on the `meta` device, with shapes but no data. A weight that is offloaded, or that the checkpoint lacks, stays there and cannot be moved or read.",
  match: createMessageMatcher(
    /Cannot copy out of meta tensor|cannot be called on meta tensors|is on the meta device, we need a/,
  ),
  explain: () => ({
    title: "A weight has no data: it is still on the meta device",
    verdict: "The model was initialized on the meta device, and this parameter was never materialized.",
    confidence: "likely",
    causes: [
      '`device_map="auto"` offloaded layers that did not fit, and the model was then moved with `.to()`.',
      "The checkpoint has no value for some weight, such as a new head.",
    ],
    advice:
      "List the parameters whose `is_meta` is true. To train, load without `device_map`, or with one that names only GPUs.",
  }),
});
