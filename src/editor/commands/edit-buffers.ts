import { setTimeout } from "node:timers/promises";
import * as vscode from "vscode";
import type { Hunk, Remedy } from "../../core/remedies/model/remedy.ts";
import type { FileChange } from "../../node/write-changes.ts";
import { computeLineEdits } from "../../service/fix-loop/change-journal.ts";
import { toUri } from "../common/documents.ts";
import { isSameUri, toRange } from "../common/locations.ts";
import { EditTracker } from "../rerun/edit-tracker.ts";

const MAX_SAVE_ATTEMPTS = 10;
const SAVE_RETRY_DELAY_MS = 200;

/** Applies all edits of the remedy as one undo step, or none of them. */
export async function editBuffers({ edits, diff }: Remedy): Promise<EditTracker> {
  const documents = await Promise.all([...new Set(edits.map(({ file }) => file))].map((file) => openDocument(file)));
  const change = new vscode.WorkspaceEdit();
  for (const { file, document } of documents) {
    if (!diff.every((hunk) => hunk.file !== file || matchesDocument(hunk, document))) {
      throw new Error("the file has changed since the fix was worked out. Nothing was edited.");
    }
    for (const edit of edits) if (edit.file === file) change.replace(document.uri, toRange(edit), edit.text);
  }
  const tracker = new EditTracker(diff, new Map(documents.map(({ file, document }) => [file, document.getText()])));
  if (!(await vscode.workspace.applyEdit(change))) throw new Error("VS Code refused the edit.");
  return tracker;
}

/** Edits the lines that differ in each file, as one undo step. A file with unsaved changes is not saved. */
export async function replaceTexts(changes: readonly FileChange[]): Promise<void> {
  const opened = await Promise.all(
    changes.map(async (change) => ({ ...change, ...(await openDocument(change.path)) })),
  );
  const edit = new vscode.WorkspaceEdit();
  for (const { document, before, after } of opened) {
    if (document.getText() !== before) throw new Error("the file has changed since it was read.");
    for (const { start, end, text } of computeLineEdits(before, after)) {
      edit.replace(document.uri, new vscode.Range(start, 0, end, 0), text);
    }
  }
  const savedPaths = opened.filter(({ document }) => !document.isDirty).map(({ path }) => path);
  if (!(await vscode.workspace.applyEdit(edit))) throw new Error("VS Code refused the edit.");
  await saveFiles(savedPaths);
}

export async function saveFiles(paths: readonly string[]): Promise<void> {
  const uris = paths.map(toUri);
  for (const document of vscode.workspace.textDocuments) {
    if (!document.isDirty || !uris.some((uri) => isSameUri(uri, document.uri))) continue;
    if (!(await saveDocument(document))) {
      throw new Error(`${vscode.workspace.asRelativePath(document.uri)} could not be saved, so nothing was run.`);
    }
  }
}

/** `save` returns false when it overlaps with Auto Save, and `isDirty` is only updated once that save has ended. */
async function saveDocument(document: vscode.TextDocument): Promise<boolean> {
  for (let attemptCount = 0; attemptCount < MAX_SAVE_ATTEMPTS; attemptCount += 1) {
    if (!document.isDirty || (await document.save())) return true;
    await setTimeout(SAVE_RETRY_DELAY_MS);
  }
  return !document.isDirty;
}

export async function openDocument(file: string): Promise<{ file: string; document: vscode.TextDocument }> {
  const uri = toUri(file);
  if (!uri) throw new Error("the cell to edit is no longer open.");
  return { file, document: await vscode.workspace.openTextDocument(uri) };
}

/** A closed file can change on disk, or decode differently in the editor, with no event to say so. */
function matchesDocument({ firstLine, lines }: Hunk, document: vscode.TextDocument): boolean {
  return lines
    .filter(({ change }) => change !== "+")
    .every(({ text }, index) => {
      const line = firstLine - 1 + index;
      return text === (line < document.lineCount ? document.lineAt(line).text : "");
    });
}
