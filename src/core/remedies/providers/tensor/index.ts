import { detachCpu } from "./detach-cpu.ts";
import { longTargets } from "./long-targets.ts";
import { reshape } from "./reshape.ts";
import { castInputs } from "./cast-inputs.ts";
import { floatTargets } from "./float-targets.ts";

export const tensor = {
  "detach-cpu": detachCpu,
  "long-targets": longTargets,
  reshape,
  "cast-inputs": castInputs,
  "float-targets": floatTargets,
};
