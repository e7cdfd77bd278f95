import assert from "node:assert/strict";
import { Classifier } from "../../../src/core/incidents/classifier.ts";
import {
  defineCases,
  ILLEGAL,
  LIBRARY,
  MATMUL,
  OOM,
  PROGRESS,
  classifyLog,
  createSlurmCancellation,
  STDLIB,
  createSteps,
  summarizeIncidents,
  createTraceback,
} from "./logs.ts";

const CRASH = createTraceback(`torch.OutOfMemoryError: ${OOM}`);
const CAUGHT_OOM = createTraceback(`torch.OutOfMemoryError: ${OOM}`, "tune.py:12:objective");
const FENCE = "```";
const GENERATED = createTraceback("ZeroDivisionError: division by zero", "<string>:3:<module>");
const INNER = createTraceback("KeyError: 'label'", "loader.py:30:__getitem__");
const escapeText = (text) => JSON.stringify(text).slice(1, -1);
const createSweep = (rates, finiteCount) =>
  rates
    .map((rate, index) => `iter ${index} lr=${rate.toExponential(2)} loss=${index < finiteCount ? 2.1 : "nan"}\n`)
    .join("");
const createRange = (length, getValue) => Array.from({ length }, (_, index) => getValue(index));

/** Logs that contain no error after any of their lines. */
const ALWAYS_HEALTHY = {
  "a fenced completion": `${PROGRESS}Completion: You saw this:\n${FENCE}\n${CRASH}${FENCE}\nLower it.\n${PROGRESS}`,
  "a fenced completion at the end": `Assistant: The log says:\n${FENCE}text\n${CRASH}${FENCE}\n`,
  "a fenced sticky error": `${PROGRESS}The output was:\n${FENCE}\nRuntimeError: ${ILLEGAL}\n${FENCE}\n`,
  "a sample's repr": `Sample 7 of the training set: {'text': 'help\\n${CRASH.replaceAll("\n", "\\n")}thanks'}\n${PROGRESS}`,
  "a JSON row": `${JSON.stringify({ id: 4, text: `Why?\n${CRASH}` })}\n`,
  "a chat row": `${JSON.stringify({ messages: [{ role: "user", content: CRASH }] })}\n${PROGRESS}`,
  "a long one-line sample": `{'question': '${"my model is large and ".repeat(20)}it says ${OOM}'}\n`,
  "a logged prompt": `INFO 10:00:01 prompt="${escapeText(createTraceback(MATMUL))}"\n${PROGRESS}`,
  "a sample about a NaN": `${PROGRESS}Prompt: why is my loss nan after a step?\n`,
  "a YAML list": `retry:\n  patterns:\n  - CUDA out of memory\n  - NCCL error\n  - ${ILLEGAL}\n${PROGRESS}`,
  "a YAML value": `trainer:\n  retry_on: CUDA out of memory\n${PROGRESS}`,
  "a configuration tree": `├── fatal:\n│   - CUDA out of memory\n${PROGRESS}`,
  "a table of arguments": `  oom_pattern ............ CUDA out of memory\n${PROGRESS}`,
  "a Namespace": `Namespace(lr=0.1, catch='CUDA out of memory')\n${PROGRESS}`,
  "pytest ids": `t.py::test_a[${OOM}] PASSED [ 50%]\nt.py::test_b[loss=nan] PASSED [100%]\n`,
  "pytest-xdist ids": `t.py::test_a[${ILLEGAL}]\n[gw0] [100%] PASSED t.py::test_a[${ILLEGAL}]\n`,
  "a unittest description": "Recognises CUDA out of memory ... ok\n",
  "an ascending size search": `bs=64 fits\nbs=128 fits\nbs=256 -> ${OOM}\n`,
  "a size search with tracebacks": `batch size 8: OK\nTesting batch size 16\n${CAUGHT_OOM}Largest batch size: 8\n`,
  "a learning-rate range test": createSweep(
    createRange(40, (index) => 1e-6 * 1.6 ** index),
    34,
  ),
  "an arbitrary JSON field": `${JSON.stringify({ id: 1, problem_statement: `It fails\n${CRASH}` })}\n${PROGRESS}`,
  "a YAML mapping": `alerts:\n  oom: CUDA out of memory\n  disk: No space left on device\n${PROGRESS}`,
  "a completion that discusses an error": `Completion: The error RuntimeError: ${ILLEGAL} means a bad index\n`,
  "an announced size search": `Searching for the largest batch size\n256: ${OOM}\n${PROGRESS}`,
  "a crash in a sandbox": `[sandbox] stderr:\nSegmentation fault (core dumped)\nreward=0\n`,
  "a test script in a temporary directory":
    createTraceback("AssertionError", "/tmp/tmpk3j2h1ab/test.py:3:<module>") + PROGRESS,
  "a trial pruned for memory": `Trial 3 pruned: ${OOM}\n`,
  "a sandbox": `${PROGRESS}[sandbox] stderr:\n${GENERATED}reward=0.0\n`.repeat(3),
  "a sandbox with many distinct errors": createRange(
    150,
    (index) => `reward worker output:\n${createTraceback("NameError: x", `/tmp/tmpab12cd.py:${index + 1}:<module>`)}`,
  ).join(""),
};

