import { detectAnomaly } from "./detect-anomaly.ts";
import { inspect } from "./inspect.ts";
import { launchBlocking } from "./launch-blocking.ts";
import { ncclDebug } from "./nccl-debug.ts";
import { removeDebugSwitch } from "./remove-debug-switch.ts";

export const debug = {
  "detect-anomaly": detectAnomaly,
  inspect,
  "launch-blocking": launchBlocking,
  "nccl-debug": ncclDebug,
  "remove-debug-switch": removeDebugSwitch,
};
