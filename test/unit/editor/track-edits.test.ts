import assert from "node:assert/strict";
import { trackEdits } from "../../../src/editor/runs/track-edits.ts";

describe("following edits", () => {
  const span = (first, last) => ({ file: "/a.py", start: { line: first, column: 1 }, end: { line: last, column: 3 } });
  // The file was a, b, x(, y), c, with the diagnostic on the statement of lines 3 and 4.
  const placement = { location: { ...span(3, 4), source: { firstLine: 1 } }, related: [span(5, 5)], stacks: [] };
  const follow = (after, changes, path = "/a.py") =>
    trackEdits(placement, ["x(", "y)"], {
      path,
      changes: changes?.map(([first, last, breaks]) => ({ first, last, breaks })),
      getLine: (line) => after.split(" ")[line - 1],
    });

  const cases = [
    ["a line added above", "a n b x( y) c", [[1, 1, 1]], 4],
    ["two lines joined above", "ab x( y) c", [[1, 2, 0]], 2],
    ["a change below", "a b x( y) c n", [[5, 5, 1]], 3],
    ["Enter at the end of the statement", "a b x( y)  c", [[4, 4, 1]], 3],
    ["Enter at its start", "a b  x( y) c", [[3, 3, 1]], 4],
    [
      "several cursors",
      "a n b n x( y) c",
      [
        [2, 2, 1],
        [1, 1, 1],
      ],
      5,
    ],
    ["a formatter that replaces the whole file", "n n n a x( y) c", [[1, 5, 6]], 5],
    ["a change on disk", "n n a b x( y) c", undefined, 5],
    ["typing in its first line", "a b xx( y) c", [[3, 3, 0]], undefined],
    ["typing in its last line", "a b x( yy) c", [[4, 4, 0]], undefined],
    ["an edit of it with a copy further down", "a b z( y) c x( y)", [[3, 3, 0]], undefined],
    ["its removal on disk", "a b c", undefined, undefined],
  ];
  for (const [name, after, changes, line] of cases) {
    it(`${line ? `finds the diagnostic on line ${line}` : "drops the diagnostic"} after ${name}`, () => {
      const result = follow(after, changes);
      assert.equal(result.edited ? undefined : result.placement.location.start.line, line);
    });
  }

  it("moves the whole statement, its excerpt and related places", () => {
    const { location, related } = follow("a n b x( y) c", [[1, 1, 1]]).placement;
    assert.deepEqual([location.end.line, location.source.firstLine, related[0].start.line], [5, 2, 6]);
  });

  it("finds an edited statement again at another line only with its old context", () => {
    const source = { firstLine: 2, lines: ["b", "x(", "y)", "c"] };
    const edited = { ...placement, location: { ...placement.location, source } };
    const isStillEdited = (text) =>
      trackEdits(edited, ["x(", "y)"], { path: "/a.py", getLine: (line) => text.split(" ")[line - 1] }, true).edited;
    assert.deepEqual(["a b x( y) c", "n a b x( y) c", "a b z( y) c x( y)"].map(isStillEdited), [false, false, true]);
  });

  it("changes nothing for another file", () => {
    assert.equal(follow("", [[1, 5, 0]], "/b.py").placement, placement);
  });
});
