import * as vscode from "vscode";
import { normalize } from "../../core/workspace/paths.ts";
import type { TrackedIncident } from "../runs/model.ts";
import type { Views } from "../views/register.ts";
import { findIncidentAtCursor, findLatestIncident, findTargetIncident, getTargetId } from "./target.ts";

/** Longer text is truncated to its end, which contains the failure. */
const MAX_TEXT_LENGTH = 8_000_000;

const USAGE_HINT = "Run your training in the terminal, or select or copy its error output and try again.";

export async function explain(views: Views, target: unknown): Promise<void> {
  if (getTargetId(target) !== undefined) return showIncident(views, findTargetIncident(views, target));
  const editor = vscode.window.activeTextEditor;
  const selected = await findFailure(views, editor?.document.getText(editor.selection) ?? "");
  const current = selected ?? findIncidentAtCursor(views);
  const notebook = vscode.window.activeNotebookEditor?.notebook;
  if (!current && notebook && hasUnreadFailure(views, notebook))
    return vscode.commands.executeCommand("trainDoctor.diagnoseLogFile", notebook.uri);
  const tracked = current ?? findLatestIncident(views);
  return tracked ? showIncident(views, tracked) : askForOutput(views);
}

/** Returns whether `notebook` has a failure in its saved outputs, none of which this window has read. */
function hasUnreadFailure({ runs }: Views, notebook: vscode.NotebookDocument): boolean {
  if (notebook.uri.scheme !== "file" || runs.listRuns().some(({ cell }) => cell?.notebook === notebook)) return false;
  const items = notebook.getCells().flatMap(({ outputs }) => outputs.flatMap((output) => output.items));
  return items.some(
    ({ mime, data }) =>
      mime === "application/vnd.code.notebook.error" ||
      (mime.startsWith("application/vnd.code.notebook.std") && Buffer.from(data).includes("most recent call last")),
  );
}

async function askForOutput(views: Views): Promise<void> {
  const clipboard = { label: "$(clippy) Explain the clipboard", detail: "Copy the error output first" };
  const choices: (vscode.QuickPickItem & { command?: string })[] = [
    clipboard,
    { label: "$(file) Diagnose a log file…", command: "trainDoctor.diagnoseLogFile" },
    { label: "$(beaker) Show a sample failure", command: "trainDoctor.showSample" },
  ];
  const choice = await vscode.window.showQuickPick(choices, {
    title: "No failure has been seen yet",
    placeHolder: "Run your training in the terminal, select its error output, or choose below",
  });
  if (choice?.command) await vscode.commands.executeCommand(choice.command);
  if (choice !== clipboard) return;
  const tracked = await findFailure(views, await vscode.env.clipboard.readText());
  if (!tracked) void vscode.window.showInformationMessage(`The clipboard holds no failure. ${USAGE_HINT}`);
  showIncident(views, tracked);
}

async function findFailure({ runs }: Views, text: string): Promise<TrackedIncident | undefined> {
  return text.trim() === "" ? undefined : (await runs.preview(text.slice(-MAX_TEXT_LENGTH)))[0];
}

function showIncident({ panel }: Views, tracked: TrackedIncident | undefined): void {
  if (tracked) panel.show(tracked);
}

/** Previews the sample log against the bundled example project, with no diagnostic and no edit. */
export async function showSample({ context, runs, panel }: Views): Promise<void> {
  const examples = vscode.Uri.joinPath(context.extensionUri, "examples");
  const log = await vscode.workspace.fs.readFile(vscode.Uri.joinPath(examples, "sample.trainlog"));
  const root = normalize(examples.fsPath);
  const [tracked] = await runs.preview(Buffer.from(log).toString(), {
    root,
    context: { command: "python train.py", cwd: root },
  });
  if (!tracked) throw new Error("the sample is of a kind that your settings mute.");
  panel.show(tracked, { isSample: true });
}
