import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createTempDirectory } from "../../support/files.ts";
import { openTerminal, typeCommand } from "../support/terminal.ts";
import { waitUntil, waitForNoDiagnostics } from "../support/wait.ts";
import { TRAIN, useProject } from "./support.ts";

/** Fails on line 6 with a traceback of more than 25 lines, whose last frames are in a library. */
const DEEP = `import json, sys
def fail(value):
    return value
def step():
    if "--fine" not in sys.argv:
        json.loads("[", cls=None)
${[..."abcdefgh"].map((name, index) => `def ${name}():\n    ${"abcdefgh"[index - 1] ?? "step"}()`).join("\n")}
print("epoch 1\\n" * 30)
h()
`;

(process.platform === "win32" ? describe.skip : describe)("tmux source", () => {
  const t = useProject();

  /** Starts a server with a 12-row pane, and attaches a terminal to it. */
  async function startTmux(prompt = "gpu$ ") {
    const socket = `${createTempDirectory({})}/socket`;
    const runTmux = (...args) => execFileSync("tmux", ["-S", socket, "-f", "/dev/null", ...args], { encoding: "utf8" });
    const shell = ["-e", "LC_ALL=C.UTF-8", "bash --norc"];
    runTmux("new-session", "-d", "-c", t.project.directory, ...shell);
    t.later(() => runTmux("kill-server"));
    runTmux("resize-window", "-x", "80", "-y", "12");
    const terminal = await openTerminal(t.project.directory, {});
    const attach = () => typeCommand(terminal, `tmux -S ${socket} attach`);
    const client = await attach();
    /** Types `command` in the pane, and returns its run once it has ended. */
    const runInPane = async (command) => {
      const ended = waitUntil(command, (run) => run?.label === command && run, t.runs.onDidEnd);
      terminal.sendText(command);
      return ended;
    };
    await runInPane(`PS1='${prompt}'; python -c pass`);
    return { runTmux, runInPane, attach, client, terminal };
  }

  it("marks the failing line of a traceback that is taller than the pane, 20 times in 20", async () => {
    await t.set("pythonExceptions", "all");
    t.project.write({ "deep.py": DEEP });
    const { runInPane, runTmux } = await startTmux();
    assert.equal(runTmux("display-message", "-p", "#{pane_height}").trim(), "12");
    for (let index = 0; index < 20; index += 1) {
      const run = await runInPane("python deep.py");
      assert.deepEqual(t.listIncidents(), run.incidents);
      const found = run.incidents.map(({ location, diagnosis: { incident } }) => [
        location.range.start.line + 1,
        incident.stacks[0].frames.filter(({ path }) => path.endsWith("deep.py")).length,
      ]);
      assert.deepEqual(found, [[6, 10]], `repetition ${index}`);
    }
  });

  for (const prompt of ["➜  project git:(main) ✗ ", "<my own prompt> :: "]) {
    it(`clears the diagnostic after a passing run under the prompt ${prompt}`, async () => {
      const { runInPane } = await startTmux(prompt);
      for (const command of ["time python train.py --fine", "cd . && python train.py --fine"]) {
        await runInPane("python train.py");
        await t.waitForIncident();
        await runInPane(command);
        await waitForNoDiagnostics(t.project.uri("train.py"));
      }
    });
  }

  it("does not repeat a failure on reattaching, and follows a redirection", async () => {
    t.project.write({ "other.py": TRAIN });
    const { runInPane, runTmux, attach, client } = await startTmux();
    await runInPane("python train.py");
    t.runs.dismiss(await t.waitForIncident());
    runTmux("detach-client");
    await client.ended;
    await attach();
    await runInPane("python other.py > run_$(date +%s).log 2>&1");
    await t.waitForIncident("other.py");
    assert.equal(t.count(), 0);
  });

  it("applies changed rules and muted kinds to an open pane", async () => {
    t.project.write({ "wait.py": "print('epoch 1')\ninput()\nprint('quota of the team exceeded')\ninput()\n" });
    const { terminal } = await startTmux();
    const started = waitUntil("the run", (run) => run?.label === "python wait.py" && run, t.runs.onDidStart);
    terminal.sendText("python wait.py");
    const run = await started;
    await t.set("rules", [{ id: "quota", match: "quota of the team", title: "Quota" }]);
    terminal.sendText("");
    await waitUntil("the incident", () => run.incidents.length === 1, t.runs.onDidChange);
    await t.set("mutedKinds", ["custom.quota"]);
    await waitUntil("the mute", () => run.incidents.length === 0, t.runs.onDidChange);
  });
});
