import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { chmodSync, cpSync, existsSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import path from "node:path";
import * as vscode from "vscode";
import { LogViewer } from "../../../src/editor/panel/log-viewer.ts";
import { openTerminal, typeCommand } from "../support/terminal.ts";
import { waitForDiagnostic } from "../support/wait.ts";
import { repo } from "../support/workspace.ts";
import { createFailureLog, KIND, useProject, waitForRun } from "./support.ts";

describe("requested logs and real set-ups", () => {
  const t = useProject();
  const diagnose = (name) => vscode.commands.executeCommand("trainDoctor.diagnoseLogFile", t.project.uri(name));

  const CONTAINERS = {
    "run.log.zst": "zstd run.log",
    "run.log.xz": "xz run.log",
    "run.log.bz2": "bzip2 run.log",
    "logs.zip": "python -m zipfile -c logs.zip run.log",
    "logs.tar.gz": "tar czf logs.tar.gz run.log",
    "export.json": "true",
    "export.csv": "true",
  };
  for (const [name, command] of Object.entries(CONTAINERS)) {
    it(`reads ${name}`, async () => {
      const log = createFailureLog(t.project);
      t.project.write({
        "run.log": log,
        "export.json": JSON.stringify(
          log.split("\n").map((textPayload) => ({ textPayload })),
          null,
          2,
        ),
        "export.csv": `timestamp,message\n1,"${log.replaceAll('"', '""')}"\n`,
      });
      execSync(command, { cwd: t.project.directory });
      await diagnose(name);
      await t.waitForIncident();
    });
  }

  it("reads the .err of a .out, and links to the line in the .err", async () => {
    t.project.write({ "job-4182.out": "step 1\n".repeat(40), "job-4182.err": createFailureLog(t.project) });
    await diagnose("job-4182.out");
    const tracked = await t.waitForIncident();
    // This is what the panel does with a click on a log link.
    await LogViewer.prototype.show.call({}, tracked, tracked.diagnosis.incident.error, undefined);
    const { document, selection } = vscode.window.activeTextEditor;
    assert.deepEqual([path.basename(document.uri.path), selection.start.line + 1], ["job-4182.err", 7]);
  });

  it("names the muted kind of a log's failure", async () => {
    await t.set("mutedKinds", ["cuda.*"]);
    const { seen } = t.answerMessages();
    t.project.write({ "muted.txt": createFailureLog(t.project) });
    await diagnose("muted.txt");
    assert.deepEqual([seen.length, seen[0].includes(KIND), t.count()], [1, true, 0]);
  });

  it("explains the saved failure of a %%time cell, on its own line", async () => {
    const evalue = "CUDA error: an illegal memory access was encountered";
    const traceback = [
      "RuntimeError                              Traceback (most recent call last)",
      "Cell In[2], line 1",
      "----> 1 get_ipython().run_cell_magic('time', '', 'x = 1\\n\\nmodel(x)\\nprint(x)\\n')",
      "",
      "File <timed exec>:3",
      "      1 'Could not get source, probably due dynamically evaluated source code.'",
      `RuntimeError: ${evalue}`,
    ];
    const outputs = [{ output_type: "error", ename: "RuntimeError", evalue, traceback }];
    const source = "%%time\nx = 1\n\nmodel(x)\nprint(x)";
    const cells = [{ cell_type: "code", execution_count: 2, metadata: {}, source, outputs }];
    t.project.write({ "timed.ipynb": JSON.stringify({ cells, metadata: {}, nbformat: 4, nbformat_minor: 4 }) });
    const notebook = await vscode.workspace.openNotebookDocument(t.project.uri("timed.ipynb"));
    await vscode.window.showNotebookDocument(notebook);
    void vscode.commands.executeCommand("trainDoctor.explain");
    assert.equal((await waitForDiagnostic(notebook.cellAt(0).document.uri)).range.start.line + 1, 4);
  });

  it("keeps the diagnostic of another configuration in another terminal", async () => {
    const runInNewTerminal = async (command) => {
      const terminal = await openTerminal(t.project.directory);
      const started = waitForRun(t.runs, terminal);
      const { release } = await typeCommand(terminal, command);
      await release();
      await t.waitForEnd(await started);
    };
    await runInNewTerminal("python train.py --config a.yaml");
    await t.waitForIncident();
    await runInNewTerminal("python train.py --config b.yaml --fine");
    assert.equal(t.listIncidents().length, 1);
    await runInNewTerminal("python train.py --config a.yaml --fine");
    assert.equal(t.listIncidents().length, 0);
  });

  it("expands ~ in pythonPath", async () => {
    t.project.write({ interpreter: `#!/bin/sh\ntouch '${t.project.path("started")}'\n` });
    chmodSync(t.project.path("interpreter"), 0o755);
    await t.set("pythonPath", `~/${path.relative(homedir(), t.project.path("interpreter"))}`);
    await vscode.commands.executeCommand("trainDoctor.checkEnvironment");
    assert.ok(existsSync(t.project.path("started")));
  });

  it("opens model.py with its diagnostic, as `npm start` does", async () => {
    cpSync(path.join(repo, "examples"), t.project.directory, { recursive: true });
    const { openSample } = createRequire(path.join(repo, "package.json"))("./scripts/start-extension/extension.cjs");
    await openSample(t.project.uri(""));
    const { path: modelPath } = t.project.uri("model.py");
    assert.equal((await waitForDiagnostic(t.project.uri("model.py"))).range.start.line + 1, 13);
    assert.ok(vscode.window.tabGroups.all.some(({ tabs }) => tabs.some(({ input }) => input?.uri?.path === modelPath)));
  });
});
