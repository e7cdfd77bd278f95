import assert from "node:assert/strict";
import { Classifier } from "../../../src/core/incidents/classifier.ts";
import {
  LOST_PEER,
  MATMUL,
  addRankPrefix,
  OOM,
  PROGRESS,
  classifyLog,
  createSteps,
  summarizeIncidents,
  createTorchrunSummary,
  createTraceback,
} from "./logs.ts";

/** The snapshot after each piece. */
function collectSnapshots(...pieces) {
  const classifier = new Classifier();
  return pieces.map((piece) => {
    classifier.push(piece);
    return classifier.snapshot();
  });
}

describe("a run that is still going", () => {
  it("revises a symptom when its cause arrives, and keeps the id", () => {
    const seen = collectSnapshots(
      addRankPrefix(0, createTraceback(LOST_PEER)),
      addRankPrefix(1, createTraceback(MATMUL, "model.py:7:forward")),
      createTorchrunSummary(1),
    );
    assert.deepEqual(seen.map(summarizeIncidents), [
      ["distributed.peer-died@30"],
      ["tensor.shape-mismatch@7"],
      ["tensor.shape-mismatch@7"],
    ]);
    assert.equal(new Set(seen.map(({ incidents }) => incidents[0].id)).size, 1);
  });

  it("reports a NaN at the third report, and withdraws it on recovery", () => {
    const seen = collectSnapshots(createSteps(2.3, "nan"), createSteps("nan"), createSteps("nan"), createSteps(2.1));
    assert.deepEqual(seen.map(summarizeIncidents), [[], [], ["numerics.nan"], []]);
  });

  it("raises no error while a retry has its chance", () => {
    assert.deepEqual(collectSnapshots(`${OOM}. Retrying\n`, PROGRESS).map(summarizeIncidents), [
      ["memory.gpu?"],
      ["memory.gpu?"],
    ]);
  });

  it("raises no error halfway through the traceback of Ctrl-C", () => {
    const text = createTraceback("KeyboardInterrupt");
    assert.deepEqual(collectSnapshots(...text.split(/(?<=\n)/)).flatMap(summarizeIncidents), []);
  });

  it("is not changed by being looked at", () => {
    const log = `${OOM}. Retrying\n${createSteps(2.3, "nan")}${addRankPrefix(0, createTraceback(LOST_PEER))}${createTorchrunSummary(-9)}$ python train.py\n${createTraceback(MATMUL)}`;
    const classifier = new Classifier();
    for (const piece of log.match(/[^]{1,17}/g)) {
      classifier.push(piece);
      classifier.snapshot();
    }
    assert.deepEqual(classifier.end(), classifyLog(log));
  });
});
