import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { parseCellCommand } from "../../../src/core/workspace/notebook/cell-text.ts";
import { readNotebook } from "../../../src/core/workspace/notebook/ipynb.ts";

describe("reading a notebook", () => {
  it("returns the code cells of a recording, with their output as text", () => {
    const json = readFileSync(path.join(import.meta.dirname, "../../fixtures/notebook/recorded.ipynb"), "utf8");
    const cells = readNotebook("/work/a.ipynb", json);
    assert.deepEqual(
      cells.map(({ executionCount, command }) => [executionCount, command]),
      [
        [1, undefined],
        [2, undefined],
        [3, "python train.py"],
      ],
    );
    assert.match(cells[1].output, /^epoch 1\n[^]+Use \.reshape\(\.\.\.\) instead\.\n$/);
  });

  it("takes text as a list, counts other cells, and passes over what it does not know", () => {
    const outputs = [
      { output_type: "stream", text: ["a\n", "b"] },
      null,
      { output_type: "error", ename: "E", evalue: "m" },
    ];
    const cells = [{ cell_type: "markdown" }, 7, { cell_type: "code", source: ["x\n", "y"], outputs }];
    const [{ path, index, source, output }, ...rest] = readNotebook("/a.ipynb", `\uFEFF${JSON.stringify({ cells })}`);
    assert.deepEqual([path, index, source, output, rest], ["/a.ipynb#cell=2", 2, "x\ny", "a\nb\nE: m\n", []]);
  });

  it("refuses what is no notebook", () => {
    for (const text of ["", "{", "null", '{"worksheets":[]}']) assert.equal(readNotebook("/a.ipynb", text), undefined);
  });

  const commands = [
    ["# train\n%cd repo\n!python train.py \\\n  --batch 8", "cd repo\npython train.py    --batch 8"],
    ["%env A=1\n%run train.py", "export A=1\npython train.py"],
    ["%%bash\nsh run.sh", "sh run.sh"],
    ["!nvidia-smi\ntrain()", undefined],
    ["%matplotlib inline", undefined],
  ];
  for (const [source, command] of commands) {
    it(`finds the command of ${JSON.stringify(source)}`, () => assert.equal(parseCellCommand(source), command));
  }
});
