import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mock } from "node:test";
import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import { listDescendants } from "../../../src/node/process-tree.ts";
import { readProbeStack } from "../../../src/node/read-stack.ts";
import { addOutput, EMPTY_HISTORY, isStalled } from "../../../src/service/stall/output-history.ts";
import { StallTimeout } from "../../../src/service/stall/stall-timeout.ts";

/** Each entry is the seconds since the previous output, and the text. */
const createSteps = (count, seconds) =>
  Array.from({ length: count }, (_, step) => [seconds, `step ${step} loss 0.5\n`]);
const STEADY = createSteps(20, 1);

describe("stall detection", () => {
  for (const [name, outputs, silenceSeconds, expected] of [
    ["a short pause", STEADY, 50, false],
    ["a long silence after steady steps", STEADY, 61, true],
    [
      "a progress bar, as bytes",
      STEADY.map((_, step) => [1, Buffer.from(`\r 5%|█ | ${step + 1}/99 [00:01<00:09]`)]),
      61,
      true,
    ],
    ["too few steps", createSteps(3, 1), 9000, false],
    ["output without progress", STEADY.map(() => [1, "GET /index.html\n"]), 9000, false],
    ["slow steps", createSteps(8, 120), 1100, false],
    ["slow steps that stop", createSteps(8, 120), 1300, true],
    ["a pause as long as an earlier one", [...STEADY, [400, "step 20 loss 0.4\n"], ...STEADY], 800, false],
    ["a slow start, which is no pause", [[0, "Loading\n"], [900, "Loaded\n"], ...STEADY], 61, true],
    [
      "an announced evaluation",
      [...STEADY, [1, "***** Running Evaluation *****\n  Num examples = 9\n  Batch size = 8\n"]],
      1500,
      false,
    ],
    ["a compile phase", [...STEADY, [1, "Compiling the model...\n"]], 1500, false],
    ["an evaluation that never ends", [...STEADY, [1, "Evaluating\n"]], 1801, true],
    ["an evaluation's metric", [...STEADY, [1, "step 20 validation loss 0.4\n"]], 61, true],
  ]) {
    it(`is ${expected} for ${name}`, () => {
      let time = 0;
      const history = outputs.reduce(
        (previous, [seconds, chunk]) => addOutput(previous, chunk, (time += seconds * 1000)),
        EMPTY_HISTORY,
      );
      assert.equal(isStalled(history, time + silenceSeconds * 1000), expected);
    });
  }

  it("times out when a silence doubles, and restarts at output", async () => {
    const silences = [];
    mock.timers.enable({ apis: ["setTimeout"] });
    try {
      const timeout = new StallTimeout(1000, async (silenceMs) => void silences.push(silenceMs));
      for (let second = 1; second <= 7; second += 1) {
        mock.timers.tick(1000);
        await yieldToEventLoop();
        if (second === 5) timeout.reset();
        if (second === 6) await timeout.stop();
      }
    } finally {
      mock.timers.reset();
    }
    assert.deepEqual(silences, [1000, 2000, 4000, 1000]);
  });

  (process.platform === "linux" ? it : it.skip)(
    "lists only descendants, and signals no process without the probe",
    async () => {
      const script =
        'process.on("SIGURG", () => process.exit(9)); process.stdin.on("end", () => process.exit(0)).resume(); console.log()';
      const [child, sibling] = [0, 1].map(() => spawn(process.execPath, ["-e", script]));
      const exited = once(child, "exit");
      try {
        await once(child.stdout, "data");
        assert.deepEqual(await listDescendants(sibling.pid), []);
        assert.ok((await listDescendants(process.pid)).some(({ pid }) => pid === child.pid));
        assert.equal(await readProbeStack(child.pid), undefined);
      } finally {
        for (const { stdin } of [child, sibling]) stdin.end();
      }
      assert.deepEqual(await exited, [0, null]);
    },
  );
});
