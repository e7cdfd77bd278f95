import assert from "node:assert/strict";
import { appendFileSync, chmodSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import * as vscode from "vscode";
import { createTempDirectory } from "../../support/files.ts";
import { openTerminal, typeCommand } from "../support/terminal.ts";
import { waitUntil, waitForNoDiagnostics } from "../support/wait.ts";
import { createFailureLog, waitForRun, TRAIN, useProject } from "./support.ts";

describe("log file source", () => {
  const t = useProject();

  it("follows a redirection as part of the command's own run, each time it is run", async () => {
    const terminal = await openTerminal(t.project.directory);
    for (const target of ["> out.txt 2>&1", "> out.txt 2>&1", "2>&1 | tee out.txt"]) {
      const started = waitForRun(t.runs, terminal);
      const { release } = await typeCommand(terminal, `python train.py ${target}`);
      const run = await started;
      await waitUntil("the run's diagnostic", () => run.incidents[0]?.location, t.runs.onDidChange);
      await release();
      await t.waitForEnd(run);
      assert.deepEqual(t.listIncidents(), run.incidents, target);
      assert.equal(run.incidents.length, 1, target);
    }
  });

  it("follows a job in the background, and takes its diagnostic away when the script runs again", async () => {
    const terminal = await openTerminal(t.project.directory, {});
    await (
      await typeCommand(terminal, "nohup python train.py --after go &")
    ).ended;
    t.project.write({ go: "" });
    const { run } = await t.waitForIncident();
    assert.equal(run.source, "file");
    assert.match(run.context.command, /^nohup python train\.py/);
    await typeCommand(terminal, "python train.py --fine");
    await waitForNoDiagnostics(t.project.uri("train.py"));
  });

  it("follows the logs that a submitted job names, as one run", async function () {
    if (process.platform === "win32") this.skip();
    const job = "#!/bin/bash\n#SBATCH -J tune\n#SBATCH -o logs/%x-%j.out\n#SBATCH -e logs/%x-%j.err\npython train.py\n";
    t.project.write({
      "job.sh": job,
      "logs/tune-7000.err": "",
      "bin/sbatch": "#!/bin/sh\necho Submitted batch job 7001\n",
    });
    chmodSync(t.project.path("bin/sbatch"), 0o755);
    const terminal = await openTerminal(t.project.directory, {});
    const started = waitForRun(t.runs, terminal);
    await typeCommand(terminal, "bin/sbatch job.sh");
    await t.waitForEnd(await started);
    t.project.write({ "logs/tune-7001.out": "epoch 0\n", "logs/tune-7001.err": "" });
    appendFileSync(t.project.path("logs/tune-7001.err"), createFailureLog(t.project));
    const { run } = await t.waitForIncident();
    assert.equal(run.context.command, "bin/sbatch job.sh");
    assert.equal(t.runs.listRuns().filter((each) => each.source === "file" && each.incidents.length > 0).length, 1);
  });

  it("follows a glob from the settings outside the workspace, through a truncation", async () => {
    const directory = createTempDirectory({ "a.progress": createFailureLog(t.project) });
    await t.set("logFiles.patterns", [path.join(directory, "*.progress").replaceAll("\\", "/")]);
    await t.waitForIncident();
    t.project.write({ [path.relative(t.project.directory, path.join(directory, "a.progress"))]: "epoch 1 again\n" });
    await waitForNoDiagnostics(t.project.uri("train.py"));
  });

  it("diagnoses a directory with gzip and UTF-16 logs on request, and says when there is no failure", async () => {
    const messages = t.answerMessages();
    t.project.write({
      "other.py": TRAIN,
      "kept/first.log.gz": gzipSync(createFailureLog(t.project)),
      "kept/second.txt": Buffer.from(`\uFEFF${createFailureLog(t.project, "other.py")}`, "utf16le"),
      "fine.log": "epoch 1 loss 0.3\n",
    });
    await vscode.commands.executeCommand("trainDoctor.diagnoseLogFile", t.project.uri("kept"));
    await t.waitForIncident();
    await t.waitForIncident("other.py");
    assert.deepEqual(messages.seen, []);
    await vscode.commands.executeCommand("trainDoctor.diagnoseLogFile", t.project.uri("fine.log"));
    assert.match(messages.seen[0], /no failure/);
  });
});
