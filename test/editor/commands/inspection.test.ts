import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import path from "node:path";
import { createInterface } from "node:readline";
import * as vscode from "vscode";
import { waitForDiagnostic, waitForEvent, waitUntil } from "../support/wait.ts";
import { getExtensionApi, makeProject, python, repo } from "../support/workspace.ts";
import { executeAction, findAction, invokeChatTool, resetWorkbench, runFailingCommand } from "../views/surfaces.ts";

const SETUP = `import torch

features = torch.ones(8, 3)
batch = {"weights": torch.ones(4, 5)}
`;
const STATEMENT = `features = features @ batch["weights"]\n`;
const EXPECTED_HINTS = [
  ["features = features", ": [8, 3] float32 cpu"],
  ['features = features @ batch["weights"]', ": [4, 5] float32 cpu"],
];

describe("Rerun with inspection", () => {
  let runs;
  const disposables = [];
  before(async () => (runs = await (await getExtensionApi()).runs()));
  afterEach(async () => {
    for (const disposable of disposables.splice(0)) disposable.dispose();
    await vscode.workspace.saveAll();
    await resetWorkbench();
  });

  /** Returns each hint's label, with the text that precedes it on its line. */
  async function getHints(uri) {
    const document = await vscode.workspace.openTextDocument(uri);
    const range = document.validateRange(new vscode.Range(0, 0, document.lineCount, 0));
    const hints = await vscode.commands.executeCommand("vscode.executeInlayHintProvider", uri, range);
    return hints.map(({ position, label }) => [document.lineAt(position).text.slice(0, position.character), label]);
  }

  /** Lets the command that is holding in `terminal` exit. */
  function finishCommand(terminal) {
    const ended = waitForEvent("the run to end", runs.onDidEnd, (run) => run.terminal === terminal);
    terminal.sendText("");
    return ended;
  }

  async function inspectInTerminal(files, command) {
    const { terminal, uri, diagnostic } = await runFailingCommand(files, command, "train.py");
    await finishCommand(terminal);
    assert.deepEqual(await getHints(uri), []);
    const started = waitForEvent("the rerun", runs.onDidStart);
    await executeAction(await findAction(uri, diagnostic.range, /^Rerun with inspection/));
    const run = await started;
    await waitUntil("the rerun's failure", () => run.incidents[0], runs.onDidChange);
    await finishCommand(terminal);
    return { uri, run, result: (await invokeChatTool()).reruns[0] };
  }

  it("goes from the click to inlay hints, which follow edits and disappear with the diagnostic", async () => {
    const { uri, run, result } = await inspectInTerminal({ "train.py": SETUP + STATEMENT }, "python train.py");
    assert.deepEqual(await getHints(uri), EXPECTED_HINTS);
    assert.equal(result.result, "located");
    assert.equal(run.context.command, "python train.py");

    const editor = await vscode.window.showTextDocument(uri);
    await editor.edit((edit) => edit.insert(new vscode.Position(0, 0), "# comment\n"));
    await waitForDiagnostic(uri, ({ range }) => range.start.line === 5);
    assert.deepEqual(await getHints(uri), EXPECTED_HINTS);
    await editor.edit((edit) => edit.insert(editor.document.lineAt(5).range.end, ".T"));
    await waitUntil("no hints", async () => (await getHints(uri)).length === 0, runs.onDidChange);
  });

  it("says why the probe was not loaded", async () => {
    const files = {
      "train.py": SETUP + STATEMENT,
      "run.sh": `export PYTHONPATH=${path.join(repo, "test/editor/support/python")}\npython train.py\n`,
      "train.py.replay": `Traceback (most recent call last):
  File "$ROOT/train.py", line 5, in <module>
    ${STATEMENT}RuntimeError: mat1 and mat2 shapes cannot be multiplied (8x3 and 4x5)
`,
    };
    const { uri, result } = await inspectInTerminal(files, "bash run.sh");
    assert.match(result.message, /replaces `PYTHONPATH`/);
    assert.deepEqual(await getHints(uri), []);
  });

  /** Connects `notebook` to a real IPython kernel, in place of the Jupyter extension. */
  async function connectKernel(notebook, directory) {
    const child = spawn(python, [path.join(repo, "test/editor/support/kernel.py")], { cwd: directory });
    const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    const sendRequest = async (request) => {
      child.stdin.write(`${JSON.stringify(request)}\n`);
      return JSON.parse((await replies.next()).value);
    };
    const id = path.basename(directory);
    const controller = vscode.notebooks.createNotebookController(id, "jupyter-notebook", "IPython", async (cells) => {
      for (const cell of cells) {
        const execution = controller.createNotebookCellExecution(cell);
        execution.start(Date.now());
        await execution.clearOutput();
        const { order, text, error } = await sendRequest({ code: cell.document.getText() });
        execution.executionOrder = order;
        const items = [vscode.NotebookCellOutputItem.stderr(text), error && vscode.NotebookCellOutputItem.error(error)];
        await execution.appendOutput(items.filter(Boolean).map((item) => new vscode.NotebookCellOutput([item])));
        execution.end(!error, Date.now());
      }
    });
    disposables.push(controller, { dispose: () => child.stdin.end() });
    const selected = waitForEvent("the kernel", controller.onDidChangeSelectedNotebooks);
    await vscode.window.showNotebookDocument(notebook);
    await vscode.commands.executeCommand("notebook.selectKernel", { id, extension: "train-doctor.train-doctor" });
    await selected;
    return { restart: () => sendRequest({}) };
  }

  it("restarts a notebook's kernel, and executes nothing if the restart is declined", async () => {
    const cells = [SETUP, STATEMENT].map((source) => ({ cell_type: "code", source, metadata: {}, outputs: [] }));
    const metadata = { language_info: { name: "python" } };
    const project = makeProject({ "study.ipynb": JSON.stringify({ cells, metadata, nbformat: 4, nbformat_minor: 4 }) });
    const notebook = await vscode.workspace.openNotebookDocument(project.uri("study.ipynb"));
    const kernel = await connectKernel(notebook, project.directory);
    let acceptsRestart = false;
    disposables.push(
      vscode.commands.registerCommand("jupyter.restartkernel", () => acceptsRestart && kernel.restart()),
    );
    await vscode.commands.executeCommand("notebook.execute");
    const { uri } = notebook.cellAt(1).document;
    const action = await findAction(uri, (await waitForDiagnostic(uri)).range, /^Rerun with inspection/);
    const getExecutionOrders = () => notebook.getCells().map(({ executionSummary }) => executionSummary.executionOrder);

    await executeAction(action);
    assert.deepEqual(getExecutionOrders(), [1, 2]);
    assert.match((await invokeChatTool()).reruns[0].message, /has not restarted/);

    acceptsRestart = true;
    const ended = waitForEvent("the rerun", runs.onDidEnd, (run) => run.incidents.length > 0);
    await executeAction(action);
    await ended;
    assert.deepEqual(getExecutionOrders(), [2, 3]);
    assert.deepEqual(await getHints(uri), EXPECTED_HINTS);
    assert.equal((await invokeChatTool()).reruns[0].result, "located");
  });
});
