import { changePort } from "./change-port.ts";
import { deviceIndex } from "./device-index.ts";
import { findUnusedParameters } from "./find-unused-parameters.ts";
import { longerTimeout } from "./longer-timeout.ts";
import { nonReentrantCheckpoint } from "./non-reentrant-checkpoint.ts";
import { useLauncher } from "./use-launcher.ts";

export const distributed = {
  "change-port": changePort,
  "device-index": deviceIndex,
  "find-unused-parameters": findUnusedParameters,
  "longer-timeout": longerTimeout,
  "non-reentrant-checkpoint": nonReentrantCheckpoint,
  "use-launcher": useLauncher,
};
