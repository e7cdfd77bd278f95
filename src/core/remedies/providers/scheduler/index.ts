import { directiveMemory, directiveTime } from "./directive-limits.ts";
import { slurmMemory } from "./slurm-memory.ts";
import { slurmTime } from "./slurm-time.ts";

export const scheduler = {
  "directive-memory": directiveMemory,
  "directive-time": directiveTime,
  "slurm-memory": slurmMemory,
  "slurm-time": slurmTime,
};
