import assert from "node:assert/strict";
import * as vscode from "vscode";
import { getDiagnostics, waitUntil } from "../support/wait.ts";
import { createModelFailure, ILLEGAL_ACCESS, OUT_OF_MEMORY } from "../views/projects.ts";
import { SECRET } from "../../unit/redaction/secrets.ts";
import { invokeChatTool, pushLog, readText, resetWorkbench, waitForTab } from "../views/surfaces.ts";

const run = (name, ...values) => vscode.commands.executeCommand(`trainDoctor.${name}`, ...values);

/** The report of the failure that the panel shows. */
async function explained(...values) {
  await run("explain", ...values);
  await waitForTab("Train Doctor");
  return report();
}

async function report() {
  await run("copyReport");
  return vscode.env.clipboard.readText();
}

async function select(uri, selection) {
  const { window } = vscode;
  const editor = await window.showTextDocument(uri, { selection });
  const isSelected = () => window.activeTextEditor === editor && editor.selection.isEqual(selection);
  await waitUntil(
    "the selection",
    isSelected,
    window.onDidChangeActiveTextEditor,
    window.onDidChangeTextEditorSelection,
  );
}

describe("commands", () => {
  beforeEach(resetWorkbench);
  after(resetWorkbench);

  it("explains the selection, else the failure at the cursor, else the latest", async () => {
    const log = "RuntimeError: cuDNN error: CUDNN_STATUS_INTERNAL_ERROR\n";
    const earlier = await pushLog({ ...ILLEGAL_ACCESS, "notes.txt": log }, ILLEGAL_ACCESS["train.py.replay"]);
    await pushLog(OUT_OF_MEMORY, OUT_OF_MEMORY["train.py.replay"]);
    assert.match(await explained(), /`memory\.gpu`/);

    const { uri, range } = earlier.tracked.location;
    await select(uri, range);
    assert.match(await explained(uri), /`cuda\.illegal-access`/);

    const notes = earlier.project.uri("notes.txt");
    await select(notes, new vscode.Range(0, 0, 1, 0));
    assert.match(await explained(), /`cudnn\.internal/);
    assert.deepEqual(getDiagnostics(notes), []);
  });

  it("shows the sample without marking anything", async () => {
    await run("showSample");
    await waitForTab("Train Doctor");
    assert.match(await report(), /`memory\.gpu` at `model\.py:13`[^]*-batch_size: 96/);
    assert.deepEqual((await invokeChatTool()).incidents, []);
  });

  it("leaves home directories and tokens out of the report and the agent's answer", async () => {
    const token = `hf_${"x".repeat(30)}`;
    await pushLog(OUT_OF_MEMORY, createModelFailure(`ValueError: /home/somebody/data refused ${token}`));
    for (const text of [await report(), JSON.stringify(await invokeChatTool())]) {
      assert.match(text, /~\/data refused/);
      assert.doesNotMatch(text, /somebody|hf_x/);
    }
  });

  it("omits a secret beside the edited line from the report and the agent's answer", async () => {
    const source = OUT_OF_MEMORY["train.py"].replace(/^.*\b64\b.*$/m, `$&; os.environ["A_KEY"] = "${SECRET}"`);
    assert.ok(source.includes(SECRET));
    await pushLog({ ...OUT_OF_MEMORY, "train.py": source }, OUT_OF_MEMORY["train.py.replay"]);
    const answer = await invokeChatTool();
    assert.equal(answer.incidents[0].remedies[0].applicability, "safe");
    assert.match(await report(), /A_KEY/);
    for (const text of [await report(), JSON.stringify(answer)]) assert.ok(!text.includes(SECRET));
  });

  it("gives an agent the incident and its exact edit", async () => {
    const { project } = await pushLog(OUT_OF_MEMORY, OUT_OF_MEMORY["train.py.replay"]);
    const [{ kind, location, remedies }] = (await invokeChatTool()).incidents;
    assert.deepEqual([kind, location.file, location.start.line], ["memory.gpu", project.path("model.py"), 7]);
    const [start, end] = [55, 57].map((column) => ({ line: 9, column }));
    assert.deepEqual(remedies[0].edits, [{ file: project.path("train.py"), start, end, text: "16" }]);
  });

  it("checks the environment with the chosen Python, and adds what it finds to an install failure", async () => {
    const { project } = await pushLog(
      OUT_OF_MEMORY,
      createModelFailure("AssertionError: Torch not compiled with CUDA enabled"),
    );
    const settings = vscode.workspace.getConfiguration("trainDoctor");
    await settings.update("pythonPath", project.path("absent-python"), vscode.ConfigurationTarget.Global);
    await run("checkEnvironment");
    await settings.update("pythonPath", undefined, vscode.ConfigurationTarget.Global);
    await waitForTab("GPU environment");
    assert.match(await report(), /Likely causes[^]*Python was not found.*absent-python/);
  });

  it("changes nothing for arguments that name no failure or no fix", async () => {
    const { project, tracked } = await pushLog(OUT_OF_MEMORY, OUT_OF_MEMORY["train.py.replay"]);
    for (const values of [[], [null, 1], ["gone", "lower-size"], [{ id: 3 }], [tracked.id], [tracked.id, {}]]) {
      for (const name of ["applyFix", "applyAndRerun"]) await run(name, ...values);
    }
    assert.equal(await readText(project.uri("train.py")), OUT_OF_MEMORY["train.py"]);
    assert.equal(getDiagnostics(project.uri("model.py")).length, 1);
  });
});
