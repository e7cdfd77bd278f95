import * as vscode from "vscode";

/** VS Code has no API for kernels, so this is the Jupyter extension's command, which asks before it restarts. */
const RESTART_COMMAND = "jupyter.restartkernel";

/** Returns false if `notebook` is closed or the Jupyter extension is missing. The user may still decline. */
export async function requestKernelRestart(notebook: vscode.NotebookDocument | undefined): Promise<boolean> {
  if (!notebook || notebook.isClosed || !(await vscode.commands.getCommands(true)).includes(RESTART_COMMAND))
    return false;
  await vscode.commands.executeCommand(RESTART_COMMAND, { notebookEditor: { notebookUri: notebook.uri } });
  return true;
}
