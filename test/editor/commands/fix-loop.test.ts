import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import * as vscode from "vscode";
import { createSimulatedProject, SIMULATED_ENV, TRAIN_SCRIPT } from "../../support/simulated-torch.ts";
import { useAutoSave } from "../support/auto-save.ts";
import { openTerminal, typeCommand } from "../support/terminal.ts";
import { getDiagnostics, waitForDiagnostic, waitForEvent, waitForNoDiagnostics, waitUntil } from "../support/wait.ts";
import { getExtensionApi, makeProject } from "../support/workspace.ts";
import { readText, resetWorkbench } from "../views/surfaces.ts";

const setDefault = (size) => TRAIN_SCRIPT.replace("default=64", `default=${size}`);
const WAITS_FOR_INPUT = 'if size < 64: open("ready", "w").close(); input()';

describe("Fix until it runs", () => {
  let runs;
  before(async () => (runs = await (await getExtensionApi()).runs()));
  afterEach(resetWorkbench);

  async function startLoop(statements, command = "python train.py") {
    const project = makeProject(createSimulatedProject(...statements));
    const terminal = await openTerminal(project.directory, SIMULATED_ENV);
    const ended = waitForEvent("the first run", runs.onDidEnd, (run) => run.terminal === terminal);
    await typeCommand(terminal, command);
    const [{ id }] = (await ended).incidents;
    const finished = vscode.commands.executeCommand("trainDoctor.fixUntilItRuns", id);
    const readFile = (name) => readFileSync(project.path(name), "utf8");
    const readSizes = () => readFile("sizes.txt").trim().split("\n").map(Number);
    return { project, terminal, id, finished, readFile, readSizes, uri: project.uri("train.py") };
  }

  async function waitUntilReady(project) {
    const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(project.directory, "ready"));
    await waitUntil(
      "the rerun to wait for input",
      () => existsSync(project.path("ready")),
      watcher.onDidCreate,
      runs.onDidChange,
    );
    watcher.dispose();
  }

  describe("with Auto Save on", () => {
    useAutoSave();
    it("lowers a batch that is ten times too large", async () => {
      const { finished, readFile, readSizes, uri } = await startLoop(["allocate(size, 6)"]);
      await finished;
      assert.deepEqual([readSizes().at(-1) <= 6, readFile("train.py")], [true, setDefault(readSizes().at(-1))]);
      await waitForNoDiagnostics(uri);
      assert.deepEqual(getDiagnostics(uri, { isFix: true }), []);
    });
  });

  it("changes a flag repeatedly in a command that is piped to tee", async () => {
    const command = "python train.py --batch-size 40 2>&1 | tee output.txt";
    const { finished, readFile, readSizes } = await startLoop(["allocate(size, 4)"], command);
    await finished;
    assert.deepEqual([readSizes().at(-1) <= 4, readFile("train.py")], [true, TRAIN_SCRIPT]);
  });

  it("reverts and saves if no batch size helps, and the diagnostic stays", async () => {
    const { finished, readFile, readSizes, uri } = await startLoop(["allocate(size, 0)"]);
    await finished;
    assert.deepEqual([readSizes().at(-1), readFile("train.py")], [1, TRAIN_SCRIPT]);
    assert.equal((await waitForDiagnostic(uri)).range.start.line, 10);
  });

  it("keeps a value that the user types during a rerun", async () => {
    const { project, terminal, finished, readSizes, uri } = await startLoop([WAITS_FOR_INPUT, "allocate(size, 6)"]);
    await waitUntilReady(project);
    const edit = new vscode.WorkspaceEdit();
    edit.replace(uri, new vscode.Range(6, 54, 6, 56), "24");
    await vscode.workspace.applyEdit(edit);
    terminal.sendText("");
    await finished;
    assert.deepEqual([readSizes().length, await readText(uri)], [2, setDefault(24)]);
  });

  for (const [name, stop] of [
    ["Ctrl+C", ({ terminal }) => terminal.sendText("\x03", false)],
    ["cancellation", ({ id }) => vscode.commands.executeCommand("trainDoctor.stopFixing", id)],
  ]) {
    it(`stops at ${name}`, async () => {
      const loop = await startLoop([WAITS_FOR_INPUT, "allocate(size, 6)"]);
      await waitUntilReady(loop.project);
      await stop(loop);
      await loop.finished;
      const sizes = loop.readSizes();
      assert.deepEqual([sizes.length, loop.readFile("train.py")], [2, setDefault(sizes[1])]);
    });
  }
});
