import { stat } from "node:fs/promises";
import * as vscode from "vscode";
import { groupLogs } from "../../core/incidents/log-groups.ts";
import { getBaseName, getDirectoryName, getExtension, normalize } from "../../core/workspace/paths.ts";
import { getDiskPath, isArchiveName } from "../../node/containers/archive.ts";
import { readDirectory } from "../../node/read-directory.ts";
import { escapeLinks } from "../common/plain-text.ts";
import { inferWorkingDirectory, statLog } from "../logs/discovery.ts";
import type { Run } from "../runs/model.ts";
import type { RunStore } from "../runs/store.ts";
import { CellOutputs } from "./cell-outputs.ts";
import type { Host } from "./host.ts";
import { startCell } from "./notebooks.ts";
import { REQUESTED, showResult } from "./request-result.ts";

const JOB_STREAM_NAME = /\.(?:(?:std)?(?:out|err)|[oe]\d{3,12})(?:\.(?:gz|zst|xz|bz2))?$/;

type Progress = vscode.Progress<{ message?: string; increment?: number }>;

/** The Explorer passes the `clicked` file and all `selected` files. */
export async function diagnoseLogFile(host: Host, clicked: unknown, selected: unknown): Promise<void> {
  const given = [Array.isArray(selected) ? selected : clicked].flat().filter((item) => item instanceof vscode.Uri);
  const uris = given.length > 0 ? given : await pickFiles();
  if (uris.length === 0) return;
  const { runs } = await host.getServices();
  const problems: string[] = [];
  const options = { location: vscode.ProgressLocation.Notification, title: "Diagnosing", cancellable: true };
  const read = await vscode.window.withProgress(options, async (progress, token) => {
    const listed = await Promise.all(uris.map((uri) => listLogPaths(host, normalize(uri.fsPath), problems)));
    const paths = [...new Set(listed.flat())];
    const notebooks = paths.filter((path) => getExtension(path) === ".ipynb");
    const logs = paths.filter((path) => !notebooks.includes(path));
    const done = await readFiles(runs, logs, problems, progress, token);
    for (const path of notebooks) done.push(...(await readSavedOutputs(host, path, problems)));
    return token.isCancellationRequested ? undefined : done;
  });
  for (const problem of problems) host.log.warn(problem);
  const more = problems.length > 1 ? ` The Train Doctor output channel lists ${problems.length - 1} more.` : "";
  if (problems[0]) void vscode.window.showWarningMessage(escapeLinks(problems[0]) + more);
  if (read) await showResult(runs, read, problems.length > 0);
}

async function pickFiles(): Promise<vscode.Uri[]> {
  const open = vscode.window.activeTextEditor?.document.uri;
  const choices = [
    ...(open?.scheme === "file" ? [{ label: getBaseName(open.path), description: "the open file", uri: open }] : []),
    { label: "Files…" },
    { label: "A folder…", isDirectory: true },
  ] as { label: string; uri?: vscode.Uri; isDirectory?: boolean }[];
  // Only macOS has one dialog for both files and directories.
  const choice = await vscode.window.showQuickPick(choices, { title: "Diagnose log file" });
  if (!choice || choice.uri) return choice?.uri ? [choice.uri] : [];
  const { isDirectory = false } = choice;
  const options = {
    openLabel: "Diagnose",
    canSelectMany: true,
    canSelectFiles: !isDirectory,
    canSelectFolders: isDirectory,
  };
  return (await vscode.window.showOpenDialog(options)) ?? [];
}

async function listLogPaths(host: Host, path: string, problems: string[]): Promise<string[]> {
  try {
    const found = await stat(path);
    if (found.isFile() && !isArchiveName(path)) return await listJobLogs(path);
    if (!found.isFile() && !found.isDirectory()) throw new Error("it is not a regular file");
    const { paths, skippedNote, unreadNotes } = await (await host.getServices()).listLogs(path);
    problems.push(...unreadNotes);
    if (skippedNote) host.log.info(skippedNote);
    if (paths.length === 0) problems.push(`${getBaseName(path)} contains no log files.`);
    return paths;
  } catch (error) {
    problems.push(formatReadError(path, error));
    return [];
  }
}

/** Returns `path` and, if it is one stream of a job, the job's other streams in the same directory. */
async function listJobLogs(path: string): Promise<string[]> {
  if (!JOB_STREAM_NAME.test(path)) return [path];
  const directory = getDirectoryName(path);
  const entries = (await readDirectory(directory)).filter(
    (entry) => entry.isFile() && JOB_STREAM_NAME.test(entry.name),
  );
  const paths = new Set([path, ...entries.map(({ name }) => `${directory}/${name}`)]);
  return groupLogs([...paths]).find((group) => group.includes(path)) ?? [path];
}

/** Reads the oldest run first, so that the latest failure is the one shown. */
async function readFiles(
  runs: RunStore,
  paths: string[],
  problems: string[],
  progress: Progress,
  token: vscode.CancellationToken,
): Promise<Run[]> {
  const files = new Map((await Promise.all(paths.map(statLog))).flatMap((file) => (file ? [[file.path, file]] : [])));
  const total = [...files.values()].reduce((sum, file) => sum + file.size, 1);
  const getModifiedTime = (group: string[]): number => Math.max(...group.map((path) => files.get(path)?.modified ?? 0));
  const read: Run[] = [];
  for (const group of groupLogs(paths).sort((a, b) => getModifiedTime(a) - getModifiedTime(b))) {
    const [first = ""] = group;
    if (token.isCancellationRequested) break;
    const label = getBaseName(first) + (group.length > 1 ? ` and ${group.length - 1} more` : "");
    const logPath = group.length === 1 && !/\.(?:gz|zst|xz|bz2)$/.test(first) ? first : undefined;
    const context = { cwd: inferWorkingDirectory(getDiskPath(first)) };
    const sink = runs.startRun({ ...REQUESTED, source: "file", label, context, outputTargets: group, logPath });
    try {
      const unreadNotes = await sink.readLogs(group, (bytes) => {
        progress.report({ increment: (100 * bytes) / total });
        return !token.isCancellationRequested;
      });
      problems.push(...unreadNotes);
      read.push(sink.run);
    } catch (error) {
      problems.push(formatReadError(label, error));
    }
    if (token.isCancellationRequested) sink.addLimitWarning("Reading was cancelled before the end.");
    await sink.end();
  }
  return read;
}

async function readSavedOutputs(host: Host, path: string, problems: string[]): Promise<Run[]> {
  const read: Run[] = [];
  try {
    const cells = (await vscode.workspace.openNotebookDocument(vscode.Uri.file(path))).getCells();
    const getExecutionOrder = (cell: vscode.NotebookCell): number => cell.executionSummary?.executionOrder ?? 0;
    for (const cell of cells
      .filter(({ outputs }) => outputs.length > 0)
      .sort((a, b) => getExecutionOrder(a) - getExecutionOrder(b))) {
      const sink = await startCell(host, cell, true);
      if (!sink) continue;
      for (const bytes of new CellOutputs().readNew(cell.outputs, true)) await sink.push(bytes);
      await sink.end();
      read.push(sink.run);
    }
  } catch (error) {
    problems.push(formatReadError(path, error));
  }
  return read;
}

function formatReadError(path: string, error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  const reason = /^E[A-Z]+: ([^,]+),/.exec(message)?.[1] ?? message;
  return `Train Doctor cannot read ${getBaseName(path)}: ${reason}.`;
}
