import assert from "node:assert/strict";
import { readLines, readTexts, TRACEBACK } from "./read.ts";

type Prefixer = (rank: number, line: number) => string;
const formatTime = (line: number) => `12:00:${10 + line}`;

/** Each tells two processes apart. The rank is given where the prefix says it. */
const perProcess: [name: string, prefix: Prefixer, givesRank: boolean][] = [
  ["PyTorch", (rank) => `[rank${rank}]: `, true],
  ["torchrun --tee over PyTorch", (rank) => `[default${rank}]:[rank${rank}]: `, true],
  ["srun", (rank) => ` ${rank}: `, true],
  ["mpirun after a timestamp", (rank, line) => `2025-03-10T${formatTime(line)}.434Z: [1,${rank}]<stderr>:`, true],
  ["SageMaker", (rank) => `[1,mpirank:${rank},algo-1]<stderr>:`, true],
  ["MPICH", (rank) => `[${rank}] `, true],
  ["pdsh", (rank) => `node-${rank}: `, false],
  ["pdsh by address", (rank) => `10.0.0.${rank}: `, false],
  ["pdsh over PyTorch", (rank) => `gpu${rank}: [rank${rank}]: `, true],
  ["hosts with names", (rank) => `${["ash", "elm"][rank]}: `, false],
  ["Ray", (rank) => `\x1b[36m(Worker pid=41${rank}, ip=10.0.0.2)\x1b[0m `, false],
  ["compose", (rank) => `trainer-${rank}  | `, false],
  ["kubectl", (rank) => `[pod/job-worker-${rank}/main] `, false],
  ["a logger with a rank", (rank, line) => `${formatTime(line)} ERROR rank=${rank} | `, true],
  ["syslog", (rank, line) => `Mar  3 ${formatTime(line)} box python[77${rank}]: `, false],
  ["a line counter and a worker", (rank, line) => `#${line * 2 + rank + 7} w${rank}> `, false],
];

const oneProcess: [name: string, prefix: (line: number) => string][] = [
  ["a quotation", () => "> "],
  ["a nested quotation", () => "> > "],
  ["CI timestamps", (line) => `2025-05-10T${formatTime(line)}.4418992Z `],
  ["Kaggle", (line) => `${99 + line}.7s | ${line + 8} | `],
  ["docker build", (line) => `#12 ${9 + line}.41 `],
  ["a logger", (line) => `2024-01-02 ${formatTime(line)},123 - train - ERROR - `],
  ["vLLM", (line) => `ERROR 05-01 ${formatTime(line)} [core.py:340] `],
  ["padded line numbers", (line) => `${String(line + 8).padStart(6)}\t`],
  ["grep -n", (line) => `train.log:${line + 98}:`],
];

const notPrefixes: Record<string, string[]> = {
  "an exception group's margin": [
    "  + Exception Group Traceback (most recent call last):",
    '  |   File "a.py", line 1, in f',
    '  |   File "b.py", line 2, in g',
    "  | ValueError: 1",
  ],
  "pytest's marks": [">       step()", 'E     File "a.py", line 1, in f', "E   ValueError: 1"],
  "loguru's mark": ['> File "a.py", line 1, in f', "    g()"],
  "a message that is printed again": ["Step 1 failed: KeyError: 'a'", "Step 2 failed: KeyError: 'a'"],
  "a bar before a traceback": [
    "  0%|  | 0/8 [00:00<?, ?it/s] Traceback (most recent call last):",
    "  0%|  | 0/8 [00:00<?, ?it/s] x",
  ],
  "the level of a warning": ["WARNING:root:slow disk", "WARNING:root:OSError: busy, retrying"],
  "source in a box": ["|    9 except Exception:      |", "|   10 except KeyError: pass  |"],
  "words before two headers": [1, 2].flatMap((worker) => [`Worker ${worker} died: ${TRACEBACK[0]}`, TRACEBACK[1]]),
  "numbered steps": ["100: loss nan", "101: 0.5, 0.6 avg"],
  "torchrun's summary": ["[0]:", "  rank : 0"],
};

describe("line prefixes", () => {
  for (const [name, prefix, givesRank] of perProcess) {
    it(`untangles ${name}`, () => {
      const lines = readLines(
        TRACEBACK.flatMap((text, index) => [0, 1].map((rank) => prefix(rank, index) + text)).join("\n"),
      );
      const processKeys = [...new Set(lines.map(({ processKey }) => processKey))].map((processKey) =>
        lines.filter((line) => line.processKey === processKey),
      );
      assert.deepEqual(
        processKeys.map((processKey) => processKey.map(({ text }) => text)),
        [TRACEBACK, TRACEBACK],
      );
      assert.deepEqual(
        processKeys.map((processKey) => processKey.at(-1)?.rank),
        givesRank ? [0, 1] : [undefined, undefined],
      );
    });
  }

  for (const [name, prefix] of oneProcess) {
    it(`strips ${name}`, () => {
      for (const texts of [TRACEBACK, TRACEBACK.slice(1)]) {
        const lines = readLines(texts.map((text, index) => prefix(index) + text).join("\n"));
        assert.deepEqual(
          lines.map(({ text }) => text),
          texts,
        );
        assert.equal(new Set(lines.map(({ processKey }) => processKey)).size, 1);
      }
    });
  }

  for (const [name, lines] of Object.entries(notPrefixes)) {
    it(`leaves ${name}`, () => assert.deepEqual(readTexts(lines.join("\n")), lines));
  }

  it("learns a prefix from the lines before a last word", () => {
    assert.equal(readTexts("job| loading\njob| Killed\n").at(-1), "Killed");
  });

  it("strips srun's label from source that speaks of a loss", () => {
    assert.deepEqual(readTexts("3:     loss = model(x)"), ["    loss = model(x)"]);
  });

  it("still learns a prefix from frames after a flood of lines that only look prefixed", () => {
    const flood = "caught this: KeyError: 1\n".repeat(950);
    const texts = readTexts(flood + TRACEBACK.map((text) => `job| ${text}`).join("\n"));
    assert.deepEqual(texts.slice(-6), TRACEBACK.slice(1));
  });

  it("cuts a line where another rank wrote into it", () => {
    assert.deepEqual(
      readLines("[rank0]:     main()[rank1]: KeyError: 1[rank2]: x\n").map(({ text, rank }) => [rank, text]),
      [
        [0, "    main()"],
        [1, "KeyError: 1"],
        [2, "x"],
      ],
    );
  });

  it("attributes the text to the second of two ranks that wrote their prefixes at once", () => {
    assert.deepEqual(readLines("[rank0]: [rank1]: a"), [{ text: "a", number: 1, processKey: "rank1", rank: 1 }]);
  });

  for (const [name, before] of [
    ["a number", (mark, index) => `${998 + index}${mark}`],
    ["a file", (mark) => `logs/run-7.out${mark}`],
    ["both", (mark, index) => `slurm-41.out${mark}${998 + index}${mark}`],
  ] as const) {
    it(`strips what grep puts before a match and its context: ${name}`, () => {
      const found = TRACEBACK.map((text, index) => `${before(index === 0 ? ":" : "-", index)}${text}\n`).join("");
      assert.deepEqual(readTexts(found), TRACEBACK);
    });
  }

  it("keeps the process key across the redraws of one line", () => {
    assert.deepEqual(
      readLines("3: start\r 1%\r 2%\nother\n").map(({ rank }) => rank),
      [3, 3, 3, undefined],
    );
  });
});
