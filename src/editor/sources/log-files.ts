import * as vscode from "vscode";
import { isAbsolute } from "../../core/workspace/paths.ts";
import { getWorkspaceRoots, toPath } from "../common/documents.ts";
import { getGlobs, isSourceEnabled, onDidChangeSource } from "../common/settings.ts";
import { Discovery } from "../logs/discovery.ts";
import { LogFiles } from "../logs/log-files.ts";
import { LogOffsetStore } from "../logs/offset-store.ts";
import type { StoredLogs } from "../storage/schema.ts";
import { StoredFile } from "../storage/stored-file.ts";
import { getStoragePath, logRejection, type Host } from "./host.ts";

const DEFAULT_GLOB = "**/{slurm-*.out,slurm-*.err,nohup.out}";

/** Tails logs as they appear and grow, and scans for new ones now and whenever the window is focused. */
export async function startLogFiles(host: Host): Promise<LogFiles> {
  const storage = new StoredFile<StoredLogs>(getStoragePath(host, "logs"), (message) => host.log.warn(message));
  const offsets = new LogOffsetStore(storage);
  await offsets.load();
  const getPatterns = (): string[] => getGlobs("logFiles.patterns");
  const logs = new LogFiles(offsets, {
    createDiscovery: () => new Discovery(getWorkspaceRoots(), getPatterns(), offsets),
    onError: (error) => host.log.error("Reading a log file failed.", error),
    startRun: async (start) => (await host.getServices()).runs.startRun(start),
  });
  const scan = (): void => logRejection(host, "log directories", logs.scan());
  let watchers: vscode.Disposable | undefined;
  const configure = (): void => {
    watchers?.dispose();
    watchers = isSourceEnabled("logFiles")
      ? watch(getPatterns(), (path) => logRejection(host, "a log file", logs.readLogs([path])))
      : undefined;
    logRejection(host, "log files", logs.setEnabled(isSourceEnabled("logFiles")));
    scan();
  };
  host.context.subscriptions.push(
    vscode.window.onDidChangeWindowState(({ focused }) => focused && scan()),
    vscode.workspace.onDidChangeWorkspaceFolders(configure),
    onDidChangeSource("logFiles", configure),
    { dispose: () => void watchers?.dispose() },
  );
  host.beforeExit.push(() => logs.setEnabled(false).then(() => storage.flush()));
  configure();
  return logs;
}

/** These share the editor's own watcher of the workspace, so they crawl nothing. */
function watch(globs: string[], onLog: (path: string) => void): vscode.Disposable {
  const relative = globs.filter((glob) => !isAbsolute(glob));
  const workspaceFolders = vscode.workspace.workspaceFolders ?? [];
  const patterns = workspaceFolders.flatMap(({ uri }) =>
    relative.map((glob) => `${uri.fsPath.replaceAll("\\", "/")}/${glob}`),
  );
  const handleChange = (uri: vscode.Uri): void => {
    const path = toPath(uri);
    if (path !== undefined) onLog(path);
  };
  const parts = [DEFAULT_GLOB, ...patterns].flatMap((pattern) => {
    const watcher = vscode.workspace.createFileSystemWatcher(pattern, false, false, true);
    return [watcher, watcher.onDidCreate(handleChange), watcher.onDidChange(handleChange)];
  });
  return vscode.Disposable.from(...parts);
}
