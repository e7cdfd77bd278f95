import assert from "node:assert/strict";
import {
  defineCases,
  LIBRARY,
  MATMUL,
  PROGRESS,
  classifyLog,
  createSlurmCancellation,
  STDLIB,
  createSteps,
  summarizeIncidents,
  createTraceback,
} from "./logs.ts";

const createExitError = (signal) =>
  "Error in atexit._run_exitfuncs:\n" +
  createTraceback(
    `RuntimeError: DataLoader worker (pid 71) is killed by signal: ${signal}.`,
    `${STDLIB}/multiprocessing/popen_fork.py:28:poll`,
  );

describe("a worker's death that is noticed only at exit", () => {
  defineCases({
    "is harmless when Python itself ended the worker": [PROGRESS + createExitError("Terminated"), []],
    "counts when the system killed it": [PROGRESS + createExitError("Killed"), ["memory.host"]],
    "counts when it is all that the log holds": [createExitError("Terminated"), ["dataloader.worker-died"]],
  });
});

describe("a printed NaN beside another failure", () => {
  const assertion = "Loss.cu:94: block: [0,0,0], thread: [0,0,0] Assertion `input_val >= zero` failed.\n";
  defineCases({
    "is one failure with the check that it trips": [
      createSteps(0.4, "nan") + assertion + createTraceback("RuntimeError: CUDA error: device-side assert triggered"),
      ["cuda.assert.probability@30"],
    ],
    "comes before an error after which the run continued": [
      createTraceback(MATMUL, "data.py:7:load") + PROGRESS + createSteps("nan", "nan", "nan"),
      ["numerics.nan", "tensor.shape-mismatch@7"],
    ],
  });
});

describe("a failure in a library's own work", () => {
  const dump = (thread, path, name) =>
    `${thread} 0x7f01 (most recent call first):\n  File "${path}", line 9 in ${name}\n\n`;
  defineCases({
    "is the pin-memory thread's when its loop trips": [
      createTraceback("ValueError: not enough values to unpack", `${LIBRARY}/torch/pin_memory.py:28:_pin_memory_loop`),
      ["dataloader.pin-memory"],
    ],
    "is a full /dev/shm when a lock cannot be made": [
      createTraceback(
        "OSError: [Errno 28] No space left on device",
        `${STDLIB}/multiprocessing/synchronize.py:57:__init__`,
      ),
      ["memory.shared"],
    ],
    "is harmless when NumPy only prints it": [createTraceback("AttributeError: _ARRAY_API not found") + PROGRESS, []],
    "is located at backward() when autograd's thread crashes": [
      "Fatal Python error: Segmentation fault\n\n" +
        dump("Current thread", `${LIBRARY}/torch/autograd/function.py`, "apply") +
        dump("Thread", "train.py", "<module>"),
      ["system.crash@9"],
    ],
  });
});

describe("a loader's clean-up whose heading another worker printed through", () => {
  const freed = createTraceback(
    "AssertionError: can only test a child process",
    `${LIBRARY}/torch/utils/data/dataloader.py:1479:__del__`,
    `${STDLIB}/multiprocessing/process.py:160:is_alive`,
  );
  defineCases({
    "is no failure": [PROGRESS + freed, []],
    "does not hide one": [PROGRESS + freed + createTraceback(MATMUL), ["tensor.shape-mismatch@30"]],
  });
});

describe("a crash's dump that a bar is redrawn in", () => {
  const bar = (step) => `\r ${step}%|##        | ${step}/100 [00:0${step}<00:40, 2.1it/s, loss=0.${step}]\n`;
  const stack = (id) => `Thread 0x0000${id} (most recent call first):\n  File "train.py", line 30 in main\n\n`;
  const dump = `Fatal Python error: Segmentation fault\n\n${[1, 2, 3, 4].map((id) => stack(id) + bar(id)).join("")}`;
  defineCases({
    "is one failure with the shell's report": [
      `${PROGRESS}${dump}${stack(5)}run.sh: line 3: 322 Segmentation fault      python train.py\n`,
      ["system.crash@30"],
    ],
    "is an error": [PROGRESS + dump + stack(5).replace("Thread", "Current thread"), ["system.crash@30"]],
  });
});

describe("a message whose heading another rank parted from its list", () => {
  it("is read with that list", () => {
    const heading = "RuntimeError: Error(s) in loading state_dict for Net:";
    const ungated = createTraceback(
      `${heading}\n\tsize mismatch for fc.bias: copying a param with shape torch.Size([10]) from checkpoint, the shape in current model is torch.Size([5]).`,
    );
    assert.deepEqual(
      summarizeIncidents(classifyLog(ungated.replace(`${heading}\n`, `${heading}\n12:00:01 INFO stopping\n`))),
      ["checkpoint.shape-mismatch@30"],
    );
  });
});

describe("a kernel's assertion after text that also introduces a quotation", () => {
  const failure = `Loss.cu:240: block: [0,0,0], thread: [1,0,0] Assertion \`t >= 0 && t < n_classes\` failed.\n${createTraceback("RuntimeError: CUDA error: device-side assert triggered")}`;
  defineCases({
    "counts after a bar": [
      `Prediction:  12%|# | 12/99 [01:29<10:52, 1.3it/s]${failure}`,
      ["cuda.assert.label-range@30"],
    ],
    "counts after a date in May": [`May 14 10:00:10 ${failure}`, ["cuda.assert.label-range@30"]],
    "counts in a directory of any name": [`/home/may/bug-fix/${failure}`, ["cuda.assert.label-range@30"]],
  });
});

describe("a time limit after a worker was killed", () => {
  const killed = createTraceback("RuntimeError: DataLoader worker (pid 71) is killed by signal: Killed.");
  const limit = createSlurmCancellation("DUE TO TIME LIMIT ");
  defineCases({
    "ends a job that hung": [PROGRESS + killed + limit, ["memory.host@30"]],
    "is the cause where it comes first": [PROGRESS + limit + killed, ["system.time-limit"]],
  });
});
