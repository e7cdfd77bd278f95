import * as vscode from "vscode";
import { installProbe } from "../../service/probe.ts";
import type { Run } from "../runs/model.ts";
import type { RunStore } from "../runs/store.ts";
import type { RerunStart } from "./attempts.ts";
import { requestKernelRestart } from "./kernel.ts";

/**
 * Restarts the kernel of `cell`, loads the probe, and executes the cells up to `cell` that had been executed. Resolves
 * when `cell` starts.
 */
export async function inspectNotebook(cell: vscode.NotebookCell, runs: RunStore): Promise<RerunStart> {
  const { notebook } = cell;
  const refuse = (text: string): RerunStart => ({ refusal: { text } });
  if (notebook.isClosed || cell.index < 0) return refuse("The cell that failed is no longer open.");
  const wasExecuted = (each: vscode.NotebookCell): boolean => each.executionSummary?.executionOrder !== undefined;
  // If the execution counts have been cleared, every cell is executed.
  const earlierCells = notebook
    .getCells(new vscode.NotebookRange(0, cell.index))
    .filter((each) => wasExecuted(each) || !wasExecuted(cell));
  const loaderCode = formatLoaderCode(await installProbe());
  await vscode.window.showNotebookDocument(notebook, { preserveFocus: true });
  await requestKernelRestart(notebook);
  const summary = await executeTemporaryCell(notebook, loaderCode);
  if (summary?.executionOrder !== 1)
    return refuse("The probe was not loaded, because the kernel has not restarted. Restart it, then try again.");
  if (!summary.success)
    return refuse("The probe was not loaded, because the kernel could not import it. It may be on another machine.");

  let listener: vscode.Disposable | undefined;
  const started = new Promise<Run>((resolve) => {
    listener = runs.onDidStart((run) => run.cell === cell && resolve(run));
  });
  try {
    await executeCells(notebook, earlierCells);
    const failedCell = earlierCells.find(({ executionSummary }) => executionSummary?.success === false);
    if (failedCell) return refuse(`The inspection stopped, because cell ${failedCell.index + 1} failed.`);
    const run = await Promise.race([started, executeCells(notebook, [cell])]);
    return run ? { run } : refuse("The kernel did not execute the cell.");
  } finally {
    listener?.dispose();
  }
}

/** `In` has one entry more than the number of executed cells. `PYTHONPATH` reaches shell escapes and spawned workers. */
function formatLoaderCode(probeDirectory: string): string {
  return `# Train Doctor loads its probe, and then removes this cell.
if len(In) == 2:
    exec("""
import os, sys
sys.path.append(directory)
import train_doctor_probe
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [directory, os.environ.get("PYTHONPATH")]))
train_doctor_probe.start_probe()
""", {"directory": ${JSON.stringify(probeDirectory)}})
`;
}

/** VS Code has no API that sends code to a kernel, except through a cell. */
async function executeTemporaryCell(
  notebook: vscode.NotebookDocument,
  code: string,
): Promise<vscode.NotebookCellExecutionSummary | undefined> {
  const index = notebook.cellCount;
  const data = new vscode.NotebookCellData(vscode.NotebookCellKind.Code, code, "python");
  await editNotebook(notebook, vscode.NotebookEdit.insertCells(index, [data]));
  const cell = notebook.cellAt(index);
  try {
    await executeCells(notebook, [cell]);
    return cell.executionSummary;
  } finally {
    if (cell.index >= 0)
      await editNotebook(
        notebook,
        vscode.NotebookEdit.deleteCells(new vscode.NotebookRange(cell.index, cell.index + 1)),
      );
  }
}

/** Resolves when the kernel has finished `cells`. */
async function executeCells(notebook: vscode.NotebookDocument, cells: vscode.NotebookCell[]): Promise<void> {
  const ranges = cells.map(({ index }) => ({ start: index, end: index + 1 }));
  if (ranges.length > 0)
    await vscode.commands.executeCommand("notebook.cell.execute", { ranges, document: notebook.uri });
}

async function editNotebook(notebook: vscode.NotebookDocument, change: vscode.NotebookEdit): Promise<void> {
  const edit = new vscode.WorkspaceEdit();
  edit.set(notebook.uri, [change]);
  if (!(await vscode.workspace.applyEdit(edit))) throw new Error(`${notebook.uri.fsPath} could not be edited.`);
}
