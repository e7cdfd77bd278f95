import assert from "node:assert/strict";
import * as vscode from "vscode";
import { getDiagnostics, waitUntil } from "../support/wait.ts";
import { createModelFailure, OUT_OF_MEMORY } from "./projects.ts";
import { executeAction, findAction, listActions, pushLog, resetWorkbench } from "./surfaces.ts";

const LOG = OUT_OF_MEMORY["train.py.replay"];
const { onDidChangeDiagnostics } = vscode.languages;

describe("the line that must change", () => {
  afterEach(resetWorkbench);
  const waitForFix = (uri, line) =>
    waitUntil(
      `an Information diagnostic on line index ${line}`,
      () => getDiagnostics(uri, { isFix: true }).find(({ range }) => range.start.line === line),
      onDidChangeDiagnostics,
    );

  it("gets a diagnostic after the error, which follows edits and goes when the fix is applied", async () => {
    const { project, tracked } = await pushLog(OUT_OF_MEMORY, LOG);
    const uri = project.uri("train.py");
    assert.equal(getDiagnostics(project.uri("model.py")).length, 1);
    assert.deepEqual(getDiagnostics(uri, { isFix: true }), []);
    const { code, relatedInformation } = await waitForFix(uri, 8);
    assert.deepEqual([code, relatedInformation[0].location.uri.path], ["memory.gpu", tracked.location.uri.path]);

    const edit = new vscode.WorkspaceEdit();
    edit.insert(uri, new vscode.Position(0, 0), "import os\n");
    await vscode.workspace.applyEdit(edit);
    await executeAction(await findAction(uri, (await waitForFix(uri, 9)).range, /^Lower/));
    assert.deepEqual(getDiagnostics(uri, { isFix: true }), []);
  });

  it("can be in a launch script, and goes when the failure is dismissed", async () => {
    const files = { ...OUT_OF_MEMORY, "run.sh": "BS=128\npython train.py --batch-size $BS\n" };
    const { project, runs, tracked } = await pushLog(files, LOG, "bash run.sh");
    const uri = project.uri("run.sh");
    await findAction(uri, (await waitForFix(uri, 0)).range, /^Lower/);
    runs.dismiss(tracked);
    assert.deepEqual(getDiagnostics(uri, { isFix: true }), []);
  });
});

describe("Fix with chat", () => {
  const setChatDisabled = (isDisabled) =>
    vscode.workspace.getConfiguration("chat").update("disableAIFeatures", isDisabled, true);
  before(function () {
    // Older editors have no such setting.
    if (vscode.workspace.getConfiguration("chat").inspect("disableAIFeatures")?.defaultValue === undefined) this.skip();
  });
  beforeEach(() => setChatDisabled(false));
  afterEach(() => setChatDisabled(true).then(resetWorkbench));

  for (const [name, log, isDisabled] of [
    ["beside a safe fix", LOG, false],
    ["if the chat is disabled", createModelFailure("ValueError: rejected"), true],
  ]) {
    it(`is not offered ${name}`, async () => {
      await setChatDisabled(isDisabled);
      const { location } = (await pushLog(OUT_OF_MEMORY, log)).tracked;
      const titles = (await listActions(location.uri, location.range)).map(({ title }) => title);
      assert.deepEqual([titles.includes("Explain this failure"), titles.includes("Fix with chat")], [true, false]);
    });
  }

  it("opens the chat with the redacted diagnosis, unsent", async () => {
    const token = `hf_${"aB3dE6gH9".repeat(4).slice(0, 34)}`;
    const { location } = (await pushLog(OUT_OF_MEMORY, createModelFailure(`ValueError: rejected ${token}`))).tracked;
    const action = await findAction(location.uri, location.range, /^Fix with chat$/);
    const { executeCommand } = vscode.commands;
    let request;
    vscode.commands.executeCommand = (id, ...values) =>
      id === "workbench.action.chat.open" ? ([request] = values) : executeCommand(id, ...values);
    try {
      await executeAction(action);
    } finally {
      vscode.commands.executeCommand = executeCommand;
    }
    assert.equal(request.isPartialQuery, true);
    assert.match(request.query, /model\.py:7[^]*ValueError: rejected/);
    assert.ok(!request.query.includes(token));
  });
});