/** Logs in which only later lines show that the error was data or was handled. */
const HEALTHY_AT_END = {
  "an unfenced generation": `${PROGRESS}--- sample 2 ---\n${CRASH}${PROGRESS}`,
  "an unfenced prompt in an evaluation": `Question: what does this mean?\n${CRASH}Answer: too little memory\n`,
  "a long prompt": `Prompt: help\n${"more words\n".repeat(20)}I get this error:\n${CRASH}${PROGRESS}`,
  "a heading between steps": `${PROGRESS}Model says:\n${CRASH}${PROGRESS}`,
  "a top-level size search": `bs 64 ok\n${createTraceback(`RuntimeError: ${OOM}`, "find.py:9:<module>")}Max batch size: 64\n`,
  "a chat template": `<|im_start|>user\nFix this\n${createTraceback(MATMUL)}<|im_end|>\n<|im_start|>assistant\n`,
  "a generated exception line": `${PROGRESS}Generated text:\nRuntimeError: ${ILLEGAL}\n${PROGRESS}`,
  "a descending size search": `size 512: ${OOM}\nsize 256: ${OOM}\nFound max batch size 128\n`,
  "Lightning's size finder": `${OOM}\nBatch size 64 failed, trying batch size 32\nFinished batch size finder, will continue with full run using batch size 32\n`,
  "a learning-rate finder": `${createSteps(2.3, 9.1, "nan", "nan", "nan")}Suggested LR: 3.1E-03\n`,
  "a trial pruned for a NaN": `${createSteps(2.3, "nan", "nan", "nan")}[I 2026-01-01 10:00:00,1] Trial 4 pruned. \n`,
  "a failed trial": `[W 2026-01-01 10:00:00,1] Trial 1 failed with parameters: {'width': 4096} because of the following error: OutOfMemoryError('${OOM}').\n${CAUGHT_OOM}[I 2026-01-01 10:00:09,1] Trial 2 finished with value: 0.91 and parameters: {'width': 64}.\n`,
  "a logged TrialPruned": `${createTraceback("optuna.exceptions.TrialPruned: at epoch 2", "tune.py:12:objective")}Best trial: 3\n`,
  "an introduced inner traceback": `Prompt: my loader dies with\n${INNER}${PROGRESS}`,
  "an inner traceback in a question": `Question: explain the following traceback.\n${INNER}Answer: a missing key\n`,
  "an unlabelled interactive session": `${PROGRESS}${createTraceback(MATMUL, "<stdin>:1:<module>", "net.py:8:forward")}${PROGRESS}`,
  "an unlabelled python -c": createTraceback(MATMUL, "<string>:1:<module>", "net.py:8:forward") + PROGRESS,
  "unlabelled prose": `${PROGRESS}A CUDA out of memory error usually means that the batch is too large.\n${PROGRESS}`,
  "prose with an exception name": `${PROGRESS}The user asked about RuntimeError: ${ILLEGAL} in a kernel\n${PROGRESS}`,
  "a first-person question": `${PROGRESS}I keep getting ${ILLEGAL} on a laptop\n${PROGRESS}`,
  "a forum question": `${PROGRESS}Hello, our job stopped with ${MATMUL} yesterday. What should we do?\n${PROGRESS}`,
  "a definition": `${PROGRESS}The error RuntimeError: ${ILLEGAL} is raised when an index is out of range.\n${PROGRESS}`,
  "executed code": `${createTraceback("NameError: x", "score.py:9:run", "<string>:1:<module>")}${PROGRESS}`,
  "a sandboxed script": `sandbox stderr:\n${createTraceback("AssertionError", "/box/main.py:4:<module>")}${PROGRESS}`,
};

