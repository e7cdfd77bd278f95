import assert from "node:assert/strict";
import { findCases } from "../../scripts/fix-loop/cases.ts";
import { runCase } from "../../scripts/fix-loop/run-case.ts";

const JOB_COUNT = 2;

describe("real programs", () => {
  const cases = findCases().filter(({ remedy, requiresGpu }) => remedy && !requiresGpu);
  const results = new Map();
  const start = (testCase) =>
    testCase && results.getOrInsertComputed(testCase, () => runCase(testCase, process.env.TRAIN_DOCTOR_PYTHON));

  for (const [index, testCase] of cases.entries()) {
    it(`${testCase.name} fails, and learns after ${testCase.remedy}`, async () => {
      // The next programs start now, so that they run in parallel with this one.
      const [result] = cases.slice(index, index + JOB_COUNT).map(start);
      const { first, remedy, rerun } = await result;
      assert.equal(first.hasPassed, false, first.output);
      assert.equal(remedy?.id, testCase.remedy, first.output);
      assert.equal(rerun.hasPassed, true, rerun.output);
    });
  }
});
