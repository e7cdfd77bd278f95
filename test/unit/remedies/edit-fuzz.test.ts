import assert from "node:assert/strict";
import { fuzzEdits } from "./edit-fuzz.ts";

describe("remedies in damaged files", () => {
  it("never throw, and make only edits that parse", async () => {
    assert.ok((await fuzzEdits({ seed: 1, runs: 400 })) > 100);
  });
});
