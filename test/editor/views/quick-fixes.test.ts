import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import * as vscode from "vscode";
import { getDiagnostics, waitUntil, waitForDiagnostic, waitForNoDiagnostics } from "../support/wait.ts";
import { makeProject } from "../support/workspace.ts";
import {
  createModelFailure,
  FORKED_WORKERS,
  ILLEGAL_ACCESS,
  LONG_SEQUENCES,
  MANY_PROPOSALS,
  OUT_OF_MEMORY,
  STICKY_NOTEBOOK,
} from "./projects.ts";
import {
  findAction,
  listActions,
  runFailingCommand,
  pushLog,
  getHover,
  executeAction,
  readText,
  resetWorkbench,
} from "./surfaces.ts";

describe("marks, hovers and quick fixes", () => {
  afterEach(resetWorkbench);

  it("marks and explains an asynchronous error, and sets CUDA_LAUNCH_BLOCKING in one undo step", async () => {
    const { uri, diagnostic } = await runFailingCommand(ILLEGAL_ACCESS, "python train.py", "train.py");
    assert.equal(diagnostic.code, "cuda.illegal-access");
    assert.deepEqual(diagnostic.range, new vscode.Range(6, 4, 6, 31));
    assert.doesNotMatch(diagnostic.message, /\n/);
    assert.deepEqual(
      diagnostic.relatedInformation.map(({ location }) => location.range.start.line),
      [9],
    );

    const { value: hover } = await getHover(uri, diagnostic.range.start);
    assert.match(hover, /errors are asynchronous/);
    assert.match(hover, /Likely causes\*\*\n1\. /);
    assert.match(hover, /\[Set CUDA.?_LAUNCH.?_BLOCKING=1 in [^\]]*train\.py\]\(command:trainDoctor\.applyFix\?/);
    assert.ok(!hover.includes(diagnostic.message));

    await executeAction(await findAction(uri, diagnostic.range, /^Set CUDA_LAUNCH_BLOCKING=1 in \S*train\.py$/));
    assert.match(await readText(uri), /^""".*"""\n+import os\n[^]*CUDA_LAUNCH_BLOCKING.*"1".*\n+import torch\n/);
    await waitForNoDiagnostics(uri);

    await vscode.commands.executeCommand("undo");
    const isRestored = async () => (await readText(uri)) === ILLEGAL_ACCESS["train.py"];
    await waitUntil("one undo to restore the file", isRestored, vscode.workspace.onDidChangeTextDocument);
  });

  it("sets num_workers=0 on the training loader of a run that left no frame", async () => {
    const { uri, diagnostic } = await runFailingCommand(FORKED_WORKERS, "python finetune.py", "finetune.py");
    assert.equal(diagnostic.code, "cuda.fork-init");
    assert.equal(diagnostic.range.start.line, 6);

    await executeAction(await findAction(uri, diagnostic.range, /^Set num_workers=0 in \S*finetune\.py$/));
    assert.match(await readText(uri), /train_set, shuffle=True, num_workers=0, batch_size=16\)/);
    await waitForNoDiagnostics(uri);
  });

  it("lowers NUM_PROPOSALS in the unsaved buffer of the config that the run used, and shows it", async () => {
    const command = "python train_net.py --config-file configs/long.yaml";
    const { project, uri, diagnostic } = await runFailingCommand(MANY_PROPOSALS, command, "head.py");
    const title = /^Lower NUM_PROPOSALS from 4000 to 2000 in \S*configs\/dense\.yaml$/;
    const action = await findAction(uri, diagnostic.range, title);
    const config = project.uri("configs/dense.yaml");
    const comment = new vscode.WorkspaceEdit();
    comment.insert(config, new vscode.Position(0, 0), "# Typed after the fix was offered.\n");
    await vscode.workspace.applyEdit(comment);

    await findAction(config, new vscode.Range(3, 0, 3, 0), title);
    assert.deepEqual(await listActions(config, new vscode.Range(1, 0, 1, 0)), []);
    await vscode.window.showTextDocument(uri);
    await executeAction(action);

    const expected = MANY_PROPOSALS["configs/dense.yaml"].replace("4000", "2000");
    assert.equal(await readText(config), `# Typed after the fix was offered.\n${expected}`);
    assert.equal(readFileSync(config.fsPath, "utf8"), MANY_PROPOSALS["configs/dense.yaml"]);
    const isShown = ({ document, selection }) => document.uri.path === config.path && selection.start.line === 3;
    const { onDidChangeVisibleTextEditors, onDidChangeTextEditorSelection } = vscode.window;
    const shown = () => vscode.window.visibleTextEditors.some(isShown);
    await waitUntil("the change to be shown", shown, onDidChangeVisibleTextEditors, onDidChangeTextEditorSelection);
    await waitForNoDiagnostics(uri);
  });

  it("applies a fix once when it is chosen twice", async () => {
    const { project, tracked } = await pushLog(OUT_OF_MEMORY, OUT_OF_MEMORY["train.py.replay"]);
    const action = await findAction(tracked.location.uri, tracked.location.range, /^Lower .* from 64 to 16/);
    await Promise.all([executeAction(action), executeAction(action)]);
    await executeAction(action);
    assert.equal(await readText(project.uri("train.py")), OUT_OF_MEMORY["train.py"].replace("=64", "=16"));
  });

  it("offers to take a debugging switch out again, with no failure", async () => {
    const { tracked } = await pushLog(ILLEGAL_ACCESS, ILLEGAL_ACCESS["train.py.replay"]);
    const { uri, range } = tracked.location;
    await executeAction(await findAction(uri, range, /^Set CUDA_LAUNCH_BLOCKING/));
    const line = (await readText(uri)).split("\n").findIndex((text) => text.includes("CUDA_LAUNCH_BLOCKING"));
    const at = new vscode.Range(line, 0, line, 0);
    const [removal] = await vscode.commands.executeCommand("vscode.executeCodeActionProvider", uri, at);
    await vscode.workspace.applyEdit(removal.edit);
    assert.doesNotMatch(await readText(uri), /CUDA_LAUNCH_BLOCKING/);
  });

  it("offers to remove a debugging flag from a shell script", async () => {
    const uri = makeProject({ "run.sh": "#!/bin/bash\nCUDA_LAUNCH_BLOCKING=1 python train.py\n" }).uri("run.sh");
    await vscode.workspace.openTextDocument(uri);
    const range = new vscode.Range(1, 0, 1, 0);
    const [removal] = await vscode.commands.executeCommand("vscode.executeCodeActionProvider", uri, range);
    await vscode.workspace.applyEdit(removal.edit);
    assert.equal(await readText(uri), "#!/bin/bash\npython train.py\n");
  });

  it("does not prefer an unsafe fix, and shows its unconfirmed precondition in the hover", async () => {
    const { tracked, runs } = await pushLog(LONG_SEQUENCES, LONG_SEQUENCES["train.py.replay"]);
    const { uri, range } = tracked.location;
    assert.ok(!(await findAction(uri, range, /^Lower --max-length/)).isPreferred);
    const { unconfirmed } = (await runs.getRemedies(tracked)).find(({ id }) => id === "lower-size");
    const { value } = await getHover(uri, range.start);
    assert.ok(value.replaceAll("\\", "").includes(`**Unsafe fix.** Not confirmed: ${unconfirmed[0]}`), value);
  });

  it("edits a notebook's cell, and offers a kernel restart after a sticky error", async () => {
    const uri = makeProject({ "study.ipynb": JSON.stringify(STICKY_NOTEBOOK) }).uri("study.ipynb");
    const notebook = await vscode.workspace.openNotebookDocument(uri);
    await vscode.commands.executeCommand("trainDoctor.diagnoseLogFile", uri);
    const [imports, failing] = notebook.getCells().map(({ document }) => document);
    const { range } = await waitForDiagnostic(failing.uri);
    await vscode.window.showNotebookDocument(notebook);
    const isDrawn = () => vscode.window.visibleTextEditors.some(({ document }) => document === failing);
    await waitUntil("the cell to be drawn", isDrawn, vscode.window.onDidChangeVisibleTextEditors);
    assert.match((await getHover(failing.uri, range.start)).value, /until the kernel restarts/);

    const restarted = [];
    const jupyter = vscode.commands.registerCommand("jupyter.restartkernel", (target) => restarted.push(target));
    await executeAction(await findAction(failing.uri, range, /^Restart the kernel$/)).finally(() => jupyter.dispose());
    assert.deepEqual(
      restarted.map(({ notebookEditor }) => notebookEditor.notebookUri.path),
      [uri.path],
    );

    await executeAction(await findAction(failing.uri, range, /^Set CUDA_LAUNCH_BLOCKING=1 in .*cell 1$/));
    assert.match(imports.getText(), /CUDA_LAUNCH_BLOCKING[^]*import torch/);
    await notebook.save();
  });

  it("keeps links in a log's text from acting in the hover", async () => {
    const link = "[see](command:trainDoctor.clear)";
    const { tracked } = await pushLog(
      OUT_OF_MEMORY,
      createModelFailure(`ValueError: \` ${link} <b>x</b> https://example.com`),
    );
    const hover = await getHover(tracked.location.uri, tracked.location.range.start);
    const outsideCode = hover.value.replace(/\\.|(`+)(?!`).*?(?<!`)\1(?!`)/g, "");
    assert.ok(hover.value.includes("trainDoctor.clear"));
    assert.doesNotMatch(outsideCode, /\]\(command:trainDoctor\.clear|<b>|https:/);
    assert.ok(!hover.isTrusted.enabledCommands.includes("trainDoctor.clear"));
  });

  it("dismisses one failure, and clears the rest", async () => {
    const first = (await pushLog(OUT_OF_MEMORY, OUT_OF_MEMORY["train.py.replay"])).tracked.location;
    const second = (await pushLog(ILLEGAL_ACCESS, ILLEGAL_ACCESS["train.py.replay"])).tracked.location;
    await executeAction(await findAction(first.uri, first.range, /^Dismiss/));
    await waitForNoDiagnostics(first.uri);
    assert.equal(getDiagnostics(second.uri).length, 1);
    await vscode.commands.executeCommand("trainDoctor.clear");
    await waitForNoDiagnostics(second.uri);
  });
});
