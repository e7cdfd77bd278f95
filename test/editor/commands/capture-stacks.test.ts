import assert from "node:assert/strict";
import path from "node:path";
import * as vscode from "vscode";
import { openTerminal, typeCommand } from "../support/terminal.ts";
import { waitForDiagnostic, waitForNoDiagnostics, waitUntil } from "../support/wait.ts";
import { getExtensionApi, makeProject, repo } from "../support/workspace.ts";
import { resetWorkbench } from "../views/surfaces.ts";

const SCRIPT = `import sys, time
if False:
    import torch
for step in range(12):
    print(f"step {step} loss 0.5", flush=True)
    time.sleep(0.3)
sys.stdin.readline()
print("step 12 loss 0.4", flush=True)
sys.stdin.readline()
`;
const PROBE_ENV = { PYTHONPATH: path.join(repo, "src/probe"), PYTHONDONTWRITEBYTECODE: "1" };

(process.platform === "linux" ? describe : describe.skip)("Capture stacks", () => {
  let clockTimer;
  afterEach(() => {
    clearInterval(clockTimer);
    delete performance.now;
    return resetWorkbench();
  });

  it("marks the line of a stalled run, until its progress resumes", async () => {
    const runs = await (await getExtensionApi()).runs();
    const project = makeProject({ "train.py": SCRIPT });
    const terminal = await openTerminal(project.directory, PROBE_ENV);
    const { execution, release } = await typeCommand(terminal, "python train.py");
    let output = "";
    for await (const chunk of execution.read()) if ((output += chunk).includes("step 11")) break;
    const run = runs.listRuns().find((candidate) => candidate.terminal === terminal);
    assert.ok(!run.isStalled);

    // The clock advances in growing steps, so that a late chunk cannot prevent the stall.
    const getTime = performance.now.bind(performance);
    let offsetMs = 0;
    performance.now = () => getTime() + offsetMs;
    clockTimer = setInterval(() => (offsetMs = 2 * offsetMs + 60_000), 500);
    await waitUntil("the run to stall", () => run.isStalled, runs.onDidChange);
    clearInterval(clockTimer);
    assert.deepEqual(run.incidents, []);

    await vscode.commands.executeCommand("trainDoctor.captureStacks", run.id);
    const { range, severity } = await waitForDiagnostic(project.uri("train.py"));
    assert.deepEqual([range.start.line, severity, run.isLive], [6, vscode.DiagnosticSeverity.Warning, true]);

    terminal.sendText("");
    await waitForNoDiagnostics(project.uri("train.py"));
    assert.equal(run.isStalled, false);
    assert.equal(await release(), 0);
  });
});
