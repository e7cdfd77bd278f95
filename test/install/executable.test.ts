import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, readFileSync, symlinkSync } from "node:fs";
import path from "node:path";
import { zstdCompressSync } from "node:zlib";
import { buildExecutable, EXECUTABLE_PATH } from "../../scripts/lib/executable.ts";
import { copyExample, getCliPath } from "../support/cli.ts";
import { createTempDirectory, writeFiles } from "../support/files.ts";

describe("the self-contained executable", () => {
  const binDirectory = createTempDirectory();
  const env = { PATH: binDirectory, HOME: createTempDirectory() };
  const runExecutable = (cwd, ...args) => spawnSync("train-doctor", args, { cwd, env, encoding: "utf8" });

  before(async () => {
    getCliPath();
    await buildExecutable();
    copyFileSync(EXECUTABLE_PATH, path.join(binDirectory, "train-doctor"));
    for (const name of ["sh", "cat"]) symlinkSync(`/bin/${name}`, path.join(binDirectory, name));
    assert.throws(() => execFileSync("node", ["--version"], { env }), { code: "ENOENT" });
  });

  it("makes an edit from a compressed log, with the Python and YAML parsers", () => {
    const cwd = copyExample();
    writeFiles(cwd, { "run.log.zst": zstdCompressSync(readFileSync(path.join(cwd, "sample.trainlog"))) });
    const { status, stderr } = runExecutable(cwd, "fix", "--write", "--command", "python train.py", "run.log.zst");
    assert.equal(status, 0, stderr);
    const size = Number(/batch_size: (\d+)/.exec(readFileSync(path.join(cwd, "configs/base.yaml"), "utf8"))[1]);
    assert.ok(size >= 1 && size < 96, `the batch size is ${size}`);
  });

  it("runs a command, and exits with its status", () => {
    const { status, stderr } = runExecutable(
      copyExample(),
      "run",
      "--json",
      "--",
      "sh",
      "-c",
      "cat sample.trainlog; exit 7",
    );
    assert.deepEqual([status, JSON.parse(stderr).incidents[0].kind], [7, "memory.gpu"]);
  });

  it("installs the probe", () => {
    const command = 'cat "${PYTHONPATH%%:*}/train_doctor_probe/__init__.py"';
    const { stdout } = runExecutable(copyExample(), "run", "--inspect", "--", "sh", "-c", command);
    assert.equal(
      stdout,
      readFileSync(new URL("../../src/probe/train_doctor_probe/__init__.py", import.meta.url), "utf8"),
    );
  });
});
