import assert from "node:assert/strict";
import path from "node:path";
import * as vscode from "vscode";
import { waitForEvent, waitUntil } from "../support/wait.ts";
import { createFailureLog, useProject } from "./support.ts";

/** Older editors deliver none of some tasks' output, and which ones varies from one time to the next. */
const ALWAYS_DELIVERS = Number(vscode.version.split(".")[1]) >= 114;
const COMMAND = "python train.py --after go";

describe("task source", () => {
  const t = useProject();
  const executions = {
    process: (options) => new vscode.ProcessExecution("python", COMMAND.split(" ").slice(1), options),
    shell: (options) => new vscode.ShellExecution(COMMAND, options),
  };

  for (const [name, execution] of Object.entries(executions)) {
    it(`marks a failed ${name} task, through its scrollback where nothing was delivered`, async () => {
      const messages = t.answerMessages("Diagnose terminal contents");
      const cwd = "${workspaceFolder}/" + path.basename(t.project.directory);
      const [folder] = vscode.workspace.workspaceFolders;
      const task = new vscode.Task({ type: name }, folder, `train ${name}`, "tests", execution({ cwd }));
      const running = waitForEvent("the task's process", vscode.tasks.onDidStartTaskProcess);
      const ended = waitForEvent("the task's end", vscode.tasks.onDidEndTask);
      await vscode.tasks.executeTask(task);
      await running;
      t.project.write({ go: "" });
      await ended;
      const { run } = await t.waitForIncident();
      await t.waitForEnd(run);
      const offers = messages.seen.filter((message) => message.includes("none of its output"));
      if (run.source === "text" && !ALWAYS_DELIVERS) {
        assert.equal(offers.length, 1);
        return waitForExplanation();
      }
      assert.deepEqual([run.source, run.label, run.context.command], ["task", `train ${name}`, COMMAND]);
      assert.equal(vscode.Uri.file(run.context.cwd).path, t.project.uri("").path);
      assert.deepEqual(offers, []);
    });
  }

  it("does not report missing output for a task that redirects it", async () => {
    const { seen } = t.answerMessages();
    const execution = new vscode.ShellExecution("python train.py --after go > task.log 2>&1", {
      cwd: t.project.directory,
    });
    const task = new vscode.Task(
      { type: "shell" },
      vscode.workspace.workspaceFolders[0],
      "redirected",
      "tests",
      execution,
    );
    t.project.write({ go: "" });
    const ended = waitForEvent("the task's run", t.runs.onDidEnd, ({ source }) => source === "task");
    const exited = waitForEvent("the task's end", vscode.tasks.onDidEndTask);
    await vscode.tasks.executeTask(task);
    await Promise.all([ended, exited]);
    // The worker answers in order, so this returns after the inspection that precedes the notice.
    await t.runs.preview(createFailureLog(t.project));
    assert.deepEqual(seen, []);
  });

  function waitForExplanation() {
    const { tabGroups } = vscode.window;
    const isOpen = () =>
      tabGroups.all.some(({ tabs }) => tabs.some(({ input }) => input instanceof vscode.TabInputWebview));
    return waitUntil("the explanation", isOpen, tabGroups.onDidChangeTabs);
  }
});