const getErrors = (snapshot) => summarizeIncidents(snapshot).filter((entry) => !entry.includes("?"));

describe("a log that quotes or provokes an error", () => {
  for (const [name, log] of Object.entries({ ...ALWAYS_HEALTHY, ...HEALTHY_AT_END })) {
    it(`is healthy with ${name}`, () => {
      for (const exitCode of [0, undefined]) assert.deepEqual(getErrors(classifyLog(log, { exitCode })), []);
      const classifier = new Classifier();
      for (const line of log.split(/(?<=\n)/)) {
        classifier.push(line);
        if (name in ALWAYS_HEALTHY) assert.deepEqual(getErrors(classifier.snapshot()), [], line);
      }
      assert.deepEqual(getErrors(classifier.snapshot()), []);
    });

    it(`reports a real crash after ${name}`, () => {
      const realCrash = createTraceback(`torch.OutOfMemoryError: ${OOM}`, "train.py:40:<module>", "net.py:77:forward");
      for (const exitCode of [0, 1, undefined]) {
        assert.deepEqual(getErrors(classifyLog(log + PROGRESS + realCrash, { exitCode })), ["memory.gpu@77"]);
      }
    });
  }
});

describe("a sample at the end of a log", () => {
  const introduced = `${PROGRESS}Prompt: when I train I get this error:\n${CRASH}`;
  const executed = `${PROGRESS}${GENERATED}\nSaved the model to out/final\n`;
  defineCases({
    "is a quotation with status 0": [introduced, [], 0],
    "is a quotation after an instruction": [`Instruction: Explain the following traceback.\n${CRASH}`, [], 0],
    "is a quotation without a stack": [`${PROGRESS}Generated text:\nRuntimeError: ${ILLEGAL}\n`, [], 0],
    "is an error with status 1": [introduced, ["memory.gpu@30"], 1],
    "is generated code before later output": [executed, [], 0],
  });
});

