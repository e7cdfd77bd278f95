import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import * as vscode from "vscode";
import { waitForEvent } from "../support/wait.ts";
import { getExtensionApi, makeProject, repo } from "../support/workspace.ts";
import { findAction, runFailingCommand, getHover, executeAction, resetWorkbench } from "../views/surfaces.ts";

const RESUMABLE = readFileSync(`${repo}/test/fixtures/torch/resume-flag.py`, "utf8");
const NOT_RESUMABLE = RESUMABLE.replaceAll("resume", "pretrained");

describe("A rerun after a checkpoint was saved", () => {
  const { showWarningMessage } = vscode.window;
  let runs, questions, isConfirmed;
  before(async () => (runs = await (await getExtensionApi()).runs()));
  beforeEach(() => {
    [questions, isConfirmed] = [[], false];
    vscode.window.showWarningMessage = async (message, options, label) => {
      if (!options?.modal) return undefined;
      questions.push(message);
      return isConfirmed ? label : undefined;
    };
  });
  afterEach(async () => {
    vscode.window.showWarningMessage = showWarningMessage;
    await resetWorkbench();
  });

  async function runUntilFailure(script) {
    const { terminal, uri, diagnostic } = await runFailingCommand(
      { "train.py": script },
      "python train.py",
      "train.py",
    );
    const ended = waitForEvent("the run to end", runs.onDidEnd, (run) => run.terminal === terminal);
    terminal.sendText("");
    await ended;
    return { uri, range: diagnostic.range, action: await findAction(uri, diagnostic.range, /^Apply and rerun/) };
  }

  async function startRerun(action) {
    const started = waitForEvent("the rerun", runs.onDidStart, (run) => run.source === "terminal");
    await executeAction(action);
    return started;
  }

  it("shows the checkpoint in the hover, and resumes without asking", async () => {
    const { uri, range, action } = await runUntilFailure(RESUMABLE);
    assert.match((await getHover(uri, range.start)).value, /last\.pt.{1,10}step 900/);
    assert.equal((await startRerun(action)).context.command, "python train.py --resume last.pt");
    assert.deepEqual(questions, []);
  });

  it("asks first if the program cannot resume, and changes nothing until the user confirms", async () => {
    const { uri, action } = await runUntilFailure(NOT_RESUMABLE);
    const rerunStarts = [];
    const listener = runs.onDidStart((run) => rerunStarts.push(run));
    await executeAction(action);
    listener.dispose();
    assert.match(questions[0], /last\.pt \(step 900\)/);
    assert.deepEqual(rerunStarts, []);
    assert.equal((await vscode.workspace.openTextDocument(uri)).getText(), NOT_RESUMABLE);

    isConfirmed = true;
    assert.equal((await startRerun(action)).context.command, "python train.py");
    assert.equal(questions.length, 2);
  });

  it("offers to remove the argument that a fix added", async () => {
    const script = 'trainer.fit(model, ckpt_path="last.ckpt" if os.path.exists("last.ckpt") else None)\n';
    const document = await vscode.workspace.openTextDocument(makeProject({ "train.py": script }).uri("train.py"));
    const range = new vscode.Range(0, 25, 0, 25);
    const actions = await vscode.commands.executeCommand("vscode.executeCodeActionProvider", document.uri, range);
    await vscode.workspace.applyEdit(actions.find(({ title }) => title.startsWith("Stop resuming")).edit);
    assert.equal(document.getText(), "trainer.fit(model)\n");
  });
});
