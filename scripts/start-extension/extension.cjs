// A task that runs when the folder opens can finish before Train Doctor is active. A command waits for activation.
const vscode = module.require("vscode");

exports.activate = () => openSample(vscode.workspace.workspaceFolders[0].uri);
exports.openSample = openSample;

/** Diagnoses the sample log in `directory`, and puts the cursor on the diagnostic in model.py. */
async function openSample(directory) {
  const model = vscode.Uri.joinPath(directory, "model.py");
  await vscode.window.showTextDocument(model, { preview: false });
  await vscode.commands.executeCommand(
    "trainDoctor.diagnoseLogFile",
    vscode.Uri.joinPath(directory, "sample.trainlog"),
  );
  const { start } = vscode.languages.getDiagnostics(model).find(({ source }) => source === "Train Doctor").range;
  await vscode.window.showTextDocument(model, { viewColumn: 1, selection: new vscode.Range(start, start) });
}
