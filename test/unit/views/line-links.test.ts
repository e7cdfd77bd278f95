import assert from "node:assert/strict";
import { findLineLink } from "../../../src/editor/views/line-links.ts";

const at = (file, line) => ({ file, line, label: file });
const frames = [
  { path: "/cluster/train.py", line: 12, local: at("/work/train.py", 14) },
  { path: "/work/model.py", line: 7, local: at("/work/model.py", 7) },
  { path: "/lib/torch/nn.py", line: 5 },
];
const diagnosis = { incident: { error: { text: "RuntimeError: no\nmore" } }, placement: { stacks: [{ frames }] } };

describe("terminal links", () => {
  const cases = [
    ['[rank1]:   File "/cluster/train.py", line 12, in main', '/cluster/train.py", line 12', 14],
    ["│ /cluster/train.py:12 in main │", "/cluster/train.py:12", 14],
    ["0: RuntimeError: no", "RuntimeError: no", undefined],
  ];
  for (const [line, linked, localLine] of cases) {
    it(`links ${linked}`, () => {
      const { startIndex, length, local } = findLineLink(line, diagnosis);
      assert.deepEqual([line.slice(startIndex, startIndex + length), local?.line], [linked, localLine]);
    });
  }

  it("leaves other lines, library frames and frames that VS Code can open itself", () => {
    for (const place of ['/cluster/train.py", line 120', '/work/model.py", line 7', '/lib/torch/nn.py", line 5']) {
      assert.equal(findLineLink(`  File "${place}, in f`, diagnosis), undefined);
    }
  });
});
