import assert from "node:assert/strict";
import {
  CAUSED,
  defineCases,
  HANDLING,
  ILLEGAL,
  LIBRARY,
  LOST_PEER,
  MATMUL,
  addRankPrefix,
  OOM,
  PROGRESS,
  classifyLog,
  createSlurmCancellation,
  STDLIB,
  createTorchrunSummary,
  createTraceback,
  createWatchdogTimeout,
} from "./logs.ts";

const createFrames = (line) => ["train.py:40:<module>", `model.py:${line}:forward`];
const ASSERTION =
  "Loss.cu:250: nll_loss_forward: block: [0,0,0], thread: [1,0,0] Assertion `t >= 0 && t < n_classes` failed.\n";
const NCCL =
  "torch.distributed.DistBackendError: NCCL error in: NCCLUtils.hpp:317, unhandled cuda error, NCCL version 2.21.5";
const OOM_KILL =
  "slurmstepd: error: Detected 1 oom_kill event in StepId=8841.batch. Some of the step tasks have been OOM Killed.\n";

describe("the root cause in a chain", () => {
  defineCases({
    "is not the clean-up that tripped": [
      createTraceback(MATMUL, "model.py:7:forward") +
        HANDLING +
        createTraceback("NameError: name 'loss' is not defined"),
      ["tensor.shape-mismatch@7"],
    ],
    "is not an exception that was being handled": [
      createTraceback("StopIteration", "data.py:5:next") +
        HANDLING +
        createTraceback(`RuntimeError: ${OOM}`, ...createFrames(9)),
      ["memory.gpu@9"],
    ],
    "is not the import that had a fallback": [
      createTraceback("ModuleNotFoundError: No module named 'fast'", "ops.py:5:<module>") +
        HANDLING +
        createTraceback("ModuleNotFoundError: No module named 'slow'", "ops.py:7:<module>"),
      ["python.missing-module@7"],
    ],
    "is not the peer that the handler lost": [
      createTraceback("KeyError: 'label'", "data.py:5:load") + HANDLING + createTraceback(LOST_PEER),
      ["python.exception@5"],
    ],
    "is not what a library dealt with itself": [
      createTraceback("ValueError: not initialized", `${LIBRARY}/hub/http.py:3:get`) +
        HANDLING +
        createTraceback("OSError: You are trying to access a gated repo.", ...createFrames(4)),
      ["python.download@4"],
    ],
    "is the sticky error that explains a library's status": [
      createTraceback("RuntimeError: cuDNN error: CUDNN_STATUS_EXECUTION_FAILED", "model.py:7:forward") +
        HANDLING +
        createTraceback(`RuntimeError: ${ILLEGAL}`),
      ["cuda.illegal-access@7"],
    ],
    "is a worker's signal, not its exit": [
      createTraceback(
        "RuntimeError: DataLoader worker (pid 8) is killed by signal: Segmentation fault. ",
        "model.py:7:forward",
      ) +
        CAUSED +
        createTraceback("RuntimeError: DataLoader worker (pid(s) 8) exited unexpectedly"),
      ["system.crash@7"],
    ],
  });
});

