import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import * as vscode from "vscode";
import { useAutoSave } from "../support/auto-save.ts";
import { closeTerminal } from "../support/terminal.ts";
import { waitForNoDiagnostics, waitForEvent, waitUntil, waitForDiagnostic } from "../support/wait.ts";
import { getExtensionApi } from "../support/workspace.ts";
import { createModelFailure, ILLEGAL_ACCESS, createIllegalAccessLog, OUT_OF_MEMORY } from "../views/projects.ts";
import {
  findAction,
  listActions,
  invokeChatTool,
  runFailingCommand,
  pushLog,
  getHover,
  executeAction,
  resetWorkbench,
} from "../views/surfaces.ts";

const BAD_VIEW = `import torch

features = torch.ones(2, 3).t()
print(features.view(6))
`;

describe("Apply and rerun", () => {
  let runs;
  before(async () => (runs = await (await getExtensionApi()).runs()));
  useAutoSave();
  afterEach(resetWorkbench);

  /** Lets the command that is holding in the terminal exit. */
  async function finish(terminal) {
    const ended = waitForEvent("the run to end", runs.onDidEnd, (run) => run.terminal === terminal);
    terminal.sendText("");
    return ended;
  }

  /** Performs the action, and returns the run that it started. */
  async function startRerun(action) {
    const started = waitForEvent("the rerun", runs.onDidStart, (run) => run.source === "terminal");
    await executeAction(action);
    return started;
  }

  const waitForFailure = (run) => waitUntil("the rerun's failure", () => run.incidents[0], runs.onDidChange);
  const getLatestResult = async () => (await invokeChatTool()).reruns[0];

  it("saves the edit, repeats the command in its terminal, reports that real PyTorch passed, and restores the diagnostic on Undo", async () => {
    const { terminal, uri, diagnostic } = await runFailingCommand(
      { "train.py": BAD_VIEW },
      "python train.py 'a b'",
      "train.py",
    );
    await finish(terminal);
    const run = await startRerun(await findAction(uri, diagnostic.range, /^Apply and rerun: .*reshape/));
    assert.equal(readFileSync(uri.fsPath, "utf8"), BAD_VIEW.replace(".view", ".reshape"));
    assert.equal(run.terminal, terminal);
    assert.equal(run.context.command, "python train.py 'a b'");
    assert.equal((await getLatestResult()).result, "running");
    await finish(terminal);
    assert.equal((await getLatestResult()).result, "passed");

    await waitForNoDiagnostics(uri);
    await vscode.window.showTextDocument(uri);
    await vscode.commands.executeCommand("undo");
    assert.deepEqual((await waitForDiagnostic(uri)).range, diagnostic.range);
    await vscode.commands.executeCommand("redo");
    await waitForNoDiagnostics(uri);
  });

  it("goes back to the run's directory, reports the same failure, and prefers the next step down", async () => {
    const files = Object.fromEntries(Object.entries(OUT_OF_MEMORY).map(([name, text]) => [`my job/${name}`, text]));
    const { terminal, uri, diagnostic } = await runFailingCommand(
      files,
      "cd 'my job' && python train.py",
      "my job/model.py",
    );
    const moved = () => terminal.shellIntegration.cwd.path.endsWith("my job");
    await finish(terminal);
    await waitUntil("the shell's new directory", moved, vscode.window.onDidChangeTerminalShellIntegration);
    assert.ok((await findAction(uri, diagnostic.range, /^Lower .* from 64 to 16/)).isPreferred);

    await waitForFailure(await startRerun(await findAction(uri, diagnostic.range, /^Apply and rerun: Lower/)));
    await finish(terminal);
    assert.equal((await getLatestResult()).result, "same");
    const { range } = await waitForDiagnostic(uri);
    assert.ok((await findAction(uri, range, /^Lower .* from 16 to 4/)).isPreferred);
  });

  it("changes a flag of the command instead of a file, and reports a different failure", async () => {
    const { project, terminal, uri, diagnostic } = await runFailingCommand(
      OUT_OF_MEMORY,
      "python train.py --batch-size 8",
      "model.py",
    );
    await finish(terminal);
    project.write({ "train.py.replay": createModelFailure("KeyError: 'label'") });
    const run = await startRerun(await findAction(uri, diagnostic.range, /^Rerun.* from 8 to 2/));
    assert.equal(run.context.command, "python train.py --batch-size 2");
    assert.equal(readFileSync(project.path("train.py"), "utf8"), OUT_OF_MEMORY["train.py"]);
    await waitForFailure(run);
    await finish(terminal);
    assert.equal((await getLatestResult()).result, "different");
  });

  it("moves the diagnostic to the true line, without its caveat, after one rerun with launch blocking", async () => {
    const { project, terminal, uri, diagnostic } = await runFailingCommand(
      ILLEGAL_ACCESS,
      "python train.py",
      "train.py",
    );
    await finish(terminal);
    project.write({ "train.py.replay": createIllegalAccessLog("table(tokens)", "") });
    const run = await startRerun(await findAction(uri, diagnostic.range, /^Rerun .*CUDA_LAUNCH_BLOCKING/));
    assert.equal(run.context.command, "CUDA_LAUNCH_BLOCKING=1 python train.py");
    const { range } = await waitForDiagnostic(uri, (moved) => moved.range.start.line === 5);
    assert.doesNotMatch((await getHover(uri, range.start)).value, /errors are asynchronous/);
    await finish(terminal);
    assert.equal((await getLatestResult()).result, "located");
  });

  it("shows the command when the terminal is busy or gone", async () => {
    const { terminal, uri, diagnostic } = await runFailingCommand(OUT_OF_MEMORY, "python train.py", "model.py");
    const action = await findAction(uri, diagnostic.range, /^Apply and rerun/);
    for (const reason of [/busy/, /closed/]) {
      await executeAction(action);
      const { result, message, command } = await getLatestResult();
      assert.deepEqual([result, command], ["not-run", "python train.py"]);
      assert.match(message, reason);
      await closeTerminal(terminal);
    }
  });

  it("follows a job that the user submits again into its log", async () => {
    const { project, tracked } = await pushLog(
      { ...OUT_OF_MEMORY, "job.sh": "#!/bin/bash\npython train.py\n" },
      OUT_OF_MEMORY["train.py.replay"],
      "sbatch job.sh",
    );
    const { context } = tracked.run;
    await executeAction(await findAction(tracked.location.uri, tracked.location.range, /^Lower/));
    const document = await vscode.workspace.openTextDocument(project.uri("train.py"));
    await document.save();
    // `save` returns early if it overlaps with Auto Save.
    await waitUntil(
      "the file to be saved",
      () => !document.isDirty,
      vscode.workspace.onDidChangeTextDocument,
      vscode.workspace.onDidSaveTextDocument,
    );
    const start = (source) =>
      runs.startRun({ source, label: "job", statusMask: "submitted", context: { ...context, exitCode: undefined } });

    await start(tracked.run.source).end(0);
    assert.equal((await getLatestResult()).result, "submitted");
    const log = start("file");
    await log.push(OUT_OF_MEMORY["train.py.replay"].replaceAll("$ROOT", project.directory));
    await waitForFailure(log.run);
    await log.end();
    assert.equal((await getLatestResult()).result, "same");
  });

  it("never repeats a viewer", async () => {
    const files = { ...OUT_OF_MEMORY, "old.log": OUT_OF_MEMORY["train.py.replay"].replaceAll("$ROOT/", "") };
    const { uri, diagnostic } = await runFailingCommand(files, "tail -n 50 -f old.log", "model.py");
    const commands = (await listActions(uri, diagnostic.range)).map(({ command }) => command);
    assert.ok(!commands.some(({ command }) => command === "trainDoctor.applyAndRerun"));

    const fix = commands.find(({ command }) => command === "trainDoctor.applyFix");
    await vscode.commands.executeCommand("trainDoctor.applyAndRerun", ...fix.arguments);
    const { result, command } = await getLatestResult();
    assert.deepEqual([result, command], ["not-run", undefined]);
  });
});
