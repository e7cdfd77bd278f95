import { findFrame, quoteError } from "../evidence.ts";
import { captureGroups, getMessage } from "../message.ts";
import { defineRule } from "../rule.ts";

const DESERIALIZE_ERROR = /Attempting to deserialize object on|don't know how to restore data location/;

export const checkpointMapLocationRule = defineRule({
  kind: "checkpoint.map-location",
  name: "Checkpoint device is unavailable",
  about:
    "`torch.load` restores each tensor to the device that it was saved from, unless `map_location` says otherwise. If a GPU was expected here, mapping to the CPU only postpones the real error.",
  triggers: ["Attempting to deserialize object on"],
  priority: 1,
  match(context) {
    const message = getMessage(context);
    // Old versions did not check the index themselves.
    const unchecked = message.includes("invalid device ordinal") && findFrame(context, / in _cuda_deserialize/);
    return DESERIALIZE_ERROR.test(message) || unchecked ? message : undefined;
  },
  explain(message, context) {
    const [device, count] = captureGroups(
      message,
      /device (\d{1,3}) but torch\.\w{1,10}\.device_count\(\) is (\d{1,3})/,
    );
    const mapped = findFrame(context, /torch\.load\(.*map_location/);
    const hasNoGpu = count === undefined || count === "0";
    return {
      title: hasNoGpu
        ? "The checkpoint was saved on a GPU that is not available here"
        : `The checkpoint is for GPU ${device}, but this process sees only ${count === "1" ? "GPU 0" : `GPUs 0 to ${Number(count) - 1}`}`,
      verdict: "Loading tries to restore each tensor to a device that does not exist here.",
      confidence: "certain",
      causes: [
        mapped
          ? ["The call has a `map_location`, but it specifies the unavailable device.", mapped]
          : ["The file records the device of the run that saved it.", quoteError(context)],
      ],
      advice: [
        hasNoGpu &&
          !message.includes("ordinal") &&
          "If this machine should have a GPU, fix that first: `torch.cuda.is_available()` is false.",
        "Load onto the CPU, then move the model to the target device.",
      ],
      remedies: [{ id: "map-location" }],
      site: "checkpoint-load",
    };
  },
});