describe("cause and symptom", () => {
  defineCases({
    "a kernel's assertion explains the exception after it": [
      ASSERTION +
        createTraceback(
          "RuntimeError: CUDA error: CUBLAS_STATUS_EXECUTION_FAILED when calling `cublasSgemm`",
          ...createFrames(7),
        ),
      ["cuda.assert.label-range@7"],
    ],
    "and the one before it": [
      createTraceback("RuntimeError: CUDA error: device-side assert triggered", ...createFrames(7)) + ASSERTION,
      ["cuda.assert.label-range@7"],
    ],
    "NCCL's warning explains its exception": [
      "gpu07:31:31 [0] include/alloc.h:48 NCCL WARN Cuda failure 'out of memory'\n" +
        createTraceback(NCCL, ...createFrames(7)),
      ["memory.gpu@7"],
    ],
    "old PyTorch's line duplicates the exception": [
      "THCudaCheck FAIL file=THCGeneral.cpp line=51 error=2 : out of memory\n" +
        createTraceback("RuntimeError: cuda runtime error (2) : out of memory at THCGeneral.cpp:51"),
      ["memory.gpu@30"],
    ],
    "Hydra's line only announces the traceback": [
      `Error executing job with overrides: []\n${createTraceback("KeyError: 'label'")}`,
      ["python.exception@30"],
    ],
    "a worker's own error explains the loader that missed it": [
      createTraceback("ValueError: bad label", "data.py:5:load") +
        createTraceback("RuntimeError: One or more background workers are no longer alive. Exiting."),
      ["python.exception@5"],
    ],
    "a harmless native line explains nothing": [
      "2024-01-01 10:00:00.1: E tensorflow/stream_executor/cuda/cuda_driver.cc:271] failed call to cuInit: CUDA_ERROR_NO_DEVICE: no CUDA-capable device is detected\n" +
        createTraceback("KeyError: 'label'"),
      ["python.exception@30"],
    ],
    "errors after a sticky one fold under it": [
      `${ILLEGAL}\n${PROGRESS}${createTraceback(`RuntimeError: ${OOM}`, ...createFrames(7))}`,
      ["cuda.illegal-access@7"],
    ],
    "a peer that speaks first is still the symptom": [
      addRankPrefix(0, createTraceback(LOST_PEER)) +
        addRankPrefix(1, createTraceback(MATMUL, ...createFrames(7))) +
        createTorchrunSummary(1, 0),
      ["tensor.shape-mismatch@7"],
    ],
    "a peer's NCCL error gives no frame": [
      addRankPrefix(1, createTraceback(MATMUL, ...createFrames(7))) + addRankPrefix(0, createTraceback(NCCL)),
      ["tensor.shape-mismatch@7"],
    ],
    "a killed rank has no frame": [
      addRankPrefix(0, createTraceback(LOST_PEER)) + createTorchrunSummary(-9, 1),
      ["memory.host"],
    ],
    "a crashed rank explains its peers": [
      addRankPrefix(0, createTraceback(LOST_PEER)) + createTorchrunSummary(-11, 1),
      ["system.crash"],
    ],
    "the launcher's kill after a timeout is no lack of memory": [
      createWatchdogTimeout(0) + createTorchrunSummary(-9, 1),
      ["distributed.timeout"],
    ],
    "nor is its kill of a rank that would not stop": [
      addRankPrefix(0, createTraceback(LOST_PEER)) +
        "W0314 09:41:07.412000 67 api.py:916] Unable to shutdown process 134 via 15, forcefully exiting via 9\n" +
        createTorchrunSummary(1, 0).replace("  <NO_OTHER_FAILURES>", "[1]:\n  exitcode  : -9 (pid: 134)"),
      ["distributed.peer-died@30"],
    ],
    "a timeout explains the aborted communicator": [
      createWatchdogTimeout(0) +
        addRankPrefix(0, createTraceback("RuntimeError: NCCL communicator was aborted on rank 0.", ...createFrames(7))),
      ["distributed.timeout@7"],
    ],
    "and the absurd allocation after it": [
      createWatchdogTimeout(0) +
        addRankPrefix(
          0,
          createTraceback(
            "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate more than 1EB memory.",
            ...createFrames(7),
          ),
        ),
      ["distributed.timeout@7"],
    ],
    "the kernel's kill explains a timeout": [createWatchdogTimeout(0) + OOM_KILL, ["memory.host"]],
    "a job that hangs after a failure runs out of time because of it": [
      PROGRESS +
        addRankPrefix(1, createTraceback(MATMUL, ...createFrames(7))) +
        createSlurmCancellation("DUE TO TIME LIMIT "),
      ["tensor.shape-mismatch@7"],
    ],
    "the time limit explains the stopped ranks": [
      PROGRESS +
        addRankPrefix(0, createTraceback(LOST_PEER)) +
        createSlurmCancellation("DUE TO TIME LIMIT ") +
        createTraceback("BrokenPipeError: [Errno 32] Broken pipe") +
        "srun: error: gpu07: task 0: Killed\n",
      ["system.time-limit"],
    ],
    "srun's cancel after a failure is teardown": [
      createTraceback(MATMUL, ...createFrames(7)) +
        createSlurmCancellation() +
        "srun: error: gpu07: task 1: Terminated\n",
      ["tensor.shape-mismatch@7"],
    ],
    "buffered output does not part a failure from its launcher": [
      addRankPrefix(1, createTraceback(MATMUL, ...createFrames(7))) + PROGRESS + createTorchrunSummary(1, 1),
      ["tensor.shape-mismatch@7"],
    ],
    "a crash at exit follows from the exception": [
      createTraceback(MATMUL, ...createFrames(7)) + "Segmentation fault (core dumped)\n",
      ["tensor.shape-mismatch@7"],
      139,
    ],
    "a refused flag explains the launcher": [
      "train.py: error: unrecognized arguments: --local-rank=0\n" + createTorchrunSummary(2),
      ["python.arguments"],
    ],
    "a thread's error explains the dead pin-memory thread": [
      "Exception in thread Thread-2:\n" +
        createTraceback("RuntimeError: received 0 items of ancdata", `${STDLIB}/threading.py:9:_bootstrap_inner`) +
        createTraceback("RuntimeError: Pin memory thread exited unexpectedly"),
      ["system.open-files"],
    ],
    "a failed set-up does not explain the time limit": [
      "CommandNotFoundError: Your shell has not been properly configured to use 'conda activate'.\n\n" +
        createSlurmCancellation("DUE TO TIME LIMIT "),
      ["system.time-limit"],
    ],
    "a logger's sentence and its traceback are one": [
      `10:00:01 - ERROR - Training failed: 'label'\n${createTraceback("KeyError: 'label'")}`,
      ["python.exception@30"],
    ],
  });

  it("keeps symptoms, counts and ranks visible", () => {
    const failing = [2, 1].map((rank) => addRankPrefix(rank, createTraceback(MATMUL, ...createFrames(7))));
    const waiting = [0, 3, 4, 5].map(createWatchdogTimeout);
    const [incident] = classifyLog([...failing, ...waiting, createTorchrunSummary(-6, 0)].join("")).incidents;
    assert.equal(incident.count, 2);
    assert.deepEqual(incident.ranks, [2, 1]);
    assert.deepEqual(
      incident.symptoms.map(({ kind, count }) => `${kind} ${count}`),
      ["distributed.timeout 4", "system.crash 1", "system.crash 1"],
    );
    assert.deepEqual(
      incident.ranksPicture.groups.map(({ role, ranks }) => `${role} ${ranks}`),
      ["first 2", "same 1", "followed 0, 3–5"],
    );
  });

  it("counts a loop's printed repeats, and keeps where the run stopped", () => {
    const log =
      createTraceback(`RuntimeError: ${ILLEGAL}`, "model.py:7:forward") +
      `${ILLEGAL}\n`.repeat(98) +
      createTraceback(`RuntimeError: ${ILLEGAL}`);
    const { incidents } = classifyLog(log);
    assert.deepEqual(
      incidents.map(({ count }) => count),
      [100],
    );
    assert.deepEqual(
      incidents[0].symptoms.map(({ frames }) => frames.at(-1).line),
      [30],
    );
  });

  it("counts an exception that is logged and raised again once", () => {
    const log =
      createTraceback(MATMUL, "train.py:30:main", "model.py:7:forward") +
      createTraceback(MATMUL, "train.py:40:<module>", "train.py:30:main", "model.py:7:forward");
    assert.deepEqual(
      classifyLog(log).incidents.map(({ count, symptoms }) => [count, symptoms.length]),
      [[1, 0]],
    );
  });

  it("holds every quoted line in the excerpt", () => {
    const [{ excerpt, error, symptoms, reading }] = classifyLog(
      ASSERTION +
        "\n".repeat(30) +
        createTraceback("RuntimeError: CUDA error: device-side assert triggered") +
        createTorchrunSummary(1),
    ).incidents;
    const quotes = [error, ...symptoms, ...reading.causes.flatMap(({ evidence }) => evidence)];
    assert.ok(quotes.some(({ logLine }) => logLine === 1));
    for (const { logLine } of quotes)
      assert.ok(
        excerpt.some((line) => line.logLine === logLine),
        `line ${logLine}`,
      );
  });
});

