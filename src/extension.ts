import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import * as vscode from "vscode";
import { registerCommands } from "./editor/commands/register.ts";
import { registerListeners } from "./editor/listeners.ts";
import type { RunStore } from "./editor/runs/store.ts";
import { logRejection, memoize, type Host } from "./editor/sources/host.ts";

const beforeExit: Host["beforeExit"] = [];

/** Activation only registers listeners. Everything else is loaded by `import()` when it is first needed. */
export function activate(context: vscode.ExtensionContext): { runs(): Promise<RunStore> } {
  const startTime = performance.now();
  const log = vscode.window.createOutputChannel("Train Doctor", { log: true });
  const getServices = memoize(async () => {
    await yieldToEventLoop();
    return (await import("./editor/services.ts")).startServices(host);
  });
  const getLogFiles = memoize(async () => (await import("./editor/sources/log-files.ts")).startLogFiles(host));
  const host: Host = { context, log, beforeExit, getServices, getLogFiles };
  context.subscriptions.push(log, ...registerListeners(host));
  registerCommands(host, async () => (await getServices()).views);
  const restore = async (): Promise<void> => (await import("./editor/startup.ts")).restoreOnStartup(host);
  logRejection(host, "the stored state", yieldToEventLoop().then(restore));
  log.info(`Activated in ${(performance.now() - startTime).toFixed(1)} ms.`);
  return { runs: async () => (await getServices()).runs };
}

export async function deactivate(): Promise<void> {
  await Promise.allSettled(beforeExit.map((finish) => finish()));
}
