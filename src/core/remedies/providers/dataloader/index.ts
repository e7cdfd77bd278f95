import { dropLast } from "./drop-last.ts";
import { fewerWorkers } from "./fewer-workers.ts";
import { mainGuard } from "./main-guard.ts";
import { noPinMemory } from "./no-pin-memory.ts";
import { noWorkers } from "./no-workers.ts";
import { spawnWorkers } from "./spawn-workers.ts";

export const dataloader = {
  "drop-last": dropLast,
  "fewer-workers": fewerWorkers,
  "main-guard": mainGuard,
  "no-pin-memory": noPinMemory,
  "no-workers": noWorkers,
  "spawn-workers": spawnWorkers,
};