describe("independent failures", () => {
  defineCases({
    "put the one that ended the run first": [
      createTraceback("KeyError: 'label'", "data.py:5:load") + PROGRESS + createTraceback(MATMUL, ...createFrames(7)),
      ["tensor.shape-mismatch@7", "python.exception@5"],
    ],
    "put a logged import error last": [
      createTraceback("ModuleNotFoundError: No module named 'apex'", "fast.py:5:load") +
        createTraceback(MATMUL, ...createFrames(7)),
      ["tensor.shape-mismatch@7", "python.missing-module@5"],
    ],
    "do not hide a later time limit": [
      createTraceback("KeyError: 'label'", "data.py:5:load") + PROGRESS + createSlurmCancellation("DUE TO TIME LIMIT "),
      ["system.time-limit", "python.exception@5"],
    ],
    "do not fold under a sticky error that ended its command": [
      createTraceback(`RuntimeError: ${ILLEGAL}`) +
        PROGRESS +
        createTraceback(`RuntimeError: ${OOM}`, ...createFrames(7)),
      ["memory.gpu@7", "cuda.illegal-access@30"],
    ],
    "put a library's thread after the main thread's error": [
      createTraceback("CancelledError: Enqueue operation was cancelled", `${STDLIB}/threading.py:9:_bootstrap_inner`) +
        createTraceback(MATMUL, ...createFrames(7)),
      ["tensor.shape-mismatch@7", "python.exception"],
    ],
    "put the first of two ranks first": [
      addRankPrefix(1, createTraceback(MATMUL, ...createFrames(7))) +
        addRankPrefix(0, createTraceback("KeyError: 'label'")) +
        createTorchrunSummary(1),
      ["tensor.shape-mismatch@7", "python.exception@30"],
    ],
    "put the later of two launches first": [
      addRankPrefix(1, createTraceback(MATMUL, ...createFrames(7))) +
        createTorchrunSummary(1) +
        addRankPrefix(0, createTraceback("KeyError: 'label'")) +
        createTorchrunSummary(1),
      ["python.exception@30", "tensor.shape-mismatch@7"],
    ],
    "put a failed training before the evaluation that misses its checkpoint": [
      createTraceback(MATMUL, ...createFrames(7)) +
        createTraceback("FileNotFoundError: [Errno 2] No such file or directory: 'best.pt'", "evaluate.py:3:<module>"),
      ["tensor.shape-mismatch@7", "python.missing-file@3"],
    ],
  });
});
