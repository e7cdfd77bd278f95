import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { normalize } from "../../../src/core/workspace/paths.ts";
import { createDiskWorkspace } from "../../../src/node/disk-workspace.ts";
import { listSourceFiles } from "../../../src/node/list-source-files.ts";
import { createTempDirectory } from "../../support/files.ts";

describe("createDiskWorkspace", () => {
  const top = normalize(
    createTempDirectory({
      "secret.py": "x",
      "project-twin/a.py": "x",
      "project/train.py": "\uFEFFa = 1\r\n",
      "project/latin.py": Buffer.from("# caf\xe9\n", "latin1"),
      "project/binary.py": Buffer.of(1, 0, 2),
      "project/huge.py": "#".repeat(3_000_000),
      "project/deep/config.yaml": "a: 1",
      "project/run.pbs": "",
      "project/deep/image.png": "",
      "project/env/pyvenv.cfg": "",
      "project/env/lib/a.py": "",
      "project/.git/hook.py": "",
    }),
  );
  const root = `${top}/project`;
  symlinkSync(top, `${root}/up`, "junction");
  symlinkSync(root, `${root}/deep/loop`, "junction");
  const workspace = createDiskWorkspace({ roots: [root], buffers: new Map([[`${root}/unsaved.py`, "b = 2"]]) });

  it("reads text without its byte order mark, and unsaved text first", async () => {
    assert.deepEqual(await workspace.read(`${root}/train.py`), { text: "a = 1\r\n", editable: true });
    assert.deepEqual(await workspace.read(`${root}/unsaved.py`), { text: "b = 2", editable: true });
  });

  it("reads another encoding, but not for editing", async () => {
    assert.deepEqual(await workspace.read(`${root}/latin.py`), { text: "# caf\ufffd\n", editable: false });
  });

  for (const name of ["binary.py", "huge.py", "deep", "none.py"]) {
    it(`does not read ${name}`, async () => assert.equal(await workspace.read(`${root}/${name}`), undefined));
  }

  for (const name of ["../secret.py", "up/secret.py", "../project-twin/a.py"]) {
    it(`does not leave the workspace through ${name}`, async () => {
      assert.equal(await workspace.exists(`${root}/${name}`), false);
      assert.equal(await workspace.read(`${root}/${name}`), undefined);
    });
  }

  it("lists no directory outside the roots", async () =>
    assert.deepEqual(await workspace.listDirectory(`${root}/up`), []));

  it("skips symbolic link loops, environments and hidden directories", async () => {
    const names = (await workspace.listFiles()).map((path) => path.slice(root.length + 1)).sort();
    assert.deepEqual(names, ["binary.py", "deep/config.yaml", "huge.py", "latin.py", "run.pbs", "train.py"]);
  });
});

describe("listSourceFiles", () => {
  const directories = (parent, file) =>
    Object.fromEntries(Array.from({ length: 40 }, (_, index) => [`${parent}/n${100 + index}/${file}`, ""]));
  const listFiles = async (files, limits = undefined) => {
    const root = normalize(createTempDirectory(files));
    const listing = await listSourceFiles([root], limits);
    return { ...listing, files: listing.files.map((path) => path.slice(root.length + 1)) };
  };

  it("does not enter a dataset with one directory per class", async () => {
    const listing = await listFiles({ ...directories("data", "a.jpg"), "data/n101/note.json": "", "train.py": "" });
    assert.deepEqual(listing, { files: ["train.py"], complete: true });
  });

  it("enters as many directories if they or their parent contain source", async () => {
    assert.equal((await listFiles(directories("projects", "train.py"))).files.length, 40);
    const beside = await listFiles({ ...directories("app", "a.jpg"), "app/n101/model.py": "", "app/train.py": "" });
    assert.deepEqual(beside.files, ["app/train.py", "app/n101/model.py"]);
  });

  for (const limit of ["files", "directories", "entries"]) {
    it(`reports that it reached its limit of ${limit}`, async () => {
      const limits = { files: 1000, directories: 1000, entries: 1000 };
      const files = { ...directories("projects", "model.py"), "train.py": "" };
      assert.equal((await listFiles(files, limits)).complete, true);
      const truncated = await listFiles(files, { ...limits, [limit]: 10 });
      assert.deepEqual([truncated.complete, truncated.files[0]], [false, "train.py"]);
    });
  }
});
