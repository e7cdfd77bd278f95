import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import * as vscode from "vscode";
import { openTerminal, typeCommand } from "../support/terminal.ts";
import { waitForDiagnostic, waitUntil } from "../support/wait.ts";
import { createFailureLog, useProject } from "./support.ts";

describe("SLURM jobs", () => {
  const t = useProject();
  const formatRecord = (fields, logPath) =>
    `${fields} Command=${t.project.path("job.sh")} WorkDir=${t.project.path("")} StdOut=${t.project.path(logPath)}\n`;

  beforeEach(() => {
    const programs = {
      // The delay stands for the controller's latency. VS Code can lose the output of a command that ends at once.
      "bin/sbatch": "#!/bin/sh\nsleep 0.5\necho Submitted batch job 71\n",
      "bin/scontrol": `#!/bin/sh\ncat '${t.project.path("jobs.txt")}'\n`,
      "bin/sacct": "#!/bin/sh\nexit 1\n",
    };
    t.project.write({ ...programs, "job.sh": "#!/bin/bash\n#SBATCH --output=missing/%j.out\npython train.py\n" });
    for (const name of Object.keys(programs)) chmodSync(t.project.path(name), 0o755);
    const { PATH } = process.env;
    process.env.PATH = `${t.project.path("bin")}:${PATH}`;
    t.later(() => (process.env.PATH = PATH));
  });

  it("diagnoses an array by its id, and offers to resubmit the failed task", async () => {
    const formatTask = (index, state) =>
      formatRecord(`JobId=8${index} ArrayJobId=80 ArrayTaskId=${index} JobName=a JobState=${state}`, "task-%a.txt");
    t.project.write({
      "jobs.txt": formatTask(0, "COMPLETED ExitCode=0:0") + formatTask(1, "FAILED ExitCode=1:0"),
      "task-1.txt": createFailureLog(t.project),
    });
    const { seen } = t.answerMessages("Resubmit failed tasks");
    await vscode.commands.executeCommand("trainDoctor.diagnoseSlurmJob", "80");
    const { run } = await t.waitForIncident();
    assert.equal(run.context.command, "sbatch --array=1 job.sh");
    assert.match(seen.join(), /1 of 2 failed at \S*train\.py:6/);
    await waitUntil("a terminal", () => vscode.window.terminals.length > 0, vscode.window.onDidOpenTerminal);
  });

  it("follows a submitted job that ends without a log", async () => {
    t.project.write({
      "jobs.txt": formatRecord(
        "JobId=71 JobName=a JobState=FAILED Reason=JobLaunchFailure ExitCode=0:53",
        "missing/71.out",
      ),
    });
    await typeCommand(await openTerminal(t.project.directory, {}), "bin/sbatch job.sh");
    const { range } = await waitForDiagnostic(
      t.project.uri("job.sh"),
      ({ code }) => (code.value ?? code) === "system.job-status",
    );
    assert.equal(range.start.line + 1, 2);
  });
});
