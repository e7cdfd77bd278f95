import * as vscode from "vscode";
import type { Config } from "../../core/config/config.ts";
import { createCellPath, isCell, normalize } from "../../core/workspace/paths.ts";
import type { Cell } from "../../core/workspace/workspace.ts";
import type { WorkspaceSnapshot } from "../worker/protocol.ts";

/** Unsaved text is copied to the worker with each request. Larger buffers are read from the disk. */
const MAX_BUFFER_CHARACTERS = 2 * 1024 * 1024;
const MAX_SNAPSHOT_CHARACTERS = 8 * 1024 * 1024;

const DIRTY_STATE_DELAY_MS = 2000;
const editTimes = new WeakMap<vscode.TextDocument, number>();

/** The core's path for a file or a notebook cell. */
export function toPath(uri: vscode.Uri): string | undefined {
  if (uri.scheme === "file") return normalize(uri.fsPath);
  return uri.scheme === "vscode-notebook-cell" ? getCellPath(uri) : undefined;
}

/** A cell has a document only while its notebook is open. */
export function toUri(path: string): vscode.Uri | undefined {
  return isCell(path) ? findDocument(path)?.uri : vscode.Uri.file(path);
}

export function findDocument(path: string): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((document) => toPath(document.uri) === path);
}

export function getCellPath(uri: vscode.Uri): string {
  return createCellPath(normalize(uri.fsPath), uri.fragment.replace(/\W/g, ""));
}

export function getWorkspaceRoots(): string[] {
  return (vscode.workspace.workspaceFolders ?? []).flatMap((directory) => toPath(directory.uri) ?? []);
}

export type SnapshotScope = { root?: string; outputTargets?: string[] };

/** Returns the current roots and unsaved buffers. `outputTargets` may name the notebook cell that ran. */
export function createWorkspaceSnapshot(
  config: Config,
  { root, outputTargets = [] }: SnapshotScope = {},
): WorkspaceSnapshot {
  const notebook = vscode.workspace.notebookDocuments.find((candidate) =>
    outputTargets.some((origin) => origin.startsWith(createCellPath(normalize(candidate.uri.fsPath), ""))),
  );
  const codeCells = notebook?.getCells().filter((cell) => cell.kind === vscode.NotebookCellKind.Code) ?? [];
  const cells = codeCells.map((cell): Cell => {
    const path = getCellPath(cell.document.uri);
    const { index, executionSummary } = cell;
    const executionCount = executionSummary?.executionOrder;
    return {
      path,
      notebook: normalize(cell.notebook.uri.fsPath),
      index,
      executionCount,
      ran: outputTargets.includes(path),
    };
  });
  const unsaved = vscode.workspace.textDocuments.filter(
    (document) => mayDifferFromDisk(document) && document.uri.scheme === "file",
  );
  const buffers = collectTexts([...codeCells.map((cell) => cell.document), ...unsaved]);
  return { roots: root === undefined ? getWorkspaceRoots() : [normalize(root)], buffers, cells, config };
}

export function recordEdit(document: vscode.TextDocument): void {
  editTimes.set(document, Date.now());
}

/** `isDirty` is still false in the first change event after a save, which with Auto Save is nearly every event. */
function mayDifferFromDisk(document: vscode.TextDocument): boolean {
  return document.isDirty || Date.now() - (editTimes.get(document) ?? 0) < DIRTY_STATE_DELAY_MS;
}

function collectTexts(documents: vscode.TextDocument[]): Map<string, string> {
  const texts = new Map<string, string>();
  let remainingCount = MAX_SNAPSHOT_CHARACTERS;
  for (const document of documents) {
    const path = toPath(document.uri);
    const text = document.getText();
    if (path === undefined || text.length > Math.min(remainingCount, MAX_BUFFER_CHARACTERS)) continue;
    texts.set(path, text);
    remainingCount -= text.length;
  }
  return texts;
}
