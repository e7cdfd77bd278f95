import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { createTempDirectory } from "../support/files.ts";
import { createProject, runTraining } from "./loop.ts";

const CLI = path.resolve(import.meta.dirname, "../../dist/cli.js");
const TWO_MISTAKES = `import torch

torch.manual_seed(0)
inputs = torch.randn(64, 2, 4)
labels = (inputs[:, 0, 0] > 0).long()
model = torch.nn.Linear(8, 2)
optimizer = torch.optim.SGD(model.parameters(), lr=0.5)
for step in range(200):
    features = inputs.transpose(1, 2).view(64, 8)
    loss = torch.nn.functional.cross_entropy(model(features), labels)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
print("final loss", loss.numpy())
`;

function runFix(directory) {
  const { status, output } = runTraining(
    directory,
    `"${process.execPath}" "${CLI}" run --fix --json -- python train.py`,
  );
  const { fixLoop } = JSON.parse(output.slice(output.lastIndexOf("\n{\n")));
  const fixes = fixLoop.fixes.map(({ id, state }) => `${id} ${state}`);
  return { status, output, fixes, script: readFileSync(path.join(directory, "train.py"), "utf8") };
}

describe("run --fix on real PyTorch", () => {
  it("fixes two mistakes in a row, and the model learns", () => {
    const { status, output, fixes } = runFix(createTempDirectory({ "train.py": TWO_MISTAKES }));
    assert.deepEqual([status, fixes], [0, ["reshape kept", "detach-cpu kept"]], output);
    assert.ok(Number(/^final loss (\S+)/m.exec(output)[1]) < 0.2, output);
  });

  // Only Linux enforces a limit on a process's memory.
  (process.platform === "linux" ? it : it.skip)("lowers a batch that is ten times too large", () => {
    const original = readFileSync(path.join(createProject("lower-size"), "train.py"), "utf8");
    // 48 samples fit.
    const oversized = original
      .replace("SIZE = 64", "SIZE = 480")
      .replace("ones(64", "ones(480")
      .replace("shape)", "shape)\n    break");
    const { status, output, script } = runFix(createTempDirectory({ "train.py": oversized }));
    assert.equal(status, 0, output);
    assert.ok(Number(/BATCH_SIZE = (\d+)/.exec(script)[1]) <= 48, script);
  });

  it("leaves no anomaly detection behind", () => {
    const script =
      "import torch\n\nweights = torch.ones(3, requires_grad=True)\ngates = weights.sigmoid()\ngetattr(gates, 'mul_')(2)\ngates.sum().backward()\n";
    const result = runFix(createTempDirectory({ "train.py": script }));
    assert.deepEqual([result.status, result.fixes, result.script], [1, ["detect-anomaly reverted"], script]);
  });
});
