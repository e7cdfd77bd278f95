import { detachState } from "./detach-state.ts";
import { evalMode } from "./eval-mode.ts";
import { noGradUpdate } from "./no-grad-update.ts";
import { outOfPlace } from "./out-of-place.ts";
import { trainMode } from "./train-mode.ts";

export const autograd = {
  "out-of-place": outOfPlace,
  "no-grad-update": noGradUpdate,
  "detach-state": detachState,
  "eval-mode": evalMode,
  "train-mode": trainMode,
};
