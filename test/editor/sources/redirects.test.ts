import assert from "node:assert/strict";
import { appendFileSync, readFileSync } from "node:fs";
import * as vscode from "vscode";
import { openTerminal, typeCommand } from "../support/terminal.ts";
import { waitUntil } from "../support/wait.ts";
import { createFailureLog, KIND, TRAIN, useProject } from "./support.ts";

const SCRIPTS = {
  "foreground.sh": 'NAME=tune\nmkdir -p logs\npython train.py > "logs/$NAME-$$.log" 2>&1\necho done\n',
  "background.sh": "nohup python train.py > job.log 2>&1 &\necho $! > job.pid\n",
};
const COMMANDS = [
  "nohup python train.py > run_$(date +%s).log 2>&1 &",
  "python train.py > $LOG 2>&1",
  "for seed in 1 2; do python train.py > seed_$seed.log 2>&1; done",
  "bash foreground.sh",
  "bash background.sh",
];

(process.platform === "linux" ? describe : describe.skip)("redirected output", () => {
  const t = useProject();
  const listRuns = () => t.runs.listRuns().filter((run) => run.context.cwd === t.project.directory);
  const waitForRuns = (description, predicate) =>
    waitUntil(description, () => predicate(listRuns()), t.runs.onDidChange, t.runs.onDidEnd);
  beforeEach(() => t.project.write({ ...SCRIPTS, "train.py": `${TRAIN}def load():\n    import torch\n` }));

  it("follows computed names, loops and launch scripts, each as one failed run", async () => {
    const terminal = await openTerminal(t.project.directory, { LOG: "named.log" });
    for (const command of COMMANDS) {
      await typeCommand(terminal, command);
      await t.waitForIncident();
      await waitForRuns(`${command} to end`, (runs) => runs.every((run) => !run.isLive));
      assert.deepEqual(
        listRuns().map((run) => [run.label, run.incidents.length]),
        [[command, 1]],
      );
      t.runs.clear();
    }
  });

  it("finds a file that only the process names, and ends its one run after kill -9", async () => {
    t.project.write({ "deep/er/.keep": "" });
    const terminal = await openTerminal(t.project.directory, { LOG: "deep/er/output" });
    for (const target of ["$LOG", "plain.log"]) {
      const command = `python train.py --after never > ${target} 2>&1 & echo $! > job.pid`;
      await (
        await typeCommand(terminal, command)
      ).ended;
      try {
        await waitForRuns("the run", (runs) => runs.length === 1 && runs[0].source === "file" && runs[0].isLive);
      } finally {
        process.kill(Number(readFileSync(t.project.path("job.pid"), "utf8")), "SIGKILL");
      }
      await waitForRuns("the run to end", (runs) => runs.length === 1 && !runs[0].isLive);
      t.runs.clear();
    }
  });

  it("does not attribute the shell's notice of a killed job to the next command", async () => {
    const terminal = await openTerminal(t.project.directory, {});
    t.project.write({ "notice.py": 'import torch\nprint("[1]+  Killed                  python old.py")\n' });
    const ended = waitUntil("the run", (run) => run?.label === "python notice.py" && run, t.runs.onDidEnd);
    await typeCommand(terminal, "python notice.py");
    assert.deepEqual((await ended).incidents, []);
  });

  it("applies changed rules and muted kinds to a followed log", async () => {
    await t.set("mutedKinds", [KIND]);
    const started = waitUntil("the run", (run) => run?.source === "file" && run, t.runs.onDidStart);
    t.project.write({ "a.progress": createFailureLog(t.project) });
    await t.set("logFiles.patterns", [t.project.path("*.progress")]);
    const run = await started;
    await t.set("mutedKinds", []);
    await t.waitForIncident();
    await t.set("rules", [{ id: "quota", match: "quota of the team", title: "Quota" }]);
    appendFileSync(t.project.path("a.progress"), "gpu$ python other.py\nquota of the team exceeded\n");
    const hasCustomKind = () => run.incidents.some(({ diagnosis }) => diagnosis.incident.kind === "custom.quota");
    await waitUntil("the custom rule", hasCustomKind, t.runs.onDidChange);
  });

  it("reports every invalid rule and unknown kind when it is set", async () => {
    const { showWarningMessage } = vscode.window;
    const shown = new vscode.EventEmitter();
    let text = "";
    vscode.window.showWarningMessage = async (message) => shown.fire((text += message));
    t.later(() => (vscode.window.showWarningMessage = showWarningMessage));
    await t.set("rules", [{ id: "first-rule" }, { id: "second-rule" }]);
    await t.set("mutedKinds", ["cudnn.*", "memory.gpu", "memory.gpus"]);
    await waitUntil("the warning", () => text.includes("memory.gpus"), shown.event);
    assert.deepEqual(text.match(/"[\w.*-]+"/g), ['"first-rule"', '"second-rule"', '"memory.gpus"']);
  });
});
