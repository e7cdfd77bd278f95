import { checkpointSize } from "./checkpoint-size.ts";
import { mapLocation } from "./map-location.ts";
import { safeGlobals } from "./safe-globals.ts";
import { skipCheckpointHead } from "./skip-checkpoint-head.ts";
import { stateDictEntry } from "./state-dict-entry.ts";
import { stateDictPrefix } from "./state-dict-prefix.ts";

export const checkpoint = {
  "map-location": mapLocation,
  "safe-globals": safeGlobals,
  "state-dict-prefix": stateDictPrefix,
  "state-dict-entry": stateDictEntry,
  "skip-checkpoint-head": skipCheckpointHead,
  "checkpoint-size": checkpointSize,
};
