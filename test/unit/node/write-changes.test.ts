import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, chownSync, linkSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import path from "node:path";
import { writeChanges } from "../../../src/node/write-changes.ts";
import { createTempDirectory } from "../../support/files.ts";

describe("writeChanges", () => {
  const readAll = (directory) => readdirSync(directory).map((name) => readFileSync(path.join(directory, name), "utf8"));

  it("changes no file when one of them has changed since it was read", () => {
    const directory = createTempDirectory({ "a.py": "1", "b.py": "edited" });
    const changes = ["a.py", "b.py"].map((name) => ({ path: path.join(directory, name), before: "1", after: "2" }));
    assert.throws(() => writeChanges(changes), /cannot write .*b\.py/);
    assert.deepEqual(readAll(directory), ["1", "edited"]);
  });

  if (process.platform !== "linux") return;

  for (const after of ["größe = 128\n", "b = 8"]) {
    it(`keeps the owner, mode, links and extended attributes when it writes ${JSON.stringify(after)}`, () => {
      const directory = createTempDirectory({ "a.py": "batch = 64" });
      const [file, hardLink, symbolicLink] = ["a.py", "hard.py", "soft.py"].map((name) => path.join(directory, name));
      const runPython = (code) =>
        execFileSync("python3", ["-c", `import os, sys; ${code}`, file], { encoding: "utf8" });
      linkSync(file, hardLink);
      symlinkSync(file, symbolicLink);
      if (process.getuid() === 0) chownSync(file, 1234, 5678);
      chmodSync(file, 0o2770);
      runPython("os.setxattr(sys.argv[1], 'user.tag', b'kept')");
      const getMetadata = () => ["ino", "uid", "gid", "mode", "nlink"].map((key) => statSync(file)[key]);
      const expected = getMetadata();
      writeChanges([{ path: symbolicLink, before: "batch = 64", after }]);
      assert.deepEqual([getMetadata(), readAll(directory)], [expected, [after, after, after]]);
      assert.ok(lstatSync(symbolicLink).isSymbolicLink());
      assert.equal(runPython("print(os.getxattr(sys.argv[1], 'user.tag').decode())"), "kept\n");
    });
  }

  it("restores every file when a write exceeds the file size limit", () => {
    const [cwd, backupDirectory] = [createTempDirectory({ "a.py": "1", "b.py": "1" }), createTempDirectory()];
    const changes = [
      { path: "a.py", before: "1", after: "22" },
      { path: "b.py", before: "1", after: "2".repeat(4096) },
    ];
    const script = `require(${JSON.stringify(path.join(import.meta.dirname, "../../../src/node/write-changes.ts"))}).writeChanges(${JSON.stringify(changes)})`;
    const { stderr } = spawnSync("sh", ["-c", 'ulimit -f 1; exec "$@"', "sh", process.execPath, "-e", script], {
      cwd,
      env: { ...process.env, TMPDIR: backupDirectory },
      encoding: "utf8",
    });
    assert.match(stderr, /cannot write b\.py[^]*EFBIG/);
    assert.deepEqual([readAll(cwd), readAll(backupDirectory)], [["1", "1"], []]);
  });
});
