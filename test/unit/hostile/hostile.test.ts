import assert from "node:assert/strict";
import { Classifier } from "../../../src/core/incidents/classifier.ts";
import { FAILURE, HOSTILE } from "./inputs.ts";

// `npm run bench -- hostile` runs them at full size, and measures time and memory.
const SCALE = 0.01;

describe("hostile input", () => {
  for (const [name, { chunks, dropped }] of Object.entries(HOSTILE)) {
    it(`finds the failure after ${name}`, () => {
      const classifier = new Classifier();
      for (const chunk of chunks(SCALE)) classifier.push(chunk);
      classifier.push(FAILURE);
      const snapshot = classifier.end();
      const found = snapshot.incidents.find(({ kind }) => kind === "memory.gpu");
      assert.equal(found?.stacks[0].frames.at(-1)?.line, 31);
      if (dropped) assert.match(snapshot.dropped.join("\n"), dropped);
      assert.ok(JSON.stringify(snapshot).length < 500_000, "the result is bounded");
    });
  }
});
