import assert from "node:assert/strict";
import path from "node:path";
import { readFile, writeFile } from "node:fs/promises";
import { createHunks } from "../../../src/core/remedies/validate/hunks.ts";
import { writeChanges } from "../../../src/node/write-changes.ts";
import { runFixLoop } from "../../../src/service/fix-loop/fix-loop.ts";
import { createTempDirectory } from "../../support/files.ts";

const SCRIPT = "import torch\nbuild(1)\nfit(x)\ntest(x)\n";

function createFailure(kind, text, title = kind) {
  const location = { basis: "frame", label: "a.py", start: { line: 1 }, source: { firstLine: 1, lines: [text] } };
  return { incident: { kind, reading: { title } }, placement: { location } };
}

/** Each of `runs` has a `failure` and the `fix` for it, or is empty if it passes. `userEdit` is made during the run. */
async function simulateLoop(...runs) {
  const file = path.join(createTempDirectory({ "a.py": SCRIPT }), "a.py");
  const readText = () => readFile(file, "utf8");
  const commands = [];
  const planChange = async ({ fix }) => {
    const before = await readText();
    return { path: file, before, after: fix.edit ? before.replace(...fix.edit) : before };
  };
  const host = {
    shell: "bash",
    readText,
    writeChanges: async (changes) => writeChanges(changes),
    confirmCheckpointRisk: async (_, { rerunPlan }) => rerunPlan?.status !== "at-risk",
    async listRemedies(run) {
      if (!run.fix) return [];
      const { before, after } = await planChange(run);
      const diff = createHunks(file, "a.py", before, after);
      return [{ id: "fix", attemptKey: JSON.stringify(run.fix), applicability: "safe", edits: diff, diff, ...run.fix }];
    },
    async applyEdits(run) {
      const changes = [await planChange(run)];
      writeChanges(changes);
      return changes;
    },
    async runCommand({ line, env }) {
      const command = [...Object.entries(env).map((entry) => entry.join("=")), line].join(" ");
      const run = runs[commands.push(command)];
      if (run.userEdit) await writeFile(file, (await readText()).replace(...run.userEdit));
      return { command, exitCode: run.failure ? 1 : 0, ...run };
    },
  };
  const options = { maxFixes: 8, signal: new AbortController().signal };
  const result = await runFixLoop({ command: "python a.py 64", ...runs[0] }, host, options);
  return { ...result, commands, states: result.steps.map(({ state }) => state), text: await readText() };
}

describe("the fix loop", () => {
  const failure = createFailure("tensor.shape", "fit(x)", "3 against 1");
  const first = { failure, fix: { edit: ["build(1)", "build(3)"] } };
  const FIXED = SCRIPT.replace("build(1)", "build(3)");
  const diagnosticFix = { id: "debug", diagnostic: true, edit: ["torch\n", "torch\ndebug()\n"] };

  for (const [name, second, expected] of [
    ["reverts a fix after the same failure", { failure }, ["repeated", ["reverted"], SCRIPT]],
    [
      "reverts a fix whose own line fails",
      { failure: createFailure("python.exception", "build(3)") },
      ["repeated", ["reverted"], SCRIPT],
    ],
    [
      "keeps a fix if the failure moves",
      { failure: createFailure("tensor.shape", "test(x)", "3 against 1") },
      ["no-fix", ["kept"], FIXED],
    ],
    [
      "keeps a fix if the next layer fails",
      { failure: createFailure("tensor.shape", "fit(x)", "8 against 4") },
      ["no-fix", ["kept"], FIXED],
    ],
    [
      "reverts around the user's edit",
      { failure, userEdit: ["test(x)", "test(y)"] },
      ["repeated", ["reverted"], SCRIPT.replace("test(x)", "test(y)")],
    ],
    [
      "does not revert the user's value",
      { failure, userEdit: ["build(3)", "build(5)"] },
      ["repeated", ["conflict"], SCRIPT.replace("build(1)", "build(5)")],
    ],
  ]) {
    it(name, async () => {
      const { reason, states, text } = await simulateLoop(first, second);
      assert.deepEqual([reason, states, text], expected);
    });
  }

  it("treats a NaN at another step as the same failure", async () => {
    const [before, after] = [40, 45].map((step) => createFailure("numerics.nan", "fit(x)", `NaN at step ${step}`));
    assert.equal((await simulateLoop({ ...first, failure: before }, { failure: after })).reason, "repeated");
  });

  it("removes a diagnostic edit and variable, and keeps the repair that they led to", async () => {
    const { reason, text, commands, changes, command } = await simulateLoop(
      { failure, fix: { ...diagnosticFix, rerun: { env: { DEBUG: "1" } } } },
      {
        failure: createFailure("tensor.shape", "build(1)"),
        fix: { ...first.fix, rerun: { words: [{ start: 20, end: 22, words: ["32"] }] } },
      },
      {},
    );
    assert.deepEqual([reason, text, command], ["passed", FIXED, "python a.py 32"]);
    assert.deepEqual(commands, ["DEBUG=1 python a.py 64", "python a.py 32"]);
    assert.deepEqual(
      changes.map(({ before, after }) => [before, after]),
      [[SCRIPT, FIXED]],
    );
  });

  it("asks before it reverts the resume argument of a diagnostic edit", async () => {
    const rerunPlan = { status: "resume", checkpoint: { label: "last.pt" } };
    const { reason, text } = await simulateLoop(
      { failure, fix: { ...diagnosticFix, rerunPlan } },
      { failure: createFailure("tensor.shape", "build(1)"), fix: { ...first.fix, rerunPlan } },
    );
    assert.deepEqual([reason, text], ["checkpoint-at-risk", SCRIPT]);
  });

  it("applies no unsafe fix", async () => {
    const { reason, commands } = await simulateLoop({ failure, fix: { ...first.fix, applicability: "unsafe" } });
    assert.deepEqual([reason, commands], ["no-fix", []]);
  });
});
