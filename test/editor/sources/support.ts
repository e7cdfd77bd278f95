import assert from "node:assert/strict";
import * as vscode from "vscode";
import { closeTerminal } from "../support/terminal.ts";
import { getDiagnostics, waitUntil, waitForDiagnostic } from "../support/wait.ts";
import { getExtensionApi, makeProject } from "../support/workspace.ts";

export const KIND = "cuda.illegal-access";
const MESSAGE = "CUDA error: an illegal memory access was encountered";

/** Fails on line 6 unless given `--fine`. With `--after FILE` it first waits for that file. */
export const TRAIN = `import os, sys, time


def step():
    if "--fine" not in sys.argv:
        raise RuntimeError("${MESSAGE}")


while "--after" in sys.argv and not os.path.exists(sys.argv[sys.argv.index("--after") + 1]):
    time.sleep(0.02)
print("epoch 1", flush=True)
step()
`;

/** What TRAIN prints when it fails. */
export function createFailureLog(project, script = "train.py") {
  return `epoch 1
Traceback (most recent call last):
  File "${project.path(script)}", line 12, in <module>
    step()
  File "${project.path(script)}", line 6, in step
    raise RuntimeError("${MESSAGE}")
RuntimeError: ${MESSAGE}
`;
}

/** Gives each test of a suite a project with TRAIN in it, and leaves the window as it was found. */
export function useProject() {
  const state = {};
  const undo = [];
  state.set = async (name, value) => {
    const update = (to) =>
      vscode.workspace.getConfiguration("trainDoctor").update(name, to, vscode.ConfigurationTarget.Global);
    undo.push(() => update(undefined));
    await update(value);
  };
  /** Records information messages, and presses the given button of those that have it. */
  state.answerMessages = (button) => {
    const original = vscode.window.showInformationMessage;
    const seen = [];
    const shown = new vscode.EventEmitter();
    vscode.window.showInformationMessage = async (message, ...buttons) => {
      seen.push(message);
      shown.fire(message);
      return buttons.find((each) => each === button);
    };
    undo.push(() => (vscode.window.showInformationMessage = original));
    return { seen, onDidShow: shown.event };
  };
  state.later = (action) => undo.push(action);
  /** The runs of this test's project, newest first. */
  state.listIncidents = () =>
    state.runs
      .listActiveIncidents()
      .filter((tracked) => tracked.location?.uri.path.startsWith(state.project.uri("").path));
  state.waitForIncident = async (script = "train.py") => {
    const diagnostic = await waitForDiagnostic(state.project.uri(script), ({ code }) => (code.value ?? code) === KIND);
    assert.equal(diagnostic.range.start.line + 1, 6);
    return state.listIncidents().find((tracked) => tracked.location.uri.path.endsWith(script));
  };
  state.waitForEnd = (run) => waitUntil("the run to end", () => !run.isLive, state.runs.onDidEnd);
  state.count = (script = "train.py") => getDiagnostics(state.project.uri(script)).length;
  beforeEach(async () => {
    state.project = makeProject({ "train.py": TRAIN });
    state.runs = await (await getExtensionApi()).runs();
  });
  afterEach(async () => {
    for (const action of undo.splice(0).reverse()) await action();
    for (const terminal of [...vscode.window.terminals]) await closeTerminal(terminal);
    await vscode.workspace.saveAll(false);
    await vscode.commands.executeCommand("workbench.action.closeAllEditors");
    state.runs.clear();
  });
  return state;
}

/** The run of the next command in this terminal. Call it before typing. */
export function waitForRun(runs, terminal) {
  return waitUntil("a run to start", (run) => run?.terminal === terminal && run, runs.onDidStart);
}
