import { mkdtempSync } from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import { writeFiles } from "../../support/files.ts";

export const repo = process.env.TRAIN_DOCTOR_REPO;
export const python = process.env.TRAIN_DOCTOR_PYTHON;
export const root = vscode.workspace.workspaceFolders[0].uri.fsPath;

/** Writes files into a new directory of the workspace. Tests share one window, so each works in its own directory. */
export function makeProject(files = {}) {
  const directory = mkdtempSync(path.join(root, "p"));
  writeFiles(directory, files);
  const getPath = (file) => path.join(directory, file);
  return {
    directory,
    path: getPath,
    uri: (file) => vscode.Uri.file(getPath(file)),
    write: (more) => writeFiles(directory, more),
  };
}

/** What `activate` returned. */
export function getExtensionApi() {
  return vscode.extensions.getExtension("train-doctor.train-doctor").activate();
}
