import { cpuDataset } from "./cpu-dataset.ts";
import { cpuLengths } from "./cpu-lengths.ts";
import { generatorDevice } from "./generator-device.ts";
import { moveToDevice } from "./move-to-device.ts";
import { nativeArchitecture } from "./native-architecture.ts";
import { registerBuffer } from "./register-buffer.ts";
import { registerSubmodules } from "./register-submodules.ts";

export const devices = {
  "move-to-device": moveToDevice,
  "register-buffer": registerBuffer,
  "register-submodules": registerSubmodules,
  "generator-device": generatorDevice,
  "cpu-lengths": cpuLengths,
  "cpu-dataset": cpuDataset,
  "native-architecture": nativeArchitecture,
};