describe("a real failure that resembles a quotation or a search", () => {
  const logged = createTraceback("KeyError: 'label'", "reward.py:30:score");
  const thread = createTraceback(MATMUL, `${STDLIB}/threading.py:9:_bootstrap_inner`, "train.py:30:prefetch");
  defineCases({
    "follows a sample, behind tee": [`${PROGRESS}Prompt: hello\nCompletion:\n${CRASH}`, ["memory.gpu@30"], 0],
    "follows a sample, before wandb's summary": [
      `Prompt: hello\n${CRASH}wandb: Run summary:\nwandb: loss 0.3\n`,
      ["memory.gpu@30"],
    ],
    "follows a question, behind tee": [`Prompt: why does my build fail?\n${CRASH}`, ["memory.gpu@30"], 0],
    "ends python -c, behind tee": [PROGRESS + GENERATED, ["python.exception@3"], 0],
    "ends a heredoc": [
      createTraceback(MATMUL, "<stdin>:1:<module>", "net.py:8:forward"),
      ["tensor.shape-mismatch@8"],
      0,
    ],
    "is logged with an explanation": [`Step failed: ${OOM}. This usually means a leak\n${PROGRESS}`, ["memory.gpu"], 0],
    "is the last line, in prose": [`${PROGRESS}CUDA out of memory, which means that we stop\n`, ["memory.gpu"], 0],
    "ends a thread after an introduction": [
      `Prompt: fix this error:\nException in thread Thread-1:\n${thread}${PROGRESS}`,
      ["tensor.shape-mismatch@30"],
      0,
    ],
    "is announced after a sample": [
      `Prompt: hi\nThe following error occurred:\n${logged}${PROGRESS}`,
      ["python.exception@30"],
      0,
    ],
    "is caught after a sample": [`Prompt: hi\nCaught the following exception:\n${logged}`, ["python.exception@30"], 0],
    "follows a prompt about an error": [`Prompt: fix this error in my code: x = 1/0\n${CRASH}`, ["memory.gpu@30"], 0],
    "ends python -c in a job script": [`${GENERATED}\nJob finished\n`, ["python.exception@3"], 0],
    "follows a closed fence": [`Completion: see\n${FENCE}\nx = 1\n${FENCE}\n${CRASH}`, ["memory.gpu@30"]],
    "follows a truncated completion": [`Completion: see:\n${FENCE}\nx = (\n${CRASH}`, ["memory.gpu@30"]],
    "repeats a quoted traceback": [`Prompt: why?\n${CRASH}${PROGRESS}${CRASH}`, ["memory.gpu@30"]],
    "is pasted from a bug report": [`Output:\n${FENCE}\n${CRASH}${FENCE}\nAny idea?\n`, ["memory.gpu@30"]],
    "is logged after a sample": [`Completion: hello\n${logged}${PROGRESS}`, ["python.exception@30"], 0],
    "is logged by the reward function": [`ERROR reward failed:\n${logged}${PROGRESS}`, ["python.exception@30"], 0],
    "ends a thread after a sample": [
      `Prompt: hi\nException in thread Thread-1:\n${thread}${PROGRESS}`,
      ["tensor.shape-mismatch@30"],
      0,
    ],
    "is in a JSON log record": [
      `${JSON.stringify({ level: "error", text: CRASH })}\n${PROGRESS}`,
      ["memory.gpu@30"],
      0,
    ],
    "is logged beside its sample": [`${JSON.stringify({ prompt: "hi", error: CRASH })}\n`, ["memory.gpu@30"]],
    "names its prompt": [`RuntimeError: ${OOM} for prompt: 'hello'\n`, ["memory.gpu"]],
    "has a host's prefix": [`node-a: ${OOM}\n`, ["memory.gpu"]],
    "is logged at the top level": [`${PROGRESS}Results: acc 0.3\n${CRASH}${PROGRESS}`, ["memory.gpu@30"], 0],
    "follows weight pruning": [`pruned 40% of weights; forward failed: ${OOM}\n`, ["memory.gpu"], 0],
    "is in a logfmt record": [`level=warn msg="${OOM}"\n`, ["memory.gpu"]],
    "ends python -c": [PROGRESS + GENERATED, ["python.exception@3"]],
    "is a bug in a trial": [`${logged}Trial 2 finished with value: 0.9\n`, ["python.exception@30"], 0],
    "ends a size search": [`batch 8: ok\nTesting batch 16\n${CRASH}`, ["memory.gpu@30"], 0],
    "is the last line before status 1": [`batch 8: ok\nbatch 9: ${OOM}\n`, ["memory.gpu"], 1],
    "leaves a search without a size": [`batch 2: ${OOM}\nbatch 1: ${OOM}\nMax batch size: 0\n`, ["memory.gpu"], 0],
    "follows a finished search": [`batch 8: ok\nMax batch size: 8\nTraining failed: ${OOM}\n`, ["memory.gpu"], 0],
    "diverges during warm-up": [
      createSweep(
        createRange(40, (index) => 1e-5 * (index + 1)),
        34,
      ),
      ["numerics.nan"],
      0,
    ],
    "diverges after a search": [`Suggested LR: 0.1\n${createSteps(2.3, "nan", "nan", "nan")}`, ["numerics.nan"], 0],
    "fails a parametrised test": [`FAILED t.py::test_a[big] - RuntimeError: ${OOM}\n`, ["memory.gpu"]],
  });
});

describe("a failure before training starts", () => {
  const build = createTraceback(
    "RuntimeError: Error compiling objects for extension",
    "<string>:2:<module>",
    "<pip-setuptools-caller>:34:<module>",
    "setup.py:4:<module>",
    `${LIBRARY}/torch/utils/cpp_extension.py:9:_run_ninja_build`,
  );
  defineCases({
    "is an extension build with a long installer report": [
      build + "------\n".repeat(40),
      ["install.extension-build@4"],
    ],
    "is argparse under python -m": ["python -m pkg.train: error: unrecognized arguments: --x\n", ["python.arguments"]],
    "is argparse in an entry point": ["fit: error: argument mode: invalid choice: 'x'\n", ["python.arguments"]],
    "is a failed SLURM task": [createSlurmCancellation("DUE TO TASK FAILURE "), ["distributed.peer-died"]],
    "is a lazy import": [
      `${createTraceback("ImportError: lazy import of 'timm' raised an exception during resolution", "train.py:1:<module>")}\nThe above exception was the direct cause of the following exception:\n\n${createTraceback("ModuleNotFoundError: No module named 'timm'")}`,
      ["python.missing-module@1"],
    ],
  });
});
