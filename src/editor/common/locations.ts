import * as vscode from "vscode";
import type { SourceRange } from "../../core/text/text.ts";

/** The documents that incidents can be in. */
export const SOURCE_DOCUMENTS: vscode.DocumentSelector = [{ scheme: "file" }, { scheme: "vscode-notebook-cell" }];

export function toRange({ start, end }: Pick<SourceRange, "start" | "end">): vscode.Range {
  return new vscode.Range(start.line - 1, start.column - 1, end.line - 1, end.column - 1);
}

export function isSameUri(a: vscode.Uri | undefined, b: vscode.Uri): boolean {
  return a?.toString() === b.toString();
}

export function sharesLine(a: vscode.Range, b: vscode.Range): boolean {
  return a.start.line <= b.end.line && b.start.line <= a.end.line;
}

/** Uses an editor that already shows the document, and otherwise `column`. */
export async function revealLocation(
  uri: vscode.Uri,
  position: vscode.Position,
  column?: vscode.ViewColumn,
  preserveFocus = false,
): Promise<void> {
  const visible = vscode.window.visibleTextEditors.find(({ document }) => isSameUri(document.uri, uri));
  const options = {
    viewColumn: visible?.viewColumn ?? column,
    selection: new vscode.Range(position, position),
    preserveFocus,
  };
  // A cell has no editor until the notebook has drawn it, and `showTextDocument` fails without one.
  if (uri.scheme === "vscode-notebook-cell") await vscode.commands.executeCommand("vscode.open", uri, options);
  else await vscode.window.showTextDocument(uri, options);
}
