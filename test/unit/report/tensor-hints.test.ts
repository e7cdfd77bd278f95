import assert from "node:assert/strict";
import { findTensorHints } from "../../../src/core/report/tensor-hints.ts";

/** Each source has `§` where a hint is expected. */
const CASES = [
  ["x = self.fc(x§) + x", ["x"]],
  ["x, h = self.rnn(x§, h§)", ["x", "h"]],
  ["total§ += loss§", ["total", "loss"]],
  ["model(x=other.x, xs=x2, mask=x§)", ["x"]],
  ['print("x (", x§)  # y', ["x", "y"]],
  ['loss = f(\n\tbatch["y"]§,\n\tself.w§,\n)\nz + 1', ['batch["y"]', "self.w", "z"]],
  ["if a§ == b§:", ["a", "b"]],
  ["y = éx + \\\n  x§.view(-1)", ["x", ""]],
];

describe("tensor hints", () => {
  for (const [expected, names] of CASES) {
    it(`annotates ${JSON.stringify(expected)}`, () => {
      const lines = expected.replaceAll("§", "").split("\n");
      const tensors = names.map((name) => ({ name, shape: [2], dtype: "int64", device: "cpu" }));
      const frame = { path: "/run/a.py", line: 9, function: "f", tensors };
      const diagnosis = {
        incident: { records: [{ type: "tensors", frames: [frame, frame] }] },
        placement: { stacks: [{ frames: [{ path: "/run/a.py", line: 9, local: { file: "/a.py", line: 1 } }] }] },
      };
      const getLine = (line) => lines[line - 1];
      assert.deepEqual(findTensorHints(diagnosis, "/b.py", getLine), []);
      for (const { line, column } of findTensorHints(diagnosis, "/a.py", getLine).sort((a, b) => b.column - a.column))
        lines[line - 1] = `${lines[line - 1].slice(0, column - 1)}§${lines[line - 1].slice(column - 1)}`;
      assert.equal(lines.join("\n"), expected);
    });
  }
});
