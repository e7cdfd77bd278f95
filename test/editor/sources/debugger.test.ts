import assert from "node:assert/strict";
import * as vscode from "vscode";
import { closeTerminal } from "../support/terminal.ts";
import { waitForEvent, waitUntil } from "../support/wait.ts";
import { python } from "../support/workspace.ts";
import { useProject } from "./support.ts";

describe("debugger source", () => {
  const t = useProject();

  /** Runs train.py under the real debugpy, and returns the session's run once it has ended. */
  async function debug(options) {
    const started = waitForEvent("the session's run", t.runs.onDidStart, (run) => run.source === "debugger");
    const program = t.project.path("train.py");
    const configuration = {
      type: "debugpy",
      request: "launch",
      name: "Train",
      python,
      program,
      cwd: t.project.directory,
    };
    const [folder] = vscode.workspace.workspaceFolders;
    assert.ok(await vscode.debug.startDebugging(folder, { ...configuration, ...options }, { noDebug: true }));
    const run = await started;
    await t.waitForEnd(run);
    return run;
  }

  it("reads the Debug Console, with the launch configuration as the command", async () => {
    const run = await debug({ console: "internalConsole", args: ["--name", "first try"] });
    assert.equal((await t.waitForIncident()).run, run);
    assert.match(run.context.command, /^python \S+train\.py'? --name 'first try'$/);
    await debug({ console: "internalConsole", args: ["--fine"] });
    assert.deepEqual(t.listIncidents(), []);
  });

  it("gives one incident for a session that also uses the terminal", async () => {
    const others = [];
    const listener = t.runs.onDidStart((run) => others.push(run));
    t.later(() => listener.dispose());
    await debug({ console: "integratedTerminal", redirectOutput: true });
    // Only in a local window does the debugger's terminal have shell integration, and so a run of its own.
    const hasFailed = (run) => run.source !== "terminal" || !run.isLive || run.allIncidents.length > 0;
    await waitUntil("the terminal's copy", () => others.every(hasFailed), t.runs.onDidChange, t.runs.onDidEnd);
    for (const terminal of [...vscode.window.terminals]) await closeTerminal(terminal);
    for (const run of others.filter(({ source }) => source === "terminal")) await t.waitForEnd(run);
    await t.waitForIncident();
    assert.equal(t.listIncidents().length, 1);
    assert.equal(t.listIncidents()[0].run.rerunTerminal, undefined);
  });

  it("offers the scrollback of a failed session whose terminal cannot be read", async function () {
    if (!vscode.env.remoteName) this.skip();
    const messages = t.answerMessages();
    const offered = waitForEvent("the offer", messages.onDidShow, (message) => message.includes("none of its output"));
    await debug({ console: "integratedTerminal" });
    assert.match(await offered, /debug session/);
  });
});
