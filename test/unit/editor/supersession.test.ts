import assert from "node:assert/strict";
import { pruneRuns } from "../../../src/editor/runs/records.ts";
import { isRelevant } from "../../../src/editor/runs/relevance.ts";
import { linkDuplicate, deactivateSuperseded } from "../../../src/editor/runs/supersession.ts";
import { addIncident, createRun } from "./records.ts";

describe("which run supersedes which", () => {
  const terminal = {};
  const log = { source: "file", hasUnknownEnd: true, script: undefined, outputTargets: ["/work/a.log"] };
  const cat = { isReplay: true, script: undefined, outputTargets: ["/work/a.log"] };
  const make = { script: undefined, context: { command: "make train", cwd: "/work" } };
  const cases = [
    ["the same script, later", { endedAt: 10 }, { startedAt: 20 }, true],
    ["the same script from another source", { endedAt: 10 }, { startedAt: 20, source: "debugger" }, true],
    ["a script of that name in another directory", { endedAt: 10 }, { startedAt: 20, script: "/b/train.py" }, false],
    ["--help", { endedAt: 10 }, { startedAt: 20, isLive: true, statusMask: "informational" }, false],
    ["a rerun in progress", { endedAt: 10 }, { startedAt: 20, isLive: true, statusMask: "pipeline" }, true],
    ["a rerun whose status is masked", { endedAt: 10 }, { startedAt: 20, statusMask: "pipeline" }, false],
    ["an interrupted rerun", { endedAt: 10 }, { startedAt: 20, wasInterrupted: true }, false],
    ["a submitted rerun", { endedAt: 10 }, { startedAt: 20, statusMask: "submitted" }, true],
    ["a run that is still live", {}, { startedAt: 20 }, false],
    ["a run that was live at the start", { endedAt: 30 }, { startedAt: 20 }, false],
    ["the next command of one terminal", { terminal }, { startedAt: 20, terminal }, true],
    ["a followed log that has failed", log, { startedAt: 20 }, true],
    ["a followed log that failed only afterwards", log, { startedAt: 3 }, false],
    ["a log that is overwritten", log, { ...log, startedAt: 1 }, true],
    ["a log that another script adds to", log, { ...log, startedAt: 20, appends: true }, false],
    ["a look at the log", log, { ...cat, startedAt: 20 }, false],
    ["a second look at the log", { ...cat, endedAt: 10 }, { ...cat, startedAt: 20 }, true],
    ["the same command with no known script", { ...make, endedAt: 10 }, { ...make, startedAt: 20 }, true],
  ];
  for (const [name, earlier, later, gone] of cases) {
    it(`${gone ? "clears" : "keeps"} the diagnostic for ${name}`, () => {
      const tracked = addIncident(createRun(earlier));
      const context = { command: "python train.py", exitCode: 0, ...later.context };
      deactivateSuperseded([tracked.run, createRun({ ...later, context })]);
      assert.equal(tracked.isActive, !gone);
    });
  }

  it("ignores the runs that started before a passed fix was reverted", () => {
    const tracked = addIncident(createRun({ endedAt: 10 }), { revertedAt: 30 });
    const createPassedRun = (startedAt) =>
      createRun({ startedAt, context: { command: "python train.py", exitCode: 0 } });
    deactivateSuperseded([tracked.run, createPassedRun(20)]);
    assert.equal(tracked.isActive, true);
    deactivateSuperseded([tracked.run, createPassedRun(20), createPassedRun(40)]);
    assert.equal(tracked.isActive, false);
  });

  it("keeps only the last run of a script in one long session", () => {
    const ssh = createRun({ hasUnknownEnd: true, script: undefined });
    const scripts = ["/work/train.py", "/work/eval.py", "/work/train.py"];
    const incidents = scripts.map((script, run) => addIncident(ssh, { incident: { run }, placement: { script } }));
    deactivateSuperseded([ssh]);
    assert.deepEqual(
      incidents.map((tracked) => tracked.isActive),
      [false, true, true],
    );
  });
});

describe("one failure seen twice", () => {
  const file = { source: "file", hasUnknownEnd: true, context: {} };
  const cases = [
    ["a terminal, then its log", {}, file, [0]],
    ["a log, then its terminal", file, {}, [1]],
    ["a terminal, then cat", { endedAt: 5 }, { isReplay: true, startedAt: 9 }, [0]],
    ["the debugger and its terminal", { source: "debugger" }, {}, [0]],
    ["two terminals", {}, {}, [0, 1]],
  ];
  for (const [name, first, second, shown] of cases) {
    it(`is ${shown.length} for ${name}`, () => {
      const runs = [createRun(first), createRun(second)];
      for (const run of runs) linkDuplicate(addIncident(run), runs);
      assert.deepEqual(
        runs.flatMap((run, index) => run.incidents.map(() => index)),
        shown,
      );
    });
  }

  it("is not fooled by a terminal's wrapping, and keeps another failure apart", () => {
    const runs = [createRun(), createRun(file)];
    addIncident(runs[0]);
    const incidents = ["RuntimeError: CUDA er\nror: unknown error", "RuntimeError: something else"].map((text) =>
      addIncident(runs[1], { incident: { error: { text } } }),
    );
    for (const tracked of incidents) linkDuplicate(tracked, runs);
    assert.deepEqual(runs[1].incidents, [incidents[1]]);
  });
});

describe("what the editor suppresses", () => {
  const cases = [
    ["python.exception", {}, {}, "ml", false],
    ["python.exception", { usesFramework: true }, {}, "ml", true],
    ["python.missing-module", {}, { isTraining: true }, "ml", true],
    ["python.exception", { usesFramework: true }, { isPackageManager: true }, "ml", false],
    ["python.exception", {}, {}, "all", true],
    ["python.exception", { usesFramework: true }, {}, "off", false],
    ["python.exception", {}, { isRequested: true }, "off", true],
    ["python.exception", { usesFramework: true }, { source: "channel" }, "all", false],
    ["cuda.unknown", {}, {}, "off", true],
    ["install.extension-build", {}, { isPackageManager: true }, "ml", true],
    ["memory.host", {}, {}, "ml", true],
    ["memory.host", {}, { script: undefined }, "ml", false],
    ["system.signal", {}, {}, "ml", false],
    ["system.signal", {}, { isTraining: true }, "ml", true],
    ["system.time-limit", {}, { source: "file", script: undefined }, "ml", true],
    ["distributed.port-in-use", {}, { script: undefined }, "ml", false],
  ];
  for (const [kind, facts, start, setting, expected] of cases) {
    it(`${expected ? "reports" : "leaves out"} ${kind} ${JSON.stringify({ ...facts, ...start, setting })}`, () => {
      const { diagnosis, run } = addIncident(createRun(start), {
        incident: { kind, ...facts },
        placement: { script: undefined },
      });
      const placed = { placement: diagnosis.placement, importsFramework: false };
      assert.equal(isRelevant(diagnosis.incident, placed, run, setting), expected);
    });
  }
});

describe("the list of runs", () => {
  it("stays bounded, and keeps live runs and diagnostics longest", () => {
    const [marked, live] = [addIncident(createRun()).run, createRun({ isLive: true })];
    const kept = pruneRuns([marked, live, ...Array.from({ length: 500 }, () => createRun({ isTraining: true }))]);
    assert.equal(kept.length, 31);
    assert.deepEqual(kept.slice(0, 2), [marked, live]);
  });
});
