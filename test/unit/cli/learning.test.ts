import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import path from "node:path";
import { runCli, startCli } from "../../support/cli.ts";
import { createTempDirectory } from "../../support/files.ts";
import { NO_STEP_PROGRAM, STEPPING_PROGRAM } from "../../support/no-step.ts";

const FLAT_LOG = "loss 0.69\n".repeat(9);

describe("the CLI, for a run that does not learn", function () {
  this.timeout(60_000);

  it("warns while the run continues, and keeps its exit status", async () => {
    const cwd = createTempDirectory({ "train.py": NO_STEP_PROGRAM });
    const child = startCli(["run", "--", "python3", "train.py"], { cwd });
    const [warning] = await once(child.stderr, "data");
    child.stdin.end("\n");
    assert.match(String(warning), /learning\.flat-loss.*step\(\).*train\.py:6/);
    assert.deepEqual(await once(child, "exit"), [0, null]);
  });

  it("writes the fix for a warning, and then reports no flat loss", () => {
    const cwd = createTempDirectory({ "train.py": NO_STEP_PROGRAM });
    const args = ["--command", "python train.py", "-"];
    assert.equal(runCli(["fix", "--write", ...args], { cwd, input: FLAT_LOG }).status, 0);
    assert.equal(readFileSync(path.join(cwd, "train.py"), "utf8"), STEPPING_PROGRAM);
    const { stdout } = runCli(["diagnose", "--json", ...args], { cwd, input: FLAT_LOG });
    assert.deepEqual(JSON.parse(stdout).incidents, []);
  });
});
