import assert from "node:assert/strict";
import * as vscode from "vscode";
import { createFailureLog, useProject } from "../sources/support.ts";
import { openTerminal, typeCommand } from "../support/terminal.ts";
import { getDiagnostics, waitUntil, waitForDiagnostic, waitForNoDiagnostics } from "../support/wait.ts";

describe("the life of a diagnostic", () => {
  const t = useProject();

  async function report(text, start = {}) {
    const sink = t.runs.startRun({
      source: "terminal",
      label: "test",
      context: { cwd: t.project.directory },
      ...start,
    });
    await sink.push(text);
    await sink.end(1);
    return sink.run;
  }

  async function edit(change) {
    const edits = new vscode.WorkspaceEdit();
    change(edits, t.project.uri("train.py"));
    assert.ok(await vscode.workspace.applyEdit(edits));
  }

  it("follows edits above it, and goes when its line is edited", async () => {
    const uri = t.project.uri("train.py");
    const [tracked] = (await report(createFailureLog(t.project))).incidents;
    await edit((edits) => edits.insert(uri, new vscode.Position(5, 0), "        # one\n        # two\n"));
    const moved = await waitForDiagnostic(uri, ({ range }) => range.start.line === 7);
    assert.equal(moved.relatedInformation[0].location.range.start.line, 13);
    await edit((edits) => edits.insert(uri, moved.range.end, "\n"));
    await edit((edits) => edits.delete(uri, new vscode.Range(0, 0, 1, 0)));
    await waitForDiagnostic(uri, ({ range }) => range.start.line === 6);
    await edit((edits) => edits.insert(uri, new vscode.Position(6, 14), "My"));
    await waitForNoDiagnostics(uri);
    assert.deepEqual(tracked.run.incidents, [tracked]);
  });

  it("is placed in the unsaved text", async () => {
    await edit((edits, uri) => edits.insert(uri, new vscode.Position(0, 0), "\n\n\n"));
    const [tracked] = (await report(createFailureLog(t.project))).incidents;
    assert.equal(tracked.location.range.start.line + 1, 9);
  });

  it("stays while another run of the script is live, and goes with the next one", async () => {
    const [first, second] = [await openTerminal(t.project.directory), await openTerminal(t.project.directory)];
    const failing = await typeCommand(first, "python train.py");
    const tracked = await t.waitForIncident();
    const started = waitUntil("the second run", (run) => run?.terminal === second && run, t.runs.onDidStart);
    const passing = await typeCommand(second, "python train.py --fine");
    const run = await started;
    await Promise.all([failing.release(), passing.release()]);
    await Promise.all([t.waitForEnd(tracked.run), t.waitForEnd(run)]);
    assert.equal(tracked.isActive, true);
    await typeCommand(second, "python ./train.py --fine --epochs 2");
    await waitForNoDiagnostics(t.project.uri("train.py"));
  });

  it("goes when dismissed or cleared, and a live run does not bring it back", async () => {
    for (const remove of [(tracked) => t.runs.dismiss(tracked), () => t.runs.clear()]) {
      const sink = t.runs.startRun({ source: "terminal", label: "test", context: {} });
      await sink.push(createFailureLog(t.project));
      remove(await t.waitForIncident());
      await sink.push(createFailureLog(t.project));
      await sink.end(1);
      assert.deepEqual(sink.run.incidents, []);
      await waitForNoDiagnostics(t.project.uri("train.py"));
    }
  });

  it("marks a plain exception only in a run that uses a framework, unless a setting says otherwise", async () => {
    t.project.write({ "plain.py": "import os\n{}['a']\n", "model.py": "import torch\n{}['a']\n" });
    const marked = () => ["plain.py", "model.py"].filter((name) => getDiagnostics(t.project.uri(name)).length > 0);
    const waitForIncidented = (names) =>
      waitUntil(String(names), () => String(marked()) === String(names), vscode.languages.onDidChangeDiagnostics);
    for (const name of ["plain.py", "model.py"]) {
      const frame = `  File "${t.project.path(name)}", line 2, in <module>\n    {}['a']`;
      await report(`Traceback (most recent call last):\n${frame}\nKeyError: 'a'\n`);
    }
    await waitForIncidented(["model.py"]);
    await t.set("pythonExceptions", "all");
    await waitForIncidented(["plain.py", "model.py"]);
    await t.set("pythonExceptions", "off");
    await waitForIncidented([]);
  });
});
