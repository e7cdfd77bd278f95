import assert from "node:assert/strict";
import { evaluateRerun } from "../../../src/service/outcome.ts";

function createFailure(kind, text, line = 3, asynchronous = undefined) {
  const location = { basis: "frame", label: "a.py", start: { line }, source: { firstLine: line, lines: [text] } };
  return { incident: { kind, reading: { title: `Title of ${kind}`, asynchronous } }, placement: { location } };
}

const createDiff = (before, after) => [
  {
    lines: [
      { change: "-", text: before },
      { change: "+", text: after },
    ],
  },
];
const RESHAPE = { diff: createDiff("x.view(1)", "x.reshape(1)") };
const LOWER = { diff: createDiff("f(batch=8)", "f(batch=4)"), setting: {} };

describe("the outcome of a rerun", () => {
  const view = createFailure("shape.view", "x.view(1)");
  const memory = createFailure("memory.gpu", "f(batch=8)");
  const BLOCKING = { diff: [], diagnostic: true };
  const noticed = createFailure("cuda.illegal-access", "x.item()", 7, true);
  const cases = [
    ["a handled interrupt", view, RESHAPE, { exitCode: 0, wasInterrupted: true }, "unknown"],
    ["a pipeline's status", view, RESHAPE, { exitCode: 0, statusMask: "pipeline" }, "unknown"],
    ["--help", view, RESHAPE, { exitCode: 0, statusMask: "informational" }, "unknown"],
    [
      "a moved location",
      noticed,
      BLOCKING,
      { failure: createFailure("cuda.illegal-access", "f(x)", 6, false) },
      "located",
    ],
    [
      "a confirmed location",
      noticed,
      BLOCKING,
      { failure: createFailure("cuda.illegal-access", "x.item()", 9, false) },
      "located",
    ],
    [
      "the fault under another kind",
      noticed,
      BLOCKING,
      { failure: createFailure("cuda.assert", "f(x)", 6, false) },
      "located",
    ],
    [
      "a line that only shifted",
      noticed,
      BLOCKING,
      { failure: createFailure("cuda.illegal-access", "x.item()", 9, true) },
      "same",
    ],
    ["an unrelated error in a diagnostic rerun", noticed, BLOCKING, { failure: view }, "different"],
    ["status 0 and no failure", view, RESHAPE, { exitCode: 0 }, "passed"],
    ["a job's submission", memory, LOWER, { exitCode: 0, statusMask: "submitted" }, "submitted"],
    ["a background job", memory, LOWER, { exitCode: 0, statusMask: "background" }, "submitted"],
    ["a refused submission", memory, LOWER, { exitCode: 1, statusMask: "submitted" }, "unknown"],
    ["an interrupt", view, RESHAPE, { exitCode: 130 }, "unknown"],
    ["no status", view, RESHAPE, {}, "unknown"],
    ["a failure behind a pipe's status 0", memory, LOWER, { exitCode: 0, failure: memory }, "same"],
    ["memory running out elsewhere", memory, LOWER, { failure: createFailure("memory.gpu", "g()", 9) }, "same"],
    ["the edited line failing again", view, RESHAPE, { failure: createFailure("shape.view", "x.reshape(1)") }, "same"],
    [
      "the same error on another line",
      view,
      RESHAPE,
      { failure: createFailure("shape.view", "y.view(2)", 9) },
      "different",
    ],
    ["another kind", memory, LOWER, { failure: view }, "different"],
  ];
  for (const [name, before, remedy, result, expected] of cases) {
    it(`is ${expected} for ${name}`, () => assert.equal(evaluateRerun(before, remedy, result).type, expected));
  }
});
