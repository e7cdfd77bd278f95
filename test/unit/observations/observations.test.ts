import assert from "node:assert/strict";
import { Classifier } from "../../../src/core/incidents/classifier.ts";

const FAILURE = `Traceback (most recent call last):
  File "/p/train.py", line 9, in <module>
    loss = model(load(batch_size=3))
torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB
`;
const STEPS = "step 1 loss 0.5\n".repeat(30_000);

function classify(log, { gate = true, chunkLength = log.length } = {}) {
  const classifier = new Classifier({ gate });
  for (let offset = 0; offset < log.length; offset += chunkLength)
    classifier.push(log.slice(offset, offset + chunkLength));
  return classifier.end();
}

const listObservations = ({ incidents }) =>
  (incidents[0].observations ?? []).map(({ kind, name, value }) => `${name || kind}=${value}`);

const CASES = {
  "Namespace(lr=0.1, batch_size=24, workers=2, token='abc')": ["batch_size=24", "workers=2"],
  "{'batch_size': 24, 'lr': 0.1}": ["batch_size=24"],
  "  batch_size: 24": ["batch_size=24"],
  "2026-01-02 10:00:00,123 - INFO - batch_size = 24": ["batch_size=24"],
  "per_device_train_batch_size=4,": ["per_device_train_batch_size=4"],
  "  micro_batch_size ................ 2": ["micro_batch_size=2"],
  "| batch_size | int  | 24    |": ["batch_size=24"],
  "  Instantaneous batch size per device = 8": ["per_device_train_batch_size=8"],
  "Batch size: 16": ["batch_size=16"],
  "train.batch_size=8": ["train.batch_size=8"],
  "args.batch_size: 8": ["batch_size=8"],
  "+ python train.py --fast": ["command=python train.py --fast"],
  "Loading configs/big.yaml": ["config-file=configs/big.yaml"],
  "wandb: Run data is saved locally in /p/wandb/run-20260102_100000-ab1": [
    "run-directory=/p/wandb/run-20260102_100000-ab1",
  ],
  "  Batch size = 8": [],
  "Effective Batch size: 256": [],
  "Consider increasing the value of the `num_workers` argument` to `num_workers=15` in the `DataLoader`": [],
  "  scores = model.predict(x, batch_size=32)": [],
  "+ python -c 'import torch'": [],
};

describe("observations", () => {
  for (const [line, expected] of Object.entries(CASES)) {
    it(line, () => assert.deepEqual(listObservations(classify(`${line}\nstep 1\n${FAILURE}`)), expected));
  }

  it("keeps the start of a long log, with any chunk length and without the prefilter", () => {
    const log = `+ python train.py\nbatch_size: 24\n${STEPS}${FAILURE}`;
    const snapshot = classify(log);
    assert.deepEqual(listObservations(snapshot), ["command=python train.py", "batch_size=24"]);
    assert.equal(snapshot.runs[0].command, "python train.py");
    assert.deepEqual(classify(log, { chunkLength: 37 }), snapshot);
    assert.deepEqual(classify(log, { gate: false }), snapshot);
  });

  it("stops at its line limit, and resumes at the next command", () => {
    const noise = "batch_size: 8\n".repeat(2000);
    for (const gate of [true, false]) {
      assert.deepEqual(listObservations(classify(`${noise}batch_size: 9\n${FAILURE}`, { gate })), ["batch_size=8"]);
      const observed = listObservations(classify(`${noise}+ python b.py\nbatch_size: 9\n${FAILURE}`, { gate }));
      assert.deepEqual(observed, ["command=python b.py", "batch_size=9"]);
    }
  });

  it("excludes the values of an earlier run", () => {
    const log = `$ python train.py\nbatch_size: 64\n${FAILURE}$ python train.py\nbatch_size: 32\n${FAILURE}`;
    assert.deepEqual(listObservations(classify(log)), ["batch_size=32"]);
  });
});

describe("the observation limit", () => {
  const flood = "batch_size: 8\n".repeat(600);
  const cases = [
    ["is reported before a failure with remedies", flood + FAILURE, 1],
    ["is not reported for a healthy run", flood, 0],
    ["is not reported after the failure", FAILURE + flood, 0],
    ["is not reported for an earlier command", `${flood}+ python b.py\n${FAILURE}`, 0],
    [
      "is not reported for a failure without remedies",
      flood + FAILURE.replace(/\S*Error: .*/, "OSError: [Errno 28] No space left on device"),
      0,
    ],
  ] as const;
  for (const [name, log, warningCount] of cases) {
    it(name, () => {
      for (const gate of [true, false]) assert.equal(classify(log, { gate }).dropped.length, warningCount);
    });
  }
});
