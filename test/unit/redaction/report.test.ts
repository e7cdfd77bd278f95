import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { minimizeDiff } from "../../../src/core/report/minimal-diff.ts";
import { formatDiffLines } from "../../../src/core/report/plain.ts";
import { createHunks } from "../../../src/core/remedies/validate/hunks.ts";
import { runCli, copyExample } from "../../support/cli.ts";
import { writeFiles } from "../../support/files.ts";
import { SECRET } from "./secrets.ts";

describe("a Markdown report", () => {
  for (const [label, before, expected] of [
    ["a.py", "a = 1\nb = 64\nc = 2\nd = 64\n", ["@@ a.py:2", "-b = 64", "+b = 32", "@@ a.py:4", "-d = 64", "+d = 32"]],
    ["a.py", 'f(url="x", n=64, g=g)', ["@@ a.py:1", '-f(url="…", n=64, g=g)', '+f(url="…", n=32, g=g)']],
    ["a.py", 'n = "v64"', ["@@ a.py:1", '-n = "v64"', '+n = "v32"']],
    ["a.sh", "A=x py --b y --c 1 --n 64", ["@@ a.sh:1", "-A=… py --b … --c 1 --n 64", "+A=… py --b … --c 1 --n 32"]],
  ]) {
    it(`minimizes the diff of ${JSON.stringify(before)}`, () => {
      assert.deepEqual(
        formatDiffLines(minimizeDiff(createHunks(label, label, before, before.replaceAll("64", "32")))),
        expected,
      );
    });
  }

  it("contains no secret from the lines beside a fix or from the command", () => {
    const cwd = copyExample({});
    const source = readFileSync(path.join(cwd, "configs/base.yaml"), "utf8");
    writeFiles(cwd, { "configs/base.yaml": source.replace(/^batch_size: .*$/m, `$&\nunrecognized: ${SECRET}a`) });
    const args = ["diagnose", "--command", `HF_TOKEN=${SECRET} python train.py`, "sample.trainlog"];
    assert.ok(runCli(args, { cwd }).stdout.includes(SECRET));
    const { stdout } = runCli([...args, "--markdown"], { cwd });
    assert.match(stdout, /\+batch_size: /);
    assert.ok(!stdout.includes(SECRET));
  });
});
