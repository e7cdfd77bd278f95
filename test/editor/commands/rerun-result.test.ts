import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync } from "node:fs";
import * as vscode from "vscode";
import { useAutoSave } from "../support/auto-save.ts";
import { closeTerminal, openTerminal, typeCommand } from "../support/terminal.ts";
import { getDiagnostics, waitForEvent, waitUntil, waitForDiagnostic, waitForNoDiagnostics } from "../support/wait.ts";
import { getExtensionApi, makeProject } from "../support/workspace.ts";
import { OUT_OF_MEMORY } from "../views/projects.ts";
import { findAction, invokeChatTool, executeAction, resetWorkbench } from "../views/surfaces.ts";

/** Stands in for PyTorch once the replayed failure is removed. It runs `body` when train.py imports it. */
const createTorchModule = (body) => ({ "torch.py": `import os, signal, sys, time\n${body}\n` });
const FINISHES = createTorchModule("os._exit(0)");
const IS_KILLED = createTorchModule("os.kill(os.getpid(), signal.SIGKILL)");
const HANDLES_INTERRUPT = createTorchModule(
  'signal.signal(signal.SIGINT, lambda *_: os._exit(0))\nopen("ready", "w").close()\ntime.sleep(100)',
);

describe("the result of a rerun, with Auto Save on", () => {
  let runs;
  before(async () => (runs = await (await getExtensionApi()).runs()));
  useAutoSave();
  afterEach(resetWorkbench);

  const getResult = async () => (await invokeChatTool()).reruns[0];
  const waitForEnd = (run) => waitUntil("the run to end", () => !run.isLive, runs.onDidEnd);

  /** Runs `command` to its failure, and then replaces the failure with `files`. `setup` is typed first. */
  async function failOnce(command, files, setup) {
    const project = makeProject({
      ...OUT_OF_MEMORY,
      "run.sh": "python train.py\necho done\n",
      "tee.sh": "python train.py 2>&1 | tee train.txt\n",
    });
    const terminal = await openTerminal(project.directory);
    if (setup) await (await typeCommand(terminal, setup)).ended;
    const running = await typeCommand(terminal, command);
    const uri = project.uri("model.py");
    const { range } = await waitForDiagnostic(uri);
    const [{ run }] = runs.listActiveIncidents();
    await running.release();
    await waitForEnd(run);
    rmSync(project.path("train.py.replay"));
    project.write(files);
    return { project, terminal, uri, action: await findAction(uri, range, /^(?:Apply and rerun|Rerun): Lower/) };
  }

  async function startRun(start) {
    const started = waitForEvent("the run to start", runs.onDidStart, ({ label }) => /train\.py|\.sh/.test(label));
    await start();
    return started;
  }

  async function interrupt(terminal, project) {
    const watcher = vscode.workspace.createFileSystemWatcher(new vscode.RelativePattern(project.directory, "ready"));
    await waitUntil("the signal handler", () => existsSync(project.path("ready")), watcher.onDidCreate);
    watcher.dispose();
    terminal.sendText("\x03", false);
  }

  for (const [command, files, expected] of [
    ["python train.py 2>&1 | tee train.txt", IS_KILLED, "different"],
    ["python train.py 2>&1 | tee train.txt", FINISHES, "passed"],
    ["bash tee.sh", IS_KILLED, "unknown"],
    ["python train.py || true", FINISHES, "unknown"],
    ["bash run.sh", FINISHES, "unknown"],
    ["python train.py && echo done", FINISHES, "passed"],
  ]) {
    it(`is ${expected} for ${command}`, async () => {
      const { action } = await failOnce(command, files);
      await waitForEnd(await startRun(() => executeAction(action)));
      assert.equal((await getResult()).result, expected);
    });
  }

  it("is unknown after a handled Ctrl+C, and the diagnostic returns", async () => {
    const { project, terminal, uri, action } = await failOnce("python train.py --batch-size 8", HANDLES_INTERRUPT);
    const run = await startRun(() => executeAction(action));
    await waitForNoDiagnostics(uri);
    await interrupt(terminal, project);
    await waitForEnd(run);
    assert.equal(run.context.exitCode, 0);
    assert.equal((await getResult()).result, "unknown");
    await waitForDiagnostic(uri);
  });

  it("is unknown when the terminal is closed", async () => {
    const { terminal, action } = await failOnce("python train.py", HANDLES_INTERRUPT);
    const run = await startRun(() => executeAction(action));
    await closeTerminal(terminal);
    await waitForEnd(run);
    assert.equal((await getResult()).result, "unknown");
  });

  it("keeps the diagnostic after --help, and clears it after a finished run", async () => {
    const { terminal, uri } = await failOnce("python train.py", FINISHES);
    const help = await startRun(() => typeCommand(terminal, "python train.py --help"));
    await waitForEnd(help);
    assert.deepEqual([help.context.exitCode, getDiagnostics(uri).length], [0, 1]);
    await waitForEnd(await startRun(() => typeCommand(terminal, "python train.py")));
    await waitForNoDiagnostics(uri);
  });

  it("belongs to the rerun when text is half typed at the prompt", async () => {
    const { terminal, action } = await failOnce("python train.py", FINISHES);
    terminal.sendText("python train.py --epo", false);
    const run = await startRun(() => executeAction(action));
    await waitForEnd(run);
    assert.deepEqual([run.context.command, (await getResult()).result], ["python train.py", "passed"]);
  });

  it("asks before it repeats a command line that is not trusted", async () => {
    const { action } = await failOnce("python train.py", FINISHES, "__vsc_nonce=invalid");
    // VS Code refuses to show a modal dialog in tests.
    const { showWarningMessage } = vscode.window;
    const answers = [undefined, "Run"];
    const shownCommands = [];
    vscode.window.showWarningMessage = async (_, options) => {
      if (!options?.modal) return undefined;
      shownCommands.push(options.detail);
      return answers.shift();
    };
    try {
      await executeAction(action);
      assert.equal((await getResult()).result, "not-run");
      await waitForEnd(await startRun(() => executeAction(action)));
    } finally {
      vscode.window.showWarningMessage = showWarningMessage;
    }
    assert.equal((await getResult()).result, "passed");
    assert.deepEqual(
      shownCommands.map((command) => command.endsWith("python train.py")),
      [true, true],
    );
  });

  it("saves the edit each time, although Auto Save also does", async () => {
    for (let round = 0; round < 13; round += 1) {
      const project = makeProject(OUT_OF_MEMORY);
      const sink = runs.startRun({
        source: "task",
        label: "train",
        context: { command: "python train.py", cwd: project.directory },
      });
      await sink.push(OUT_OF_MEMORY["train.py.replay"].replaceAll("$ROOT", project.directory));
      await sink.end(1);
      const [tracked] = sink.run.incidents;
      const [{ key }] = await runs.getRemedies(tracked);
      await vscode.commands.executeCommand("trainDoctor.applyAndRerun", tracked.id, key);
      assert.match((await getResult()).message, /cannot be repeated/, "the rerun step follows the save");
      assert.match(readFileSync(project.path("train.py"), "utf8"), /default=16/);
    }
  });
});
