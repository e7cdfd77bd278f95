import assert from "node:assert/strict";
import { importsFramework } from "../../../src/service/imports-framework.ts";
import { createProject } from "../../support/project.ts";

describe("telling training from other scripts", () => {
  const cases = [
    [true, { "run.py": "import os, torch.nn as nn\n" }],
    [true, { "run.py": "def main():\n    from transformers import Trainer\n" }],
    [
      true,
      {
        "run.py": "from lab.fit import main\n",
        "lab/fit.py": "from .net import N\n",
        "lab/net/__init__.py": "import jax\n",
      },
    ],
    [false, { "run.py": "# import torch\nimport kerasine\nprint('import torch')\n", "other.py": "import torch\n" }],
    [false, { "run.py": "import a\n", "a.py": "import run\n" }],
  ];
  for (const [expected, files] of cases) {
    it(`${expected ? "finds a" : "finds no"} framework behind ${JSON.stringify(files["run.py"])}`, async () => {
      assert.equal(await importsFramework([undefined, "/work/run.py"], createProject(files)), expected);
    });
  }
});
