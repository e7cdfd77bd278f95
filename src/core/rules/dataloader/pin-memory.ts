import { defineRule } from "../rule.ts";
import { Specificity } from "../traits.ts";

const CANNOT_PIN = /cannot pin '([\w.]{1,80})'/;

export const dataloaderPinMemoryRule = defineRule({
  kind: "dataloader.pin-memory",
  name: "Pinning a batch failed",
  about:
    "`pin_memory=True` copies each batch to pinned host memory. It fails for tensors that are sparse or already on the GPU, and its thread exits when it cannot receive a batch.",
  triggers: ["Pin memory thread exited", "only dense CPU tensors can be pinned"],
  match({ text, failure }) {
    const tensor = CANNOT_PIN.exec(text)?.[1];
    // With persistent workers, PyTorch 1.7's pin memory thread raises on its own queue.
    const ownFault = failure?.type === "ValueError" && failure.frames.at(-1)?.name === "_pin_memory_loop";
    return tensor || ownFault || text.includes("Pin memory thread exited unexpectedly") ? { tensor } : undefined;
  },
  traits: ({ tensor }) => (tensor ? {} : { specificity: Specificity.Symptom, isWorkerExit: true }),
  explain({ tensor }) {
    const common = { remedies: [{ id: "no-pin-memory" as const }], site: "train-loader" as const };
    if (!tensor) {
      return {
        title: "The DataLoader's pin memory thread exited unexpectedly",
        verdict: "The thread that copies batches into pinned memory exited, and its exception is not in this log.",
        confidence: "possible",
        causes: ["It ran out of file descriptors or host memory, or a worker died."],
        advice: "Search the earlier output for `Exception in thread`, which has the thread's exception.",
        ...common,
      };
    }
    const sparse = /sparse/i.test(tensor);
    return {
      title: `A ${sparse ? "sparse" : "GPU"} tensor cannot be pinned`,
      verdict: `Only dense tensors in host memory can be pinned, but the batch contains a \`${tensor}\`.`,
      confidence: "certain",
      causes: [
        sparse
          ? "The dataset returns sparse tensors."
          : "The dataset moves data to the GPU, or CUDA is the default device.",
      ],
      advice: sparse ? [] : ["To keep pinning, return CPU tensors and move each batch in the training loop."],
      ...common,
    };
  },
});
