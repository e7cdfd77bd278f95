import assert from "node:assert/strict";
import * as fc from "fast-check";
import { readLines, openStream } from "./read.ts";

const readFilteredLines = (log: string, alone: string[], withContext: string[] = []) =>
  readLines(log, log.length, { alone, withContext }).map(({ number, text }) => `${number} ${text}`);
const createSteps = (count: number) => Array.from({ length: count }, (_, step) => `step ${step + 1}\n`).join("");

describe("the prefilter", () => {
  it("passes exactly the lines that a plain search finds, with their numbers", () => {
    const createWordArbitrary = (minLength: number, maxLength: number) =>
      fc.string({ unit: fc.constantFrom(..."12=é"), minLength, maxLength });
    const input = [
      fc.array(createWordArbitrary(3, 8), { maxLength: 6 }),
      fc.array(createWordArbitrary(0, 30), { size: "medium" }),
      fc.integer({ min: 1, max: 99 }),
    ] as const;
    const property = fc.property(...input, (alone, texts, size) => {
      const found = readLines(Buffer.from(`${texts.join("\n")}\n`), size, { alone, withContext: [] });
      const expected = texts.flatMap((text, index) =>
        alone.some((trigger) => text.includes(trigger)) ? [[index + 1, text]] : [],
      );
      assert.deepEqual(
        found.map(({ number, text }) => [number, text]),
        expected,
      );
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it("takes a short word only when it stands alone", () => {
    assert.deepEqual(readFilteredLines("nano\nmaintenance\nloss=nan\ninfo\nnan", ["nan", "inf"]), [
      "3 loss=nan",
      "5 nan",
    ]);
  });

  it("finds a trigger that colour breaks up", () => {
    assert.deepEqual(readFilteredLines("a\nNCCL\x1b[1m WA\x1b[0mRN\n", ["NCCL WARN"]), ["2 NCCL WARN"]);
  });

  it("finds a long trigger that a wrap breaks up", () => {
    const line = `${"*".repeat(55)} job cancelled because of the time limit`;
    const log = `${line.slice(0, 80)}\n${line.slice(80)}\n`;
    assert.deepEqual(readFilteredLines(log, ["because of the time limit"]), [`1 ${line}`]);
  });

  it("reads the row above a trigger that stands on the second row of a wrapped line", () => {
    const line = `${"watchdog ".repeat(10)}caught a timeout`;
    assert.equal(
      readFilteredLines(`${createSteps(9)}${line.slice(0, 80)}\r\n${line.slice(80)}\r\n`, ["timeout"]).at(-1),
      `10 ${line}`,
    );
  });

  it("replays the lines before a trigger that wants them, once", () => {
    const lines = readFilteredLines(`${createSteps(50)}begin\nmiddle\nbegin\nafter\n`, [], ["begin"]);
    assert.deepEqual([lines[0], lines.length, lines.at(-1)], ["48 step 48", 6, "53 begin"]);
  });

  it("reads every line when a trigger is too short to scan for", () => {
    assert.equal(readFilteredLines(createSteps(5), ["x"]).length, 5);
  });

  it("counts lines and recalls them after megabytes were skipped", () => {
    const { stream, lines } = openStream({ alone: ["failed"], withContext: [] });
    stream.push(`${createSteps(300_000)}${"\n".repeat(999)}[rank1]: step 0\nfailed\n`);
    assert.deepEqual(
      lines.map(({ number }) => number),
      [301_001],
    );
    assert.deepEqual(
      stream.readHistory(301_001, 2, /step \d*0$/).map(({ number, text }) => [number, text]),
      [
        [300_000, "step 300000"],
        [301_000, "step 0"],
      ],
    );
    assert.deepEqual(stream.readHistory(100, 5), []);
    assert.equal(stream.readHistory(301_001, 5, /step/, 300_000).length, 2);
  });
});
