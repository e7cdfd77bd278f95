import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import path from "node:path";
import { Classifier } from "../../src/core/incidents/classifier.ts";
import { getProbeEnvironment } from "../../src/service/probe.ts";
import { createTempDirectory } from "../support/files.ts";

assert.ok(process.env.TRAIN_DOCTOR_PYTHONS, "Run these tests with `npm run test:python`.");

for (const python of process.env.TRAIN_DOCTOR_PYTHONS.split(path.delimiter)) {
  async function runWithProbe(code, files = {}) {
    const directory = createTempDirectory(files);
    const env = await getProbeEnvironment({ XDG_CACHE_HOME: directory, PYTHONPATH: path.join(directory, "library") });
    return spawnSync(python, ["-c", code], { env, cwd: directory, encoding: "utf8" });
  }

  describe(`the probe on ${python}`, () => {
    it("is silent without PyTorch, and chains sitecustomize", async () => {
      const code = "import sys, sitecustomize; print(sitecustomize.NAME, 'torch' in sys.modules); sys.exit(7)";
      const files = { "library/sitecustomize.py": "NAME = 'own'", "library/torch.py": "" };
      const { status, stdout, stderr } = await runWithProbe(code, files);
      assert.deepEqual([status, stdout, stderr], [7, "own False\n", ""]);
    });

    it("imports each of its modules", async () => {
      const code = `import importlib, pkgutil, train_doctor_probe as probe
for module in pkgutil.iter_modules(probe.__path__): importlib.import_module("train_doctor_probe." + module.name)`;
      const { status, stderr } = await runWithProbe(code);
      assert.deepEqual([status, stderr], [0, ""]);
    });

    it("disables the parts that fail, and keeps the program's result", async () => {
      const code = `import importlib.util
importlib.util.find_spec("torch")
import torch
print(type(torch.__loader__).__name__)
raise KeyError("own")`;
      const { status, stdout, stderr } = await runWithProbe(code, { "library/torch.py": "__version__ = '2.0.0'" });
      assert.deepEqual([status, stdout], [1, "SourceFileLoader\n"]);
      assert.match(stderr, /KeyError: 'own'\n$/);
      const classifier = new Classifier();
      classifier.push(stderr);
      const { records } = classifier.end(1);
      assert.equal(records.find(({ type }) => type === "start").torch, "2.0.0");
      assert.ok(records.some(({ type, part }) => type === "disabled" && part === "operations"));
    });
  });
}
