import { stat } from "node:fs/promises";
import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import { getSetting } from "./common/settings.ts";
import { getStoragePath, logRejection, type Host } from "./sources/host.ts";

/** A `marks.json` with no run is smaller than this. */
const EMPTY_STORE_BYTES = 100;

/** Restores the stored incidents, and starts the sources that no event triggers. */
export async function restoreOnStartup(host: Host): Promise<void> {
  const path = getStoragePath(host, "marks");
  const saved = path === undefined ? undefined : await stat(path).catch(() => undefined);
  // The services also validate the settings.
  const hasRules = ["rules", "mutedKinds"].some((name) => [getSetting(name) ?? []].flat().length > 0);
  if (hasRules || (saved && saved.size > EMPTY_STORE_BYTES)) logRejection(host, "stored incidents", host.getServices());
  await yieldToEventLoop();
  logRejection(host, "log files", host.getLogFiles());
  await yieldToEventLoop();
  const channels = import("./sources/channels/source.ts").then(({ startChannels }) => startChannels(host));
  logRejection(host, "output channels", channels);
}
