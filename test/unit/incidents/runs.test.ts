import assert from "node:assert/strict";
import { Classifier } from "../../../src/core/incidents/classifier.ts";
import { groupLogs, readLogGroup } from "../../../src/core/incidents/log-groups.ts";
import {
  ILLEGAL,
  LOST_PEER,
  MATMUL,
  addRankPrefix,
  PROGRESS,
  classifyLog,
  summarizeIncidents,
  createTorchrunSummary,
  createTraceback,
  createWatchdogTimeout,
} from "./logs.ts";

const BANNER = "Loading the dataset from data/\n";
const getRunKinds = (snapshot) => snapshot.incidents.map(({ kind, run }) => `${run} ${kind}`);

describe("several runs in one stream", () => {
  for (const prompt of [
    "(ml) dev@box:~/work$ ",
    "[dev@login1 work]$ ",
    "dev@mac work % ",
    "PS C:\\work> ",
    "(ml) C:\\work>",
    "root@3f2a:/work# ",
    "$ ",
    "[Running] ",
  ]) {
    it(`are split at "${prompt}"`, () => {
      const snapshot = classifyLog(
        `${prompt}python train.py\n${createTraceback(`RuntimeError: ${ILLEGAL}`)}${prompt}python train.py --cpu\n${createTraceback(MATMUL)}`,
      );
      assert.deepEqual(getRunKinds(snapshot), ["1 tensor.shape-mismatch", "0 cuda.illegal-access"]);
      assert.deepEqual(
        snapshot.runs.map(({ command }) => command),
        ["python train.py", "python train.py --cpu"],
      );
    });
  }

  it("are not split at a comment or at advice", () => {
    assert.equal(
      classifyLog("# python train.py --fast\nwandb:  $ python -m pip install wandb\n").runs[0].command,
      undefined,
    );
  });

  it("do not let the next run's progress excuse a failure", () => {
    assert.deepEqual(summarizeIncidents(classifyLog(`$ python train.py\nKilled\n$ python train.py\n${PROGRESS}`)), [
      "memory.host",
    ]);
  });

  it("are split where the opening line comes again", () => {
    const worker = createTraceback("RuntimeError: DataLoader worker (pid(s) 8) exited unexpectedly");
    assert.deepEqual(getRunKinds(classifyLog(BANNER + createTraceback(MATMUL) + BANNER + worker)), [
      "1 dataloader.worker-died",
      "0 tensor.shape-mismatch",
    ]);
  });

  it("are split at the launcher's banner", () => {
    const banner =
      "W0314 09:41:07.412000 67 torch/distributed/run.py:779] Setting OMP_NUM_THREADS environment variable for each process to be 1\n";
    const log =
      PROGRESS.repeat(4) +
      addRankPrefix(0, createTraceback(MATMUL)) +
      createTorchrunSummary(1) +
      banner +
      createWatchdogTimeout(0);
    assert.deepEqual(getRunKinds(classifyLog(log)), ["1 distributed.timeout", "0 tensor.shape-mismatch"]);
  });

  it("are not split by a late rank's opening line", () => {
    const snapshot = classifyLog(
      BANNER + createTraceback(MATMUL) + BANNER + createTraceback(LOST_PEER) + createTorchrunSummary(1),
    );
    assert.deepEqual(getRunKinds(snapshot), ["0 tensor.shape-mismatch"]);
    assert.equal(snapshot.runs.length, 1);
  });
});

describe("log files", () => {
  const together = [
    ["/logs/slurm-8841.out", "/logs/slurm-8841.err"],
    ["/logs/train_8841.out", "/logs/errors_8841.err"],
    ["/logs/train.out", "/logs/train.err"],
    ["/logs/train.o8841", "/logs/train.e8841"],
    ["/logs/out/8841.out", "/logs/err/8841.err"],
    ["/logs/rank2.log", "/logs/rank10.log.gz"],
    ["/logs/8841_0_log.out", "/logs/8841_1_log.out", "/logs/8841_0_log.err"],
    ["/logs/attempt_0/0/stdout.log", "/logs/attempt_0/1/stdout.log", "/logs/attempt_0/0/stderr.log"],
  ];
  for (const paths of together)
    it(`join ${paths.join(" ")}`, () => assert.deepEqual(groupLogs(paths.toReversed()), [paths]));

  const apart = [
    ["/logs/slurm-8841.out", "/logs/slurm-8842.out"],
    ["/logs/slurm-8841_1.out", "/logs/slurm-8841_2.out"],
    ["/logs/resnet_20250302.out", "/logs/vit_20250302.out"],
    ["/logs/resnet_1024.out", "/logs/vit_1024.out"],
    ["/logs/seed1.log", "/logs/seed2.log"],
    ["/a/train.out", "/b/train.err"],
    ["/logs/attempt_0/0/stderr.log", "/logs/attempt_1/0/stderr.log"],
  ];
  for (const paths of apart) it(`part ${paths.join(" ")}`, () => assert.equal(groupLogs(paths).length, 2));

  it("read as one run, whichever rank's file comes first", async () => {
    const files = {
      "/rank0.log": BANNER + PROGRESS + createTraceback(LOST_PEER),
      "/rank1.log": BANNER + PROGRESS + createTraceback(MATMUL, "train.py:40:<module>", "model.py:7:forward").trimEnd(),
      "/rank2.log": BANNER + PROGRESS + createTraceback(LOST_PEER),
    };
    const open = async function* (path) {
      yield Buffer.from(files[path]);
    };
    const classifier = new Classifier();
    for await (const chunk of readLogGroup(Object.keys(files), open)) classifier.push(chunk);
    assert.deepEqual(summarizeIncidents(classifier.end()), ["tensor.shape-mismatch@7"]);
    assert.deepEqual(classifier.end().incidents[0].ranks, [1]);
  });
});
