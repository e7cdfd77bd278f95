import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import { getDiagnostics, waitForEvent, waitUntil, waitForDiagnostic, waitForNoDiagnostics } from "../support/wait.ts";
import { repo } from "../support/workspace.ts";
import { useProject } from "./support.ts";

const fixture = (name) => readFileSync(path.join(repo, "test/fixtures/notebook", name), "utf8");
const RECORDED = JSON.parse(fixture("recorded.ipynb"));

describe("notebook source", () => {
  const t = useProject();

  /** Opens the recorded notebook without its outputs. `execute` sends them again, as the Jupyter extension would. */
  async function openNotebook() {
    const cells = RECORDED.cells.map((cell) => ({ ...cell, outputs: [], execution_count: null }));
    t.project.write({ "train.py": fixture("train.py"), "study.ipynb": JSON.stringify({ ...RECORDED, cells }) });
    const notebook = await vscode.workspace.openNotebookDocument(t.project.uri("study.ipynb"));
    await vscode.window.showNotebookDocument(notebook);
    const id = path.basename(t.project.directory);
    const kernel = vscode.notebooks.createNotebookController(id, "jupyter-notebook", "Recorded");
    t.later(() => kernel.dispose());
    let selected = false;
    kernel.onDidChangeSelectedNotebooks(() => (selected = true));
    await vscode.commands.executeCommand("notebook.selectKernel", { id, extension: "train-doctor.train-doctor" });
    await waitUntil("the kernel", () => selected, kernel.onDidChangeSelectedNotebooks);
    const execute = async (index, outputs = RECORDED.cells[index].outputs) => {
      const cell = notebook.cellAt(index);
      const ended = waitForEvent("the cell's run", t.runs.onDidEnd, (run) => run.cell === cell);
      const execution = kernel.createNotebookCellExecution(cell);
      execution.executionOrder = index + 1;
      execution.start(Date.now());
      await execution.clearOutput();
      for (const output of outputs) await send(execution, output);
      execution.end(!outputs.some((output) => output.ename), Date.now());
      return ended;
    };
    return { notebook, execute };
  }

  async function send(execution, { text, ename, evalue, traceback }) {
    const { error, stdout } = vscode.NotebookCellOutputItem;
    const failure = ename && error({ name: ename, message: evalue, stack: traceback.join("\n") });
    const output = new vscode.NotebookCellOutput([failure || stdout(text.slice(0, 60))]);
    await execution.appendOutput(output);
    if (text?.length > 60) await execution.appendOutputItems(stdout(text.slice(60)), output);
  }

  it("marks the line in another cell, offers an edit of it, and clears when the cell runs again", async () => {
    const { notebook, execute } = await openNotebook();
    const { uri } = notebook.cellAt(0).document;
    await execute(0);
    const run = await execute(1);
    assert.equal((await waitForDiagnostic(uri)).range.start.line + 1, 5);
    assert.equal(run.incidents[0].diagnosis.incident.kind, "tensor.not-contiguous");
    const [{ id, edits }] = await t.runs.getRemedies(run.incidents[0]);
    assert.equal(id, "reshape");
    assert.equal(edits[0].file, run.incidents[0].diagnosis.placement.location.file);
    await execute(1, []);
    await waitForNoDiagnostics(uri);
  });

  it("marks the workspace file that a shell escape ran", async () => {
    const { execute } = await openNotebook();
    const run = await execute(2);
    assert.equal((await waitForDiagnostic(t.project.uri("train.py"))).range.start.line + 1, 5);
    assert.equal(run.context.command, "python train.py");
    assert.equal(run.incidents[0].diagnosis.incident.count, 1);
  });

  it("reads saved outputs only on request", async () => {
    t.project.write({ "train.py": fixture("train.py"), "saved.ipynb": fixture("recorded.ipynb") });
    const notebook = await vscode.workspace.openNotebookDocument(t.project.uri("saved.ipynb"));
    const { uri } = notebook.cellAt(0).document;
    assert.deepEqual(getDiagnostics(uri), []);
    await vscode.commands.executeCommand("trainDoctor.diagnoseLogFile", notebook.uri);
    assert.equal((await waitForDiagnostic(uri)).range.start.line + 1, 5);
  });
});
