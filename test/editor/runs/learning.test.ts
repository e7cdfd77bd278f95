import assert from "node:assert/strict";
import * as vscode from "vscode";
import { NO_STEP_PROGRAM, STEPPING_PROGRAM } from "../../support/no-step.ts";
import { useProject, waitForRun } from "../sources/support.ts";
import { openTerminal, typeCommand } from "../support/terminal.ts";
import { waitForDiagnostic } from "../support/wait.ts";

describe("a run that does not learn", () => {
  const t = useProject();

  it("has a warning while it is live, only if the source confirms a cause", async () => {
    t.project.write({ "stepping.py": STEPPING_PROGRAM, "train.py": NO_STEP_PROGRAM });
    const terminal = await openTerminal(t.project.directory);
    const started = waitForRun(t.runs, terminal);
    await typeCommand(terminal, "echo | python stepping.py");
    const healthyRun = await started;
    await t.waitForEnd(healthyRun);
    assert.deepEqual(healthyRun.incidents, []);

    await typeCommand(terminal, "python train.py");
    const { code, severity, range, message } = await waitForDiagnostic(t.project.uri("train.py"));
    assert.deepEqual(
      [code.value ?? code, severity, range.start.line + 1],
      ["learning.flat-loss", vscode.DiagnosticSeverity.Warning, 6],
    );
    assert.match(message, /step\(\)/);
    assert.equal(t.listIncidents()[0].run.isLive, true);
  });
});
