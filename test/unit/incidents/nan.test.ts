import assert from "node:assert/strict";
import { defineCases, MATMUL, addRankPrefix, PROGRESS, classifyLog, createSteps, createTraceback } from "./logs.ts";

const NAN = ["numerics.nan"];
const createTrainerTable = (...rows) =>
  rows.map(([loss, norm]) => `{'loss': ${loss}, 'grad_norm': ${norm}, 'epoch': 0.4}\n`).join("");
const createYoloTable = (loss) =>
  `\n      Epoch    GPU_mem   box_loss   cls_loss  Instances       Size\n      1/100      3.52G   ${loss}   ${loss}         45        640: 100%|██████████| 8/8 [00:02<00:00,  3.1it/s]\n                   all        128        929          0\n`;

describe("a printed NaN", () => {
  defineCases({
    stays: [createSteps(2.3, "nan", "nan", "nan"), NAN],
    "is in a GAN's terms": ["(epoch: 1, iters: 100) G_GAN: nan G_L1: nan D_real: nan\n".repeat(3), NAN],
    "is labelled in Chinese": ["第1轮 损失: nan\n".repeat(3), NAN],
    "is the last value": [createSteps(2.3, 2.1, "nan"), NAN],
    "is infinite": [createSteps(2.3, "inf", "inf", "inf"), NAN],
    recovers: [createSteps(2.3, "nan", "nan", "nan", "nan", 2.1), []],
    "recovers after much other output": [createSteps("nan") + "saving\n".repeat(3000) + createSteps(2.1), []],
    "is not cured by a test of an earlier checkpoint": [
      `${createSteps("nan", "nan", "nan")}Test set: Average loss: 2.3026\n`,
      NAN,
    ],
    "is a total beside finite terms": ["10/10 - loss: nan - box_loss: 0.31 - val_loss: 2.75\n".repeat(3), NAN],
    "has a name in camel case": ["[Epoch 3] ObjLoss=9.8, BoxScaleLoss=nan\n".repeat(3), NAN],
    "is in a table that never says loss": [
      "Epoch  gpu_mem  box  obj  total\n41/299  6.1G  nan  0.015  nan\n".repeat(3),
      NAN,
    ],
    "is in a tensor": ["Loss: tensor(nan, device='cuda:0', grad_fn=<NllLossBackward0>)\n".repeat(3), NAN],
    "is in JSON lines": [
      '{"step": 1, "train/loss": 2.3}\n{"step": 2, "train/loss": NaN}\n{"step": 3, "train/loss": NaN}\n',
      NAN,
    ],
    "is in a bar": [[1, 2, 3].map((step) => `\r ${step}0%|█ | ${step}/10 [00:01<00:09, loss=nan]`).join(""), NAN],
    "is in a term with no total": ["iter 100 l_pix: nan\niter 200 l_pix: nan\niter 300 l_pix: nan\n", NAN],
    "is in a table with a header for each epoch": [
      createYoloTable("1.21") + createYoloTable("nan") + createYoloTable("nan"),
      NAN,
    ],
    "recovers in such a table": [
      createYoloTable("nan") + createYoloTable("nan") + createYoloTable("nan") + createYoloTable("1.21"),
      [],
    ],
    "is in a table with one header": [
      `epoch  train_loss  valid_loss  time\n${"0  0.91  0.82  00:41\n".repeat(200)}1  nan  nan  00:41\n2  nan  nan  00:41\n`,
      NAN,
    ],
    "is in a table with rules": [
      "| Step | Training Loss | Validation Loss |\n|---|---|---|\n| 10 | 1.2 | 1.3 |\n| 20 | nan | nan |\n| 30 | nan | nan |\n",
      NAN,
    ],
    "is in a table's metric": [`epoch  loss  f1\n${"1  0.91  nan\n".repeat(4)}`, []],
    "is an empty cell in a table of results": [
      "epoch,train_loss,val_loss\n0,0.9,NaN\n0,NaN,0.8\n1,0.7,NaN\n1,NaN,0.6\n",
      [],
    ],
    "is a gradient norm beside a loss of zero": [
      createTrainerTable([0.3, 1.9], [0.2, "nan"], ["0.0", "nan"], ["0.0", "nan"]),
      NAN,
    ],
    "is the norm of skipped steps": [
      createTrainerTable([0.3, "nan"], [0.3, "inf"], [0.3, "nan"], [0.2, 1.9], [0.2, "nan"]),
      [],
    ],
    "is one term beside a finite total": ["loss: 1.2 loss_mask: nan\n".repeat(5), []],
    "is a validation loss beside a finite training loss": [
      "train_loss: 1.2 val_loss: nan\n".repeat(3),
      ["numerics.nan?"],
    ],
    "is the best loss so far": ["best_loss=inf\nval_loss improved from inf to 0.3\nBest validation loss: inf\n", []],
    "is a bar's placeholder": ["Epoch 0:   0%|  | 0/100 [00:00<?, ?it/s, loss=nan, v_num=0]\n", []],
    "is announced as the last word": [`${PROGRESS}NaN loss encountered. Exiting.\n`, NAN],
    "is denied": [`${PROGRESS}No NaN loss was seen\nBatches with NaN loss: 0\n`, []],
    "is announced and skipped": [
      `NaN loss, skipping batch\nWARNING: non-finite loss, skipping step\n${PROGRESS}`,
      ["numerics.nan?"],
    ],
    "comes second to the exception that ended the run": [
      createSteps(2.3, "nan") + createTraceback(MATMUL),
      ["tensor.shape-mismatch@30", "numerics.nan"],
    ],
    "is one incident with the exception that reports it": [
      createSteps(2.3, 2.1, "nan") + createTraceback("ValueError: Loss is NaN"),
      ["numerics.nan@30"],
    ],
  });

  it("draws the loss up to that step", () => {
    const [{ reading, count }] = classifyLog(createSteps(2.3, 2.9, 7.5, "nan", "nan")).incidents;
    assert.equal(count, 2);
    assert.deepEqual(reading.picture, {
      type: "loss",
      label: "loss",
      points: [2.3, 2.9, 7.5, null, null].map((value, index) => ({ step: index + 1, value })),
    });
  });

  it("counts the same report from several ranks once", () => {
    const log = [0, 1, 2].map((rank) => addRankPrefix(rank, createSteps("nan"))).join("");
    assert.equal(classifyLog(log).incidents[0].count, 1);
  });
});
