import assert from "node:assert/strict";
import * as vscode from "vscode";
import { useAutoSave } from "../support/auto-save.ts";
import { waitForDiagnostic, waitForNoDiagnostics } from "../support/wait.ts";
import { ILLEGAL_ACCESS, OUT_OF_MEMORY } from "../views/projects.ts";
import {
  findAction,
  invokeChatTool,
  pushLog,
  getHover,
  executeAction,
  readText,
  resetWorkbench,
} from "../views/surfaces.ts";

const LOWER = /^Lower .* from 64 to 16/;
const { executeCommand } = vscode.commands;

async function createFailure(files = OUT_OF_MEMORY) {
  const { project, tracked } = await pushLog(files, files["train.py.replay"]);
  return { project, uri: tracked.location.uri, range: tracked.location.range };
}

async function replaceText(uri, range, text) {
  const edit = new vscode.WorkspaceEdit();
  edit.replace(uri, range, text);
  assert.ok(await vscode.workspace.applyEdit(edit));
}

async function assertFixIsOfferedAgain(uri, range) {
  await waitForDiagnostic(uri);
  assert.equal((await findAction(uri, range, LOWER)).command.command, "trainDoctor.applyFix");
  assert.deepEqual((await invokeChatTool()).reruns, []);
}

describe("reverting an edit", () => {
  afterEach(resetWorkbench);

  describe("with Auto Save on", () => {
    useAutoSave();

    it("restores the diagnostic and the fix on Undo, and hides them on Redo", async () => {
      const { uri, range } = await createFailure();
      await executeAction(await findAction(uri, range, LOWER));
      await waitForNoDiagnostics(uri);
      await executeCommand("undo");
      await assertFixIsOfferedAgain(uri, range);
      await executeCommand("redo");
      await waitForNoDiagnostics(uri);
      assert.equal((await invokeChatTool()).reruns.length, 1);
    });

    it("restores the diagnostic when a typed character is deleted, or its deleted line is restored", async () => {
      const { uri, range } = await createFailure();
      await vscode.window.showTextDocument(uri);
      await replaceText(uri, new vscode.Range(range.end, range.end), "x");
      await waitForNoDiagnostics(uri);
      await replaceText(uri, new vscode.Range(range.end, range.end.translate(0, 1)), "");
      await waitForDiagnostic(uri);

      await replaceText(uri, new vscode.Range(range.start.line - 1, 0, range.start.line + 1, 0), "");
      await waitForNoDiagnostics(uri);
      await executeCommand("undo");
      assert.deepEqual((await waitForDiagnostic(uri)).range, range);
    });

    it("restores the diagnostic at its line when inserted lines are undone", async () => {
      const { uri, range } = await createFailure(ILLEGAL_ACCESS);
      await executeAction(await findAction(uri, range, /^Set CUDA_LAUNCH_BLOCKING/));
      await waitForNoDiagnostics(uri);
      await executeCommand("undo");
      assert.deepEqual((await waitForDiagnostic(uri)).range, range);
    });
  });

  describe("before Auto Save has run", () => {
    useAutoSave(600_000);

    it("restores the diagnostic and the fix on Don't Save", async () => {
      const { project, uri, range } = await createFailure();
      await vscode.window.showTextDocument(project.uri("train.py"));
      await executeAction(await findAction(uri, range, LOWER));
      await waitForNoDiagnostics(uri);
      await executeCommand("workbench.action.revertAndCloseActiveEditor");
      await assertFixIsOfferedAgain(uri, range);
      assert.equal(await readText(project.uri("train.py")), OUT_OF_MEMORY["train.py"]);
      assert.match((await getHover(uri, range.start)).value, /\*\*Safe fix/);
    });
  });
});
