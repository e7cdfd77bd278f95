import assert from "node:assert/strict";
import { readTexts, TRACEBACK } from "./read.ts";

const wrapLines = (lines: string[], width: number) =>
  lines.flatMap((line) => line.match(new RegExp(`.{1,${width}}`, "g")) ?? "");

describe("hard-wrapped lines", () => {
  const widths = Array.from({ length: 66 }, (_, index) => 40 + index);

  it("rejoins a traceback at any width", () => {
    for (const width of widths)
      assert.deepEqual(readTexts(wrapLines(TRACEBACK, width).join("\n")), TRACEBACK, `${width}`);
  });

  it("rejoins lines that had a prefix, and lines that got one", () => {
    for (const width of widths) {
      const ranked = wrapLines(
        TRACEBACK.map((line) => `[rank0]: ${line}`),
        width + 9,
      );
      const quoted = wrapLines(TRACEBACK, width).map((line) => `> ${line}`);
      assert.deepEqual(readTexts(ranked.join("\n")), TRACEBACK, `${width}`);
      assert.deepEqual(readTexts(quoted.join("\n")), TRACEBACK, `${width}`);
    }
  });

  it("rejoins frames whose rows lost their last space", () => {
    for (const width of widths) {
      const rows = wrapLines(TRACEBACK.slice(0, 5), width).map((row) => row.trimEnd());
      assert.deepEqual(readTexts(rows.join("\n")), TRACEBACK.slice(0, 5), `${width}`);
    }
  });

  it("rejoins frames that PowerShell wrapped between words", () => {
    const rows = [
      "  File ",
      '"C:\\Users\\dev\\projects\\segmentation\\experiments\\baseline\\train.py", line ',
      "31, in <module>",
      "    main()",
      '  File "C:\\Users\\dev\\projects\\segmentation\\models\\head.py", line 12, in ',
      "forward",
    ];
    assert.deepEqual(readTexts(rows.join("\r\n")), [rows.slice(0, 3).join(""), rows[3], rows.slice(4).join("")]);
  });

  it("rejoins a message alone at a usual width", () => {
    const line = "slurmstepd: error: *** JOB 4100221 ON gpu-7 CANCELLED AT 2025-01-02T03:04:05 DUE TO TIME LIMIT ***";
    assert.deepEqual(readTexts(wrapLines([line], 80).join("\n")), [line]);
  });

  it("leaves the source under a frame whose <module> was lost", () => {
    const lines = ['File "/home/dev/projects/segmentation/train.py", line 205, in', "main()"];
    assert.deepEqual(readTexts(lines.join("\n")), lines);
  });

  it("leaves lines that only happen to be equally long", () => {
    const frame = 'File "/usr/lib/python3/site-packages/torch/nn/modules/module.py", line 1194, in _call_impl';
    const metrics = "epoch 1 step 100 of 5000, learning rate 0.0001, loss 0.2500, images per second ok";
    const lines = [frame, "return f(x)", frame, "loss", metrics, metrics, metrics, "=".repeat(100), "done"];
    assert.deepEqual(readTexts(lines.join("\n")), lines);
  });
});
