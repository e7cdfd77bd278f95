import assert from "node:assert/strict";
import { chmodSync, readdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { applyPatch } from "diff";
import { runCli, copyExample } from "../../support/cli.ts";
import { createTempDirectory } from "../../support/files.ts";

const CONFIG = "configs/base.yaml";
const readText = (directory, file) => readFileSync(path.join(directory, file), "utf8");

describe("train-doctor fix", () => {
  const before = "\uFEFFepochs: 20\r\nbatch_size: 96 # größe\r\nlearning_rate: 0.1";

  it("shows a diff, and with --write makes just that change", () => {
    const cwd = copyExample({ [CONFIG]: before });
    chmodSync(path.join(cwd, CONFIG), 0o664);
    const { mode } = statSync(path.join(cwd, CONFIG));
    const shown = runCli(["fix", "--remedy", "lower-size", "sample.trainlog"], { cwd });
    assert.equal(shown.status, 0);
    assert.match(shown.stdout, /^--- a\/configs\/base\.yaml\n\+\+\+ b\/configs\/base\.yaml\n@@/);
    assert.equal(readText(cwd, CONFIG), before);

    assert.equal(runCli(["fix", "--write", "sample.trainlog"], { cwd }).status, 0);
    const after = readText(cwd, CONFIG);
    assert.notEqual(after, before);
    assert.equal(after.replace(/size: \d+/, "size: 96"), before);
    assert.equal(after, applyPatch(before, shown.stdout));
    assert.equal(statSync(path.join(cwd, CONFIG)).mode, mode);
    assert.deepEqual(readdirSync(path.join(cwd, "configs")), ["base.yaml"]);
  });

  // Only the bundle can show that each parser is loaded from its own chunk.
  const formats = { "c.json": '{ "batch_size": 96 }', "c.toml": "batch_size = 96\n", "c.yaml": "batch_size: 96\n" };
  for (const [name, text] of Object.entries(formats)) {
    it(`edits ${name}`, () => {
      const cwd = copyExample({ [name]: text });
      runCli(["fix", "--write", "--command", `python train.py --config ${name}`, "sample.trainlog"], { cwd });
      assert.equal(readText(cwd, name), text.replace("96", "24"));
    });
  }

  for (const choice of [
    ["--remedy", "lower-size"],
    ["--offer", "1"],
  ]) {
    it(`writes an unsafe edit only with ${choice[0]}`, () => {
      const script = readFileSync(path.join(import.meta.dirname, "../../../examples/train.py"), "utf8")
        .replace('config["batch_size"]', "1")
        .replace("512, 512)", 'config["image_size"], config["image_size"])');
      const config = "image_size: 512\n";
      const cwd = copyExample({ "train.py": script, [CONFIG]: config });
      const [{ remedies }] = JSON.parse(runCli(["diagnose", "--json", "sample.trainlog"], { cwd }).stdout).incidents;
      const { applicability, unconfirmed } = remedies.find(({ edits }) => edits.length > 0);
      const refused = runCli(["fix", "--write", "sample.trainlog"], { cwd });
      assert.deepEqual([applicability, refused.status, readText(cwd, CONFIG)], ["unsafe", 1, config]);
      assert.ok(refused.stderr.includes(unconfirmed[0]));
      assert.equal(runCli(["fix", "--write", ...choice, "sample.trainlog"], { cwd }).status, 0);
      assert.notEqual(readText(cwd, CONFIG), config);
    });
  }

  it("exits with 1 where there is nothing to edit", () => {
    const cwd = copyExample({ "ok.log": "done\n" });
    const other = runCli(["fix", "--remedy", "change-port", "sample.trainlog"], { cwd });
    assert.match(other.stderr, /change-port is not offered.*lower-size/);
    assert.deepEqual([other.status, runCli(["fix", "ok.log"], { cwd }).status], [1, 1]);
  });

  it("edits a notebook's cell, and leaves the rest of its JSON alone", () => {
    const traceback = [
      "RuntimeError    Traceback (most recent call last)",
      "Cell In[2], line 2\n      1 x = x.t()\n----> 2 x.view(-1)\n",
    ];
    const message =
      "view size is not compatible with input tensor's size and stride (at least one dimension spans across two contiguous subspaces). Use .reshape(...) instead.";
    const outputs = [
      {
        output_type: "error",
        ename: "RuntimeError",
        evalue: message,
        traceback: [...traceback, `RuntimeError: ${message}`],
      },
    ];
    const cell = { cell_type: "code", execution_count: 2, source: ["x = x.t()\n", "x.view(-1)"], outputs };
    const json = JSON.stringify({ cells: [{ cell_type: "markdown", source: [] }, cell], nbformat: 4 }, null, 1);
    const cwd = createTempDirectory({ "a.ipynb": json });
    const [{ location }] = JSON.parse(runCli(["diagnose", "--json", "a.ipynb"], { cwd }).stdout).incidents;
    assert.deepEqual([location.file, location.cell, location.line, location.basis], ["a.ipynb", 2, 2, "cell"]);
    assert.equal(runCli(["fix", "--write", "a.ipynb"], { cwd }).status, 0);
    assert.equal(readText(cwd, "a.ipynb"), json.replace('"x.view(-1)"', '"x.reshape(-1)"'));
  });
});
