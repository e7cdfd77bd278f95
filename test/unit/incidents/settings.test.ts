import assert from "node:assert/strict";
import {
  LIBRARY,
  LOST_PEER,
  MATMUL,
  addRankPrefix,
  PROGRESS,
  classifyLog,
  summarizeIncidents,
  createTraceback,
} from "./logs.ts";

describe("a team's rule", () => {
  const rules = [
    {
      id: "scratch",
      match: "stale * on /scratch",
      title: "Scratch is remounting",
      link: "https://example.org/scratch",
    },
  ];

  it("matches a line, and explains the peers that were lost", () => {
    const snapshot = classifyLog(
      `${PROGRESS}stale file handle on /scratch/data\n${addRankPrefix(1, createTraceback(LOST_PEER))}`,
      {
        config: { rules },
      },
    );
    assert.deepEqual(summarizeIncidents(snapshot), ["custom.scratch"]);
    assert.equal(snapshot.incidents[0].reading.title, "Scratch is remounting");
    assert.equal(snapshot.incidents[0].reading.link, "https://example.org/scratch");
  });

  it("matches in a warning and in quoted text", () => {
    for (const lead of ["data.py:3: UserWarning: ", "Note: "]) {
      const snapshot = classifyLog(`${lead}stale file handle on /scratch/data\n`, { config: { rules } });
      assert.deepEqual(summarizeIncidents(snapshot), ["custom.scratch"]);
    }
  });

  it("wins over a built-in rule", () => {
    assert.deepEqual(
      summarizeIncidents(
        classifyLog(createTraceback("OSError: stale lock on /scratch: No space left on device"), { config: { rules } }),
      ),
      ["custom.scratch@30"],
    );
  });

  it("wants its pieces in order, and takes them literally", () => {
    assert.deepEqual(summarizeIncidents(classifyLog("on /scratch: stale handle\n", { config: { rules } })), []);
    const literal = [{ id: "odd", match: "(a+)+$", title: "Odd" }];
    assert.deepEqual(summarizeIncidents(classifyLog("aaaaaaaa\n", { config: { rules: literal } })), []);
    assert.deepEqual(summarizeIncidents(classifyLog("saw (a+)+$ here\n", { config: { rules: literal } })), [
      "custom.odd",
    ]);
  });
});

describe("a muted kind", () => {
  const log = addRankPrefix(1, createTraceback(MATMUL)) + addRankPrefix(0, createTraceback(LOST_PEER));

  it("goes with its symptoms", () => {
    assert.deepEqual(summarizeIncidents(classifyLog(log, { config: { mutedKinds: ["tensor.shape-mismatch"] } })), []);
    assert.deepEqual(summarizeIncidents(classifyLog(log, { config: { mutedKinds: ["tensor.*"] } })), []);
  });

  it("does not take its cause with it", () => {
    assert.deepEqual(summarizeIncidents(classifyLog(log, { config: { mutedKinds: ["distributed.*", "tensor"] } })), [
      "tensor.shape-mismatch@30",
    ]);
  });
});

describe("a plain exception", () => {
  const usesFramework = (log) => classifyLog(log).incidents[0].usesFramework;

  it("uses a framework when its frames or the output before it show one", () => {
    assert.equal(
      usesFramework(createTraceback("KeyError: 1", "train.py:4:<module>", `${LIBRARY}/torch/nn/module.py:9:call`)),
      true,
    );
    assert.equal(usesFramework(PROGRESS.repeat(100) + createTraceback("KeyError: 1")), true);
  });

  it("does not in an unrelated script", () => {
    assert.equal(usesFramework(`copying files\n${createTraceback("KeyError: 1")}`), false);
  });
});
