import assert from "node:assert/strict";
import { getOffset } from "../../../src/core/text/text.ts";
import { parseFrame, getLocationLabel, locateFrames } from "./support.ts";

const NET = `def encode(x):
    y = self.fc(x)
    return y

def decode(x):
    y = self.fc(x)  # again
    out = merge(
        y, ")",
    ).sum()
    return out
`;

describe("a file that has changed", () => {
  const cases = [
    ["net.py:2 encode | y = self.fc(x)", "net.py:2"],
    ["net.py:6 decode | y = self.fc(x)", "net.py:6"],
    ["net.py:3 decode | y = self.fc(x)", "net.py:6 moved"],
    ["net.py:5 Net.encode | y=self.fc(x)", "net.py:2 moved"],
    ["net.py:3 other | y = self.fc(x)", "net.py:3 changed"],
    ["net.py:3 encode | z = gone()", "net.py:3 changed"],
    ["net.py:70 encode | z = gone()", "net.py:70 changed"],
    ["net.py:3 encode", "net.py:3"],
  ];
  for (const [frame, expected] of cases) {
    it(`puts ${frame} at ${expected}`, async () =>
      assert.equal(await getLocationLabel([frame], { "net.py": NET }), expected));
  }
});

describe("the marked range", () => {
  const cases = [
    ["the statement without its comment", { line: 6 }, "y = self.fc(x)"],
    ["a statement of several lines", { line: 7 }, 'out = merge(\n        y, ")",\n    ).sum()'],
    ["the carets", { line: 2, source: "y = self.fc(x)", carets: { start: 4, end: 11 } }, "self.fc"],
    [
      "carets that go on below",
      { line: 7, source: "out = merge(", carets: { start: 6, end: 12 } },
      'merge(\n        y, ")",\n    ).sum()',
    ],
    [
      "the statement, when the carets are for other text",
      { line: 3, source: "z = 1 + 2", carets: { start: 4, end: 9 } },
      "return y",
    ],
  ];
  for (const [name, frame, expected] of cases) {
    it(`covers ${name}`, async () => {
      const { location } = await locateFrames([{ path: "net.py", ...frame }], { "net.py": NET });
      assert.equal(NET.slice(getOffset(NET, location.start), getOffset(NET, location.end)), expected);
    });
  }
});

describe("notebook cells", () => {
  const sources = ["def step():\n    loss.backward()", "%%time\ntrain_all()", "step()"];
  const cells = sources.map((_, index) => ({
    path: `/work/a.ipynb#cell=${index}`,
    notebook: "/work/a.ipynb",
    index,
    executionCount: index + 1,
  }));
  const files = Object.fromEntries(cells.map((cell, index) => [cell.path, sources[index]]));
  const cases = [
    ["its count", { line: 1, cell: { executionCount: 3 } }, "a.ipynb, cell 3:1"],
    [
      "its source, when the count is stale",
      { line: 2, source: "loss.backward()", cell: { executionCount: 3 } },
      "a.ipynb, cell 1:2",
    ],
    ["its source, under a magic", { line: 1, source: "train_all()", cell: { executionCount: 2 } }, "a.ipynb, cell 2:2"],
    ["neither, when it is gone", { line: 1, source: "deleted()", cell: { executionCount: 9 } }, undefined],
  ];
  for (const [name, frame, expected] of cases) {
    it(`finds a cell by ${name}`, async () => {
      assert.equal(await getLocationLabel([{ path: "Cell", ...frame }], files, { workspace: { cells } }), expected);
    });
  }
});

describe("a placement", () => {
  const library = "/env/site-packages/torch/a.py:1";
  const files = ["train.py", "net.py", "loop.py"];

  it("falls back on the wrapper's stack, and relates the other frames and the symptoms' stops", async () => {
    const stacks = [[library], ["train.py:9 <module>", "loop.py:3 fit", "net.py:4 forward", library]].map((stack) => ({
      label: "Traceback",
      frames: stack.map(parseFrame),
    }));
    const symptoms = [{ text: "Connection closed", frames: ["train.py:9", "loop.py:7", library].map(parseFrame) }];
    const placement = await locateFrames([], files, { incident: { stacks, symptoms } });
    assert.deepEqual(
      [placement.location.label, placement.location.basis, placement.script],
      ["net.py", "frame", "/work/train.py"],
    );
    assert.deepEqual(
      placement.related.map(({ label, start, message }) => `${label}:${start.line} ${message}`),
      ["loop.py:3 Called from fit", "train.py:9 Called from here", "loop.py:7 Also stopped here: Connection closed"],
    );
    assert.deepEqual(
      placement.stacks[1].frames.map((frame) => frame.local?.label),
      ["train.py", "loop.py", "net.py", undefined],
    );
  });

  for (const [site, command, expected] of [
    ["embedding", "python train.py", [3]],
    ["loss", "python train.py", [4]],
    ["loss", "CUDA_LAUNCH_BLOCKING=1 python train.py", []],
  ]) {
    it(`relates an asynchronous ${site} error to lines [${expected}] for ${command}`, async () => {
      const script = "table = nn.Embedding(9, 4)\ncost = nn.NLLLoss()\nx = table(ids)\nz = cost(x, y)\nprint(z)\n";
      const options = { run: { command, cwd: "/work" }, incident: { reading: { site, asynchronous: true } } };
      const { location, related } = await locateFrames(["/work/train.py:5"], { "train.py": script }, options);
      assert.equal(location.start.line, 5);
      assert.deepEqual(
        related.map(({ start }) => start.line),
        expected,
      );
    });
  }

  it("infers the site in the script that ran when no frame is the user's", async () => {
    const script = "from torch.utils.data import DataLoader\n\ntrain_loader = DataLoader(data, shuffle=True)\n";
    const options = { run: { command: "python b.py", cwd: "/work" }, incident: { reading: { site: "train-loader" } } };
    const { location } = await locateFrames([library], { "a.py": script, "b.py": script }, options);
    assert.deepEqual([location.label, location.start.line, location.basis], ["b.py", 3, "inferred"]);
  });

  it("knows when launch blocking was on", async () => {
    const blocks = async (command, text) => {
      const options = { run: { command, cwd: "/work" }, incident: { reading: { asynchronous: true } } };
      return (await locateFrames(["train.py:1 <module>"], { "train.py": text }, options)).synchronous;
    };
    const setting = 'os.environ["CUDA_LAUNCH_BLOCKING"] = "1"';
    assert.equal(await blocks("CUDA_LAUNCH_BLOCKING=1 python train.py", ""), true);
    assert.equal(await blocks("python train.py", setting), true);
    assert.equal(await blocks("python train.py", `# ${setting}`), false);
  });
});
