import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import type { RunContext } from "../core/workspace/analysis-context.ts";
import type { Inspection } from "../service/inspect-command.ts";
import { LiveConfig } from "./runs/live-config.ts";
import { RunStore } from "./runs/store.ts";
import { getStoragePath, type Host, type Services } from "./sources/host.ts";
import type { StoredRun } from "./storage/schema.ts";
import { StoredFile } from "./storage/stored-file.ts";
import type { Views } from "./views/register.ts";
import { WorkerClient } from "./worker/client.ts";

const UNKNOWN_COMMAND: Inspection = {
  kind: "connection",
  reads: [],
  writes: [],
  appends: [],
  jobLogs: [],
  outputPatterns: [],
  follows: false,
  background: false,
  tooling: false,
  isTraining: false,
};

/** Starts what is needed once there is output or an incident. It yields between steps, for other extensions. */
export async function startServices(host: Host): Promise<Services & { views: Views }> {
  const { context, log } = host;
  await yieldToEventLoop();
  const worker = new WorkerClient(context.asAbsolutePath("dist/worker.js"));
  const settings = new LiveConfig(log, worker);
  const storage = new StoredFile<StoredRun[]>(getStoragePath(host, "marks"), (message) => log.warn(message));
  const runs = new RunStore({ worker, settings, storage, log });
  context.subscriptions.push(worker, settings, runs);
  host.beforeExit.push(() => storage.flush());
  await yieldToEventLoop();
  const { registerViews } = await import("./views/register.ts");
  await yieldToEventLoop();
  const views = registerViews(context, runs, log);
  await runs.restore().catch((error: unknown) => {
    log.warn("The stored incidents could not be restored.", error);
    runs.clear();
  });
  await yieldToEventLoop();
  const inspect = (run: RunContext): Promise<Inspection> =>
    worker.call("inspect", run, settings.createSnapshot()).catch((error: unknown) => {
      log.error("Inspecting a command failed. Its output is still read.", error);
      return UNKNOWN_COMMAND;
    });
  return { runs, inspect, listLogs: (path) => worker.call("listLogs", path), views };
}
