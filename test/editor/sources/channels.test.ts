import assert from "node:assert/strict";
import * as vscode from "vscode";
import { waitUntil, waitForNoDiagnostics } from "../support/wait.ts";
import { createFailureLog, TRAIN, useProject } from "./support.ts";

describe("output channel source", () => {
  const t = useProject();

  function createChannel(name, options) {
    const channel = vscode.window.createOutputChannel(name, options);
    t.later(() => channel.dispose());
    return channel;
  }

  function untilShown(text) {
    const isIt = (document) => document.uri.scheme === "output" && document.getText().includes(text);
    const { onDidChangeTextDocument, onDidOpenTextDocument } = vscode.workspace;
    const find = () => vscode.workspace.textDocuments.some(isIt);
    return waitUntil("the channel's text", find, onDidChangeTextDocument, onDidOpenTextDocument);
  }

  it("reads a hidden channel, does not read it again when shown, and starts afresh when it is cleared", async () => {
    t.project.write({ "other.py": TRAIN });
    const channel = createChannel("Runner: hidden");
    channel.append(createFailureLog(t.project));
    const tracked = await t.waitForIncident();
    assert.equal(tracked.run.source, "channel");
    channel.show(true);
    await untilShown(t.project.path("train.py"));
    channel.append(`[Running] python other.py\n${createFailureLog(t.project, "other.py")}`);
    await t.waitForIncident("other.py");
    assert.equal(tracked.diagnosis.incident.count, 1);
    await untilShown(t.project.path("other.py"));
    channel.replace(createFailureLog(t.project, "other.py"));
    await waitForNoDiagnostics(t.project.uri("train.py"));
    const isNew = (each) => each.run !== tracked.run;
    await waitUntil("the new run's diagnostic", () => t.listIncidents().find(isNew), t.runs.onDidChange);
    assert.equal(t.listIncidents().length, 1);
  });

  it("reads the text that a log channel already holds when it is shown", async () => {
    const channel = createChannel("Trainer", { log: true });
    channel.info(createFailureLog(t.project));
    channel.show(true);
    assert.equal((await t.waitForIncident()).run.label, "Trainer");
  });

  it("passes over tooling and excluded channels", async () => {
    await t.set("outputChannels.exclude", ["Secret*"]);
    const started = [];
    const listener = t.runs.onDidStart((run) => started.push(run.label));
    t.later(() => listener.dispose());
    for (const name of ["Jedi Language Server", "Secret runs"]) {
      const channel = createChannel(name);
      channel.append(`${name} has started\n`);
      channel.show(true);
      await untilShown(name);
    }
    createChannel("Open runs").append(createFailureLog(t.project));
    await t.waitForIncident();
    assert.deepEqual(
      started.filter((name) => /Jedi|runs$/.test(name)),
      ["Open runs"],
    );
  });
});
