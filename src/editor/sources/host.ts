import type * as vscode from "vscode";
import type { RunContext } from "../../core/workspace/analysis-context.ts";
import type { LogListing } from "../../node/list-logs.ts";
import type { Inspection } from "../../service/inspect-command.ts";
import type { LogFiles } from "../logs/log-files.ts";
import type { RunStore } from "../runs/store.ts";

/** The dependencies of every source. The getters load their module on first use. */
export interface Host {
  context: vscode.ExtensionContext;
  log: vscode.LogOutputChannel;
  getServices(): Promise<Services>;
  getLogFiles(): Promise<LogFiles>;
  /** Is awaited when the window closes. */
  beforeExit: (() => Promise<void>)[];
}

export interface Services {
  runs: RunStore;
  inspect(run: RunContext): Promise<Inspection>;
  /** Lists a directory or an archive in the worker, since that can decompress files. */
  listLogs(path: string): Promise<LogListing>;
}

export function memoize<T>(load: () => T): () => T {
  let loaded: { value: T } | undefined;
  return () => (loaded ??= { value: load() }).value;
}

/** Logs a rejection of `promise`, so that a failing source does not affect the others. */
export function logRejection({ log }: Pick<Host, "log">, source: string, promise: Promise<unknown>): void {
  promise.catch((error: unknown) => log.error(`Reading ${source} failed.`, error));
}

/**
 * While an earlier extension host is alive, as it is for hours after a lost SSH connection, VS Code gives the new one
 * an empty directory `<id>-1`. The suffix is removed, so that a user who reconnects keeps the stored state.
 */
export function getStoragePath({ context }: Host, name: "marks" | "logs"): string | undefined {
  const directory = context.storageUri?.fsPath.replace(/(?<=[\da-f])-\d{1,2}(?=[\\/][^\\/]+$)/, "");
  return directory && `${directory}/${name}.json`;
}
