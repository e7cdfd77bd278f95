import assert from "node:assert/strict";
import { findCalls, findFallbackLocation } from "../../../src/core/resolve/call-sites.ts";
import { createFixture } from "./support.ts";

const files = {
  "job.sh": "#!/bin/sh\n#SBATCH -t 10\n#SBATCH --mem=4G\npython tune.py",
  "other.py": "train_loader = DataLoader(x)",
  "tune.py": [
    "from torch.nn.parallel import DistributedDataParallel as DDP",
    "import steps",
    "held_out = DataLoader(val_set)",
    "batches = DataLoader(data, shuffle=True)",
    "dist.init_process_group()",
    "model = DDP(net)",
    "state = json.load(f), torch.load(path)",
  ].join("\n"),
  "steps.py": "def unused():\n    x.backward()\ndef step():\n    loss = criterion(a, b)\n    loss.backward()\nstep()",
};

describe("sites", () => {
  const SITES = {
    "train-loader": "tune.py:4",
    "eval-loader": "tune.py:3",
    "process-group": "tune.py:5",
    "ddp-wrap": "tune.py:6",
    "checkpoint-load": "tune.py:7",
    loss: "steps.py:4",
    backward: "steps.py:5",
    "job-time": "job.sh:2",
    "job-memory": "job.sh:3",
  };
  for (const [site, expected] of Object.entries(SITES)) {
    it(`finds the ${site} of the script that ran`, async () => {
      const { project, query } = createFixture({ command: "sbatch job.sh", files });
      const { file, start } = await findFallbackLocation(site, query, project);
      assert.equal(`${file}:${start.line}`, `/work/${expected}`);
    });
  }

  it("finds nothing when no script is known", async () => {
    const { project, query } = createFixture({ files });
    assert.equal(await findFallbackLocation("train-loader", query, project), undefined);
  });

  it("finds calls under an imported name", async () => {
    const { project, query } = createFixture({ command: "python tune.py", files });
    const calls = await findCalls(["DistributedDataParallel"], query, project);
    assert.deepEqual(
      calls.map(({ text }) => text),
      ["DDP(net)"],
    );
  });
});
