import assert from "node:assert/strict";
import { computeSmallerBatch, estimateBatchDivisor } from "../../../src/core/remedies/batch/batch-limits.ts";
import { formatChart } from "../../../src/core/report/plain.ts";
import { computeGrowthPerStep, computeMemoryBudget } from "../../../src/core/rules/inspection/memory-budget.ts";
import { Classifier } from "../../../src/index.ts";

const GIB = 2 ** 30;

function createRecord({ parameters = 1, optimizer = 0, activations, ...fields }) {
  return {
    type: "memory",
    pid: 1,
    step: 0,
    requestedBytes: GIB,
    capacityBytes: 80 * GIB,
    peakBytes: 79 * GIB,
    trainableBytes: parameters * GIB,
    optimizers: ["AdamW"],
    categories: {
      parameters: parameters * GIB,
      gradients: 0,
      optimizer: optimizer * GIB,
      activations: activations * GIB,
      other: 0,
    },
    lines: [{ path: "/project/model.py", line: 7, function: "forward", bytes: activations * GIB }],
    growingLines: [],
    samples: [],
    ...fields,
  };
}

function classifyRecord(record) {
  const classifier = new Classifier();
  classifier.push(`TRAIN_DOCTOR_RECORD/1 ${JSON.stringify(record)}
Traceback (most recent call last):
  File "/project/model.py", line 7, in forward
    return self.layers(x)
torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 1024.00 MiB. GPU 0 has a total capacity of 80.00 GiB of which 512.00 MiB is free. Of the allocated memory 79.00 GiB is allocated by PyTorch, and 0 bytes is reserved by PyTorch but unallocated.
`);
  return classifier.end(1).incidents[0].reading;
}

describe("inspected GPU memory", () => {
  it("reaches a batch that fits in two reruns, when the batch needs up to 16 times the GPU", () => {
    for (const parameters of [1, 5, 10, 15, 17]) {
      for (const ratio of [1, 1.5, 3, 4, 6, 10, 16]) {
        const fits = (size) => 4 * parameters + (size / 1024) * ratio * (80 - parameters) <= 80;
        const record = createRecord({ parameters, activations: 79 - parameters });
        const lowerBatch = (size, request) =>
          computeSmallerBatch(size, 1, false, { minimum: 1 }, estimateBatchDivisor(request, false));
        const first = lowerBatch(1024, computeMemoryBudget(record, "forward"));
        assert.ok(
          fits(ratio <= 4 ? first : lowerBatch(first, { phase: "forward", demandRatio: 1 })),
          `${parameters} ${ratio}`,
        );
      }
    }
  });

  it("only halves the batch after a complete forward pass", () => {
    assert.equal(computeMemoryBudget(createRecord({ activations: 78 }), "backward").batchDivisor, 2);
    const secondStep = createRecord({ step: 1, parameters: 4, optimizer: 8, activations: 67 });
    assert.equal(computeMemoryBudget(secondStep, "forward").batchDivisor, 2);
  });

  for (const [name, sizes, expected] of [
    ["steady growth", [10, 20, 30, 40, 50], 10 * GIB],
    ["growth once an epoch", [10, 30, 30, 50, 50], 10 * GIB],
    ["one increase", [10, 50, 50, 50, 50], undefined],
    ["inputs of varying size", [10, 60, 30, 20, 50], undefined],
    ["negligible growth", [10, 11, 12, 13, 14], undefined],
    ["two steps", [10, 50], undefined],
    ["no step", [], undefined],
  ]) {
    it(`${expected ? "finds a" : "finds no"} leak in ${name}`, () => {
      const samples = sizes.map((size, index) => ({ step: index + 1, bytes: size * GIB }));
      assert.equal(computeGrowthPerStep(createRecord({ activations: 1, samples })), expected);
    });
  }

  it("charts the record, and passes the divisor to the remedy", () => {
    const { picture, remedies } = classifyRecord(createRecord({ activations: 78 }));
    assert.match(formatChart(picture).join("\n"), /Activations +78 GiB[^]*model\.py:7 in forward +78 GiB/);
    assert.equal(remedies.find(({ id }) => id === "lower-size").batchDivisor, (4 * 79) / (72 - 4));
  });

  it("requests no smaller batch if the optimizer's state will not fit", () => {
    const { remedies } = classifyRecord(createRecord({ parameters: 28, activations: 51 }));
    assert.deepEqual(new Set(remedies.map(({ phase }) => phase)), new Set(["optimizer"]));
  });

  it("ignores the record of another allocation", () => {
    assert.equal(
      classifyRecord(createRecord({ activations: 78, requestedBytes: 2 * GIB })).picture.breakdown,
      undefined,
    );
  });
});
