import assert from "node:assert/strict";
import * as vscode from "vscode";
import { closeTerminal, openTerminal, typeCommand } from "../support/terminal.ts";
import { waitForEvent, waitUntil, waitForNoDiagnostics } from "../support/wait.ts";
import { createFailureLog, KIND, waitForRun, TRAIN, useProject } from "./support.ts";

describe("terminal source", () => {
  const t = useProject();

  /** Runs a command to its end, and returns its run once the last marks are published. */
  async function complete(terminal, command) {
    const started = waitForRun(t.runs, terminal);
    await typeCommand(terminal, command);
    const run = await started;
    await t.waitForEnd(run);
    return run;
  }

  it("reads the file that an instant command names, and nothing that only mentions an error", async () => {
    const log = createFailureLog(t.project);
    t.project.write({ "run.log": log, "notes.py": log, "empty.log": "" });
    const terminal = await openTerminal(t.project.directory);
    for (const command of ["sleep 0.2; cat notes.py; sleep 0.2", "sleep 0.2; diff empty.log run.log; sleep 0.2"]) {
      assert.deepEqual((await complete(terminal, command)).incidents, [], command);
    }
    for (const command of ["cat run.log", "cat run.log", "grep RuntimeError run.log", "tail -n 1 *.log"]) {
      const run = await complete(terminal, command);
      assert.deepEqual(t.listIncidents(), [run.incidents[0]], command);
      assert.equal(run.incidents[0].location.range.start.line + 1, 6);
      assert.equal(run.rerunTerminal, undefined);
    }
  });

  it("reports each run of a sub-shell while it streams", async () => {
    const terminal = await openTerminal(t.project.directory, {});
    await typeCommand(terminal, "PS1='gpu$ ' sh");
    terminal.sendText("python train.py; echo ready; read line; echo 'gpu$ python train.py --fine'");
    const tracked = await t.waitForIncident();
    assert.equal(tracked.run.isLive, true);
    assert.equal(tracked.run.rerunTerminal, undefined);
    terminal.sendText("");
    await waitForNoDiagnostics(t.project.uri("train.py"));
  });

  it("reads tmux's screen, and does not count a redraw", async function () {
    if (process.platform === "win32") this.skip();
    const terminal = await openTerminal(t.project.directory, {});
    const script = [
      "python train.py",
      "while [ ! -e go ]; do sleep 0.02; done",
      "tmux refresh-client",
      "echo 'gpu$ python other.py'",
      "python other.py",
      "read line",
    ];
    t.project.write({ "run.sh": script.join("\n"), "other.py": TRAIN });
    await typeCommand(terminal, "tmux -S socket -f /dev/null new-session 'sh run.sh'");
    try {
      await t.waitForIncident();
      t.project.write({ go: "" });
      await t.waitForIncident("other.py");
      assert.deepEqual(
        t.listIncidents().map((tracked) => tracked.diagnosis.incident.count),
        [1, 1],
      );
    } finally {
      t.project.write({ go: "" });
      terminal.sendText("");
    }
    await t.waitForEnd(t.listIncidents()[0].run);
  });

  it("ends a run whose terminal is closed, and keeps its diagnostic", async () => {
    const terminal = await openTerminal(t.project.directory);
    await typeCommand(terminal, "python train.py");
    const { run } = await t.waitForIncident();
    await closeTerminal(terminal);
    await t.waitForEnd(run);
    assert.equal(t.count(), 1);
  });

  it("is turned off and on without a reload", async () => {
    const terminal = await openTerminal(t.project.directory);
    t.project.write({ "other.py": TRAIN, "other.log": createFailureLog(t.project, "other.py") });
    await t.set("sources.terminal", false);
    await (
      await typeCommand(terminal, "cat other.log")
    ).ended;
    await t.set("sources.terminal", true);
    await typeCommand(terminal, "python train.py");
    await t.waitForIncident();
    assert.equal(t.count("other.py"), 0);
  });

  it("offers the scrollback of a shell with no integration, once, and restores the clipboard", async function () {
    if (process.platform === "win32") this.skip();
    const messages = t.answerMessages();
    const offered = waitForEvent("the offer", messages.onDidShow, (message) =>
      message.includes("no shell integration"),
    );
    const terminal = vscode.window.createTerminal({ shellPath: "/bin/sh", cwd: t.project.directory });
    terminal.show();
    terminal.sendText("python train.py");
    await offered;
    await vscode.env.clipboard.writeText("the user's own text");
    // Nothing tells when this terminal has drawn the failure, so it is asked until it has.
    const isFound = () => t.listIncidents().some((tracked) => tracked.diagnosis.incident.kind === KIND);
    for (const limit = Date.now() + 60_000; !isFound() && Date.now() < limit;) {
      await vscode.commands.executeCommand("trainDoctor.diagnoseTerminal");
    }
    await t.waitForIncident();
    assert.equal(await vscode.env.clipboard.readText(), "the user's own text");
    const second = vscode.window.createTerminal({ shellPath: "/bin/sh" });
    second.sendText("true");
    await waitUntil("input", () => second.state.isInteractedWith, vscode.window.onDidChangeTerminalState);
    assert.equal(messages.seen.filter((message) => message.includes("no shell integration")).length, 1);
  });
});
