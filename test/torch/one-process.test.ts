import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { runDiagnose, runFix, createProject, verifyRemedy, runTraining } from "./loop.ts";

describe("remedies on real PyTorch", () => {
  for (const [id, kind, fixture = id] of [
    ["no-workers", "dataloader.pickle"],
    ["fewer-workers", "system.open-files"],
    ["main-guard", "dataloader.main-guard"],
    ["drop-last", "tensor.batchnorm-single"],
    ["reshape", "tensor.not-contiguous"],
    ["detach-cpu", "tensor.to-numpy"],
    ["long-targets", "tensor.dtype-mismatch"],
    ["map-location", "checkpoint.map-location"],
    ["safe-globals", "checkpoint.weights-only"],
    ["safe-globals", "checkpoint.weights-only", "numpy-checkpoint"],
    ["full-precision", "numerics.nan", "overflow"],
    ["bf16", "numerics.nan", "overflow"],
    ["full-precision", "precision.grad-scaler", "half-weights"],
    ["bf16", "precision.grad-scaler", "half-weights"],
    ["full-precision", "precision.grad-scaler", "half-checkpoint"],
    // Only Linux enforces a limit on a process's memory.
    ...(process.platform === "linux" ? [["lower-size", "memory.host"]] : []),
  ]) {
    it(`${id} cures ${kind} in ${fixture}.py`, () => verifyRemedy(id, kind, createProject(fixture)));
  }

  it("detect-anomaly moves the mark to the forward line, and remove-debug-switch takes it out", () => {
    const directory = createProject("detect-anomaly");
    const script = () => readFileSync(`${directory}/train.py`, "utf8");
    const markedLine = (run) => script().split("\n")[runDiagnose(run)[0].location.line - 1];
    const original = script();

    const plain = runTraining(directory, "python train.py");
    assert.equal(markedLine(plain), "gates.sum().backward()");
    runFix("detect-anomaly", plain);
    const traced = runTraining(directory, "python train.py");
    assert.equal(markedLine(traced), "gates = weights.sigmoid()");
    runFix("remove-debug-switch", traced);
    assert.equal(script(), original);
  });
});
