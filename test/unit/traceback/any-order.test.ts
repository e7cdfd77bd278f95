import assert from "node:assert/strict";
import * as fc from "fast-check";
import { createLines, readLog, startReader } from "./read.ts";
import { SAMPLES } from "./samples.ts";

const logs = SAMPLES.map(([, log]) => log.split("\n"));
const piece = fc
  .tuple(fc.constantFrom(...logs), fc.nat(), fc.integer({ min: 1, max: 12 }), fc.constantFrom("\n", "\n", "\n", " "))
  .map(([lines, start, length, joint]) =>
    lines
      .slice(start % lines.length)
      .slice(0, length)
      .join(joint),
  );

describe("pieces of tracebacks in any order", () => {
  it("produce the same exceptions with and without intermediate peeks", () => {
    const property = fc.property(fc.array(piece, { minLength: 2, maxLength: 10 }), (pieces) => {
      const log = pieces.join("\n");
      const { reader, failures } = startReader();
      let expected = [];
      for (const line of createLines(log)) {
        expected = [...failures, ...reader.peek([line]).failures];
        reader.push(line);
      }
      reader.end();
      assert.deepEqual(failures, expected);
      assert.deepEqual(failures, readLog(log).failures);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
