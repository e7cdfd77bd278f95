import assert from "node:assert/strict";
import { createHunks } from "../../../src/core/remedies/validate/hunks.ts";
import { EditTracker } from "../../../src/editor/rerun/edit-tracker.ts";

describe("EditTracker", () => {
  const original = "size = 64\nother()\nsize = 32\n";
  const fixed = original.replace("64", "32");
  for (const [name, text, expected] of [
    ["an unrelated edit", `# note\n${fixed}`, "applied"],
    ["a formatter", fixed.replaceAll(" = ", "=").replaceAll("\n", "\r\n"), "applied"],
    ["Undo, although another line equals the new one", original, "reverted"],
    ["another value", original.replace("64", "16"), "modified"],
  ]) {
    it(`is ${expected} after ${name}`, () => {
      const tracker = new EditTracker(createHunks("/a.py", "a.py", original, fixed), new Map([["/a.py", original]]));
      assert.equal(tracker.update("/a.py", text), expected !== "applied");
      assert.equal(tracker.state, expected);
    });
  }
});
