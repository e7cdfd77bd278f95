import assert from "node:assert/strict";
import { statSync, truncateSync } from "node:fs";
import { runDiagnose, runFix, createProject, runTraining } from "./loop.ts";

/** Runs `fixture` until it fails, calls `damage` on its directory, applies the fix and runs the reported command. */
function failAndRerun(fixture, corruptCheckpoint = (directory) => directory) {
  const directory = createProject(fixture);
  const failed = runTraining(directory, "python train.py");
  corruptCheckpoint(directory);
  const [{ checkpoint, remedies }] = runDiagnose(failed);
  assert.equal(remedies[0].rerunPlan?.status, "resume", remedies[0].rerunPlan?.message ?? failed.output);
  runFix("detach-cpu", failed);
  const rerun = runTraining(directory, remedies[0].rerun?.command ?? failed.command);
  assert.equal(rerun.status, 0, rerun.output);
  return { checkpoint, output: rerun.output };
}

const getFirstStep = (output, pattern) => Number(pattern.exec(output)?.[1]);

describe("resuming on real PyTorch", () => {
  it("continues a Transformers Trainer from its last checkpoint", () => {
    const { checkpoint, output } = failAndRerun("resume-trainer");
    assert.deepEqual([checkpoint.path, checkpoint.step], ["out/checkpoint-90", 90]);
    assert.equal(getFirstStep(output, /^step (\d+) checkpoints/m), 91);
  });

  it("continues a Transformers Trainer from the checkpoint before a truncated one", () => {
    const { checkpoint, output } = failAndRerun("resume-trainer", (directory) => {
      const path = `${directory}/out/checkpoint-90/model.safetensors`;
      truncateSync(path, statSync(path).size - 1);
    });
    assert.equal(checkpoint.step, 80);
    assert.equal(getFirstStep(output, /^step (\d+) checkpoints/m), 81);
  });

  it("continues Lightning, and reads the step from the file", () => {
    const { checkpoint, output } = failAndRerun("resume-lightning");
    assert.deepEqual([checkpoint.path, checkpoint.step], ["saved/state.ckpt", 12]);
    assert.equal(getFirstStep(output, /training step (\d+)/), 12);
  });

  it("continues a hand-written loop through its own flag", () => {
    const { checkpoint, output } = failAndRerun("resume-flag");
    assert.deepEqual([checkpoint.path, checkpoint.step], ["last.pt", 900]);
    assert.equal(getFirstStep(output, /^step (\d+)/m), 1000);
  });
});
