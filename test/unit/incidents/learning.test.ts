import assert from "node:assert/strict";
import { Classifier } from "../../../src/core/incidents/classifier.ts";
import { LineStream } from "../../../src/core/log/stream/line-stream.ts";

const createLog = (length, formatLine) => Array.from({ length }, (_, step) => formatLine(step)).join("");
const createLosses = (length, getLoss, suffix = "") =>
  createLog(length, (step) => `step ${step} loss ${getLoss(step).toFixed(4)}${suffix}\n`);
const getNoise = (step) => ((step * 7919) % 101) / 101;
const getDivergingLoss = (step) => 2 * 1.5 ** Math.min(step, 40) * (1 + getNoise(step));
const formatBroadcast = (target, output) =>
  `train.py:9: UserWarning: Using a target size (torch.Size([${target}])) that is different to the input size (torch.Size([${output}])). This will likely lead to incorrect results due to broadcasting.\n`;

function classifyChunks(log, chunkLength = log.length, options = {}) {
  const classifier = new Classifier(options);
  for (let offset = 0; offset < log.length; offset += chunkLength)
    classifier.push(log.slice(offset, offset + chunkLength));
  return classifier.snapshot();
}

const LATE_EXPLOSION = createLosses(30_000, (step) => (step < 15_000 ? 2 / (1 + step) : 1e5 * (1 + getNoise(step))));

const WARNINGS = {
  "a diverging loss": ["learning.exploding-loss", createLosses(60, getDivergingLoss)],
  "a late explosion": ["learning.exploding-loss", LATE_EXPLOSION],
  "an explosion in a progress bar": [
    "learning.exploding-loss",
    createLog(60, (step) => `\rEpoch 0: ${step}/99 [00:01<00:02, train_loss=${getDivergingLoss(step).toFixed(2)}]`),
  ],
  "a zero loss and gradient": ["learning.zero-loss", createLosses(4, () => 0, " grad_norm 0.0")],
  "a broadcast target": ["learning.broadcast-target", formatBroadcast("16", "16, 1")],
  "a broadcast output": ["learning.broadcast-target", formatBroadcast("16, 1", "16")],
};

/** Logs that have no incident after any of their lines. */
const HEALTHY = {
  "a noisy loss": createLosses(120, (step) => 0.05 + 20 * getNoise(step) ** 4),
  "a warm-up spike": createLosses(60, (step) => (step > 2 && step < 9 ? 5000 : 10 / (1 + step))),
  "a loss rounded to 0": createLosses(60, (step) => 0.5 ** step, " grad_norm 0.0000"),
  "a placeholder of 0": createLosses(60, (step) => (step < 2 ? 0 : 900 - step)),
  "a running sum": createLosses(300, (step) => 2 * (step + 1)),
  "a reinforcement-learning loss": createLosses(60, getDivergingLoss, " reward 21.5"),
  "a zero loss beside equal rewards": createLosses(9, () => 0, " grad_norm 0.0 reward 1.0"),
  "a generator's loss": createLog(60, (step) => `step ${step} g_loss ${getDivergingLoss(step)} d_loss 0.01\n`),
  "a negative loss": createLosses(60, (step) => (step === 0 ? -1 : getDivergingLoss(step))),
  "a range test": createLog(
    60,
    (step) => `lr=${(1e-7 * 1.4 ** step).toExponential(2)} loss=${getDivergingLoss(step)}\n`,
  ),
  "Lightning's rate finder": createLosses(60, getDivergingLoss, " Finding best initial lr"),
  "a flat loss": createLosses(60, (step) => 0.69 + getNoise(step) / 50),
  "a scalar target": formatBroadcast("", "16"),
  "a batch of one": formatBroadcast("1", "1, 1"),
};

describe("a run that does not learn", () => {
  for (const [name, [expectedKind, log]] of Object.entries(WARNINGS)) {
    it(`has a warning for ${name} before it ends`, () => {
      const { incidents } = classifyChunks(log);
      assert.deepEqual(
        incidents.map(({ kind, severity }) => [kind, severity]),
        [[expectedKind, "warning"]],
      );
    });
  }

  for (const [name, log] of Object.entries(HEALTHY)) {
    it(`is not reported for ${name}`, () => {
      const classifier = new Classifier();
      for (const line of log.split(/(?<=\n)/)) {
        classifier.push(line);
        assert.deepEqual(classifier.snapshot().incidents, [], line);
      }
    });
  }

  it("loses its warning when the loss recovers", () => {
    assert.deepEqual(classifyChunks(createLosses(60, getDivergingLoss) + createLosses(60, () => 0.5)).incidents, []);
  });

  it("has the same warning for any chunk boundaries, and without the prefilter", () => {
    const expected = classifyChunks(LATE_EXPLOSION);
    const { text, logLine } = expected.incidents[0].error;
    assert.equal(LATE_EXPLOSION.split("\n")[logLine - 1], text);
    assert.deepEqual(classifyChunks(LATE_EXPLOSION, 37), expected);
    assert.deepEqual(classifyChunks(LATE_EXPLOSION, 5003, { gate: false }), expected);
  });

  it("is detected from a bounded number of lines", () => {
    let sampleCount = 0;
    const triggers = { alone: ["Error"], withContext: [] };
    const samples = { literal: "loss", push: () => (sampleCount += 1) };
    new LineStream({ push() {}, needsEveryLine: () => false, getTriggers: () => triggers, samples }).push(
      LATE_EXPLOSION,
    );
    assert.ok(sampleCount > 100 && sampleCount < 250, String(sampleCount));
  });
});
