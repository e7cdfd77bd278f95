import assert from "node:assert/strict";
import { RunSplitter } from "../../../src/core/incidents/run-splitter.ts";
import { getRuleSet } from "../../../src/core/incidents/rule-set.ts";
import { MATMUL, addRankPrefix, OOM, classifyLog, summarizeIncidents, createTraceback } from "./logs.ts";

const createWord = (number) => number.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit]);
const repeatText = (count, createText) => Array.from({ length: count }, (_, index) => createText(index)).join("");

describe("the session's limits", () => {
  it("fold ranks that fail at different lines into one incident", () => {
    const { incidents } = classifyLog(
      repeatText(256, (rank) =>
        addRankPrefix(rank, createTraceback(`RuntimeError: ${OOM}`, `model.py:${(rank % 20) + 1}:forward`)),
      ),
    );
    assert.deepEqual(
      incidents.map(({ count, ranks }) => [count, ranks.length]),
      [[256, 256]],
    );
  });

  it("keep the last of very many distinct failures, and say so", () => {
    const snapshot = classifyLog(
      repeatText(300, (index) => createTraceback(`KeyError: '${createWord(index)}'`, `data.py:${index + 1}:load`)) +
        createTraceback(MATMUL),
    );
    assert.equal(summarizeIncidents(snapshot)[0], "tensor.shape-mismatch@30");
    assert.equal(snapshot.incidents.length, 50);
    assert.equal(snapshot.dropped.length, 2);
  });

  it("judge the first members of a large exception group, and say so", () => {
    const members = repeatText(
      9,
      (index) => `    +---------------- ${index + 1} ----------------\n    | KeyError: '${createWord(index)}'\n`,
    );
    const { incidents, dropped } = classifyLog(
      `  + Exception Group Traceback (most recent call last):\n  |   File "train.py", line 4, in <module>\n  | ExceptionGroup: jobs (9 sub-exceptions)\n${members.replace("    +-", "  +-+-")}    +------------------------------------\n`,
    );
    assert.equal(incidents.length, 8);
    assert.deepEqual(dropped, ["Only the first 8 members of an exception group are reported."]);
  });

  it("keep the latest runs, and say so", () => {
    const snapshot = classifyLog(`$ python train.py\n${createTraceback(MATMUL)}`.repeat(30));
    assert.deepEqual([snapshot.incidents.length, snapshot.incidents[0].run, snapshot.dropped.length], [20, 29, 1]);
  });

  for (const [name, first] of [
    ["a clean start", "starting"],
    ["a caught error", `${OOM}. Skipping batch`],
    ["a validation loss that was NaN once", "loss: 1.2 val_loss: nan"],
  ]) {
    it(`let the gate close under one endless bar after ${name}`, () => {
      const session = new RunSplitter(getRuleSet([]), () => []);
      const lines = [
        { text: first, number: 1, processKey: "" },
        ...Array(6000).fill({ text: "working", number: 2, processKey: "" }),
      ];
      assert.equal(session.needsEveryLine, true);
      for (const line of lines) {
        session.observeLine(line);
        session.pushLine(line);
      }
      assert.equal(session.needsEveryLine, false);
    });
  }
});
