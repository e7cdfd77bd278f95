import {
  defineCases,
  HANDLING,
  ILLEGAL,
  LIBRARY,
  LOST_PEER,
  MATMUL,
  addRankPrefix,
  OOM,
  PROGRESS,
  createSlurmCancellation,
  STDLIB,
  createTorchrunSummary,
  createTraceback,
} from "./logs.ts";

const CAUGHT = createTraceback(`RuntimeError: ${OOM}`, "train.py:30:step");

describe("a caught error", () => {
  defineCases({
    "is a warning after a retry and progress": [
      `${CAUGHT}Retrying with batch size 16\n${PROGRESS}`,
      ["memory.gpu?@30"],
    ],
    "also when it is only printed": [`${PROGRESS}WARNING: ${OOM}. Skipping batch\n${PROGRESS}`, ["memory.gpu?"]],
    "also when a bar shows the progress": [
      `${OOM}\nReducing the batch size to 8\n 10%|█ | 1/10 [00:01<00:09]\r100%|██| 10/10 [00:10<00:00]\n`,
      ["memory.gpu?"],
    ],
    "also when it is a search for the batch size": [
      `${OOM}\nAutoBatch: Using batch-size 12 for CUDA:0\n${PROGRESS}`,
      ["memory.gpu?"],
    ],
    "also when the compiler falls back": [
      createTraceback(
        "torch._dynamo.exc.BackendCompilerFailed: backend='inductor' raised:",
        `${LIBRARY}/torch/_dynamo/convert_frame.py:9:__call__`,
      ) +
        "\n" +
        PROGRESS,
      ["compile.failed?"],
    ],
    "also when the compiler suppresses it": [
      `WON'T CONVERT forward model.py line 9\ndue to:\n${createTraceback("torch._dynamo.exc.Unsupported: call_function", `${LIBRARY}/torch/_dynamo/convert_frame.py:9:__call__`)}`,
      ["compile.failed?"],
    ],
    "is an error with progress but no retry": [CAUGHT + PROGRESS, ["memory.gpu@30"]],
    "is an error with a retry but no progress": [`${CAUGHT}Retrying with batch size 16\n`, ["memory.gpu@30"]],
    "is an error when every batch is skipped": [`step 4: WARNING: ${OOM}. Skipping batch\n`.repeat(5), ["memory.gpu"]],
    "is an error when it is sticky": [`${ILLEGAL}. Skipping batch\n${PROGRESS}`, ["cuda.illegal-access"]],
    "is one error when it comes back for good": [
      `${CAUGHT}Retrying with batch size 16\n${PROGRESS}${createTraceback(`RuntimeError: ${OOM}`, "train.py:40:<module>", "model.py:7:forward")}`,
      ["memory.gpu@7"],
    ],
    "does not explain a later kill": [`${OOM}. Skipping batch\n${PROGRESS}Killed\n`, ["memory.host", "memory.gpu?"]],
  });
});

describe("an exception inside a warning", () => {
  const rejected = "    Rejected as the implementation raised a specific error:\n      TypingError: no match\n";
  defineCases({
    "is none where it is indented under a colon": [`NumbaWarning: \n${rejected}`, []],
    "is none after Numba's own way to name a line": [`File "boxes.py", line 7:\ndef corners(box):\n^\n${rejected}`, []],
    "counts at the margin": ["The job raised:\nTypeError: no match\n", ["python.exception"]],
  });
});

describe("an error in a logger's sentence", () => {
  defineCases({
    "keeps its kind": [
      `${PROGRESS}2025-03-02 10:00:01 - ERROR - Training failed: ${MATMUL.replace("RuntimeError: ", "")}\n`,
      ["tensor.shape-mismatch"],
    ],
    "is found after its class": [`Error in epoch 3: ${MATMUL}\n`, ["tensor.shape-mismatch"]],
    "is found in quotes": [`[ERROR] trial 4 failed with RuntimeError('${OOM}')\n`, ["memory.gpu"]],
    "is found in a repr": [`Run 7 errored: ${MATMUL.replace(": ", "('")}')\n`, ["tensor.shape-mismatch"]],
    "is found after a plain word": [
      `Unexpected error: ${MATMUL.replace("RuntimeError: ", "")}\n`,
      ["tensor.shape-mismatch"],
    ],
    "is found in a sweep's report": [
      "wandb: ERROR Run 0jb4t errored: IndexError('list index out of range')\nwandb: Agent Starting Run: mu8l3\n",
      ["python.exception"],
    ],
    "is found in Hydra's short report": [
      "Error executing job with overrides: []\nError in call to target 'net.Net':\nTypeError(\"unexpected keyword argument 'depth'\")\nfull_key: model\n",
      ["python.exception"],
    ],
    "also when that names no exception": [
      "Error executing job with overrides: []\nKey 'lr' is not in struct\n",
      ["python.exception"],
    ],
    "is found in a JSON line": [`{"level": "error", "message": "${OOM}", "step": 41}\n`, ["memory.gpu"]],
    "counts without a known kind when the run failed": [
      "10:00:01 - ERROR - Training failed: Invalid target column\n",
      ["python.exception"],
    ],
    "does not otherwise": [`10:00:01 - ERROR - Upload failed: ConnectionError: reset\n${PROGRESS}`, []],
  });
});

describe("a healthy run", () => {
  defineCases({
    "may quote an error": [`Known failure modes: "${OOM}", "${ILLEGAL}"\n`, []],
    "may give advice about one": [`Tip: lower --batch if CUDA out of memory occurs\n`, []],
    "may print samples that hold one": [`${PROGRESS}Prompt: I get RuntimeError: ${ILLEGAL}\nsample 3: ${OOM}\n`, []],
    "may list one in its settings": [
      `config = {'retry_on': ['CUDA out of memory', 'NCCL error'], 'lr': 0.1}\n${PROGRESS}`,
      [],
    ],
    "may print the word Killed": [`Labels:\nInjured\nKilled\nUnharmed\n${PROGRESS}`, []],
    "may end a list with it": ["Labels:\nInjured\nKilled\nUnharmed\n", []],
    "may kill its monitor": [`${PROGRESS}job.sh: line 30: 4121 Terminated              nvidia-smi -l 5\n`, []],
    "may start with a failed nvidia-smi": [
      `NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver.\n${PROGRESS}`,
      [],
    ],
    "may start with a failed pip": [
      `ERROR: Exception:\n${createTraceback("OSError: [Errno 28] No space left on device", `${LIBRARY}/pip/_internal/cli/base_command.py:160:exc_logging_wrapper`)}${PROGRESS}`,
      [],
    ],
    "may start with a package that does not build": [
      `  error: subprocess-exited-with-error\n${createTraceback("OSError: CUDA_HOME environment variable is not set.", "<string>:2:<module>", "<pip-setuptools-caller>:34:<module>", "/tmp/pip-install-x1/flash/setup.py:9:<module>")}${PROGRESS}`,
      [],
    ],
    "may print an optional import's error": [
      "ImportError: apex is not installed\nbuilding the model\nloading data\nready\nstarting\n",
      [],
    ],
    "may fall back to the CPU": [
      "2024-01-01 10:00:00.1: E tensorflow/stream_executor/cuda/cuda_driver.cc:271] failed call to cuInit: CUDA_ERROR_NO_DEVICE: no CUDA-capable device is detected\n",
      [],
    ],
    "may have TensorFlow ask for too much": [
      `2024-01-01 10:00:00.1: E tensorflow/stream_executor/cuda/cuda_driver.cc:828] failed to allocate 10.9G (11714691072 bytes) from device: CUDA_ERROR_OUT_OF_MEMORY: out of memory\n${PROGRESS}`,
      [],
    ],
    "may lose its tracker's connection": [
      `Exception in thread NetStatThr:\n${createTraceback("BrokenPipeError: [Errno 32] Broken pipe", `${STDLIB}/threading.py:9:_bootstrap_inner`, `${LIBRARY}/wandb/sdk/lib/sock_client.py:130:send`)}`,
      [],
    ],
    "may raise in a destructor": [
      `Exception ignored in: <function _MultiProcessingDataLoaderIter.__del__ at 0x7f>\n${createTraceback("AssertionError: can only test a child process", `${LIBRARY}/torch/utils/data/dataloader.py:9:__del__`)}`,
      [],
    ],
    "may fail to remove a temporary directory": [
      createTraceback(
        "OSError: [Errno 16] Device or resource busy: '.nfs0001'",
        `${STDLIB}/multiprocessing/util.py:300:_run_finalizers`,
        `${STDLIB}/shutil.py:9:rmtree`,
      ),
      [],
    ],
    "may fail to format a log message": [
      `--- Logging error ---\n${createTraceback("TypeError: not all arguments converted", `${STDLIB}/logging/__init__.py:9:emit`)}Call stack:\n  File "train.py", line 4, in <module>\n    run()\nMessage: 'lr'\nArguments: (0.1,)\n`,
      [],
    ],
    "may have a library go on without an optional part": [
      `A matching Triton is not available, some optimizations will not be enabled\n${createTraceback("ModuleNotFoundError: No module named 'triton'", `${LIBRARY}/xformers/__init__.py:55:_is_triton_available`)}`,
      [],
    ],
    "may have one fail to load its kernels": [
      createTraceback(
        "OSError: libcusparse.so.11: cannot open shared object file",
        `${LIBRARY}/bitsandbytes/cextension.py:9:<module>`,
      ) + PROGRESS,
      [],
    ],
    "may repeat an exception's line": [
      "AttributeError: 'MessageFactory' object has no attribute 'GetPrototype'\n".repeat(5),
      [],
    ],
    "may call a metric Error": ["Test Error: 0.41, loss: nan\nTest Error: 0.31, loss: 1.9\n", []],
  });
});

describe("Ctrl-C", () => {
  const interrupt = createTraceback("KeyboardInterrupt");
  defineCases({
    "is no failure": [PROGRESS + interrupt, [], 130],
    "nor in a handler": [createTraceback("KeyError: 3", "cache.py:4:get") + HANDLING + interrupt, []],
    "nor is what its handler trips over": [
      interrupt + HANDLING + createTraceback("NameError: name 'exit' is not defined"),
      [],
    ],
    "nor are its dead workers and peers": [
      interrupt +
        createTraceback("RuntimeError: DataLoader worker (pid(s) 8) exited unexpectedly") +
        addRankPrefix(1, createTraceback(LOST_PEER)) +
        createTorchrunSummary(-2),
      [],
    ],
    "does not excuse the failure before it": [
      addRankPrefix(1, createTraceback(MATMUL)) + addRankPrefix(0, interrupt),
      ["tensor.shape-mismatch@30"],
      130,
    ],
    "nor a lost peer that left the run hanging": [
      `${createTraceback(LOST_PEER)}^C${interrupt}`,
      ["distributed.peer-died@30"],
      130,
    ],
    "also where it prints nothing": [`${createTraceback(LOST_PEER)}^C\n`, ["distributed.peer-died@30"], 130],
    "excuses a peer that complains before the traceback": [
      `^C${addRankPrefix(1, createTraceback(LOST_PEER))}${interrupt}`,
      [],
      130,
    ],
    "or before a second Ctrl-C": [`^C${createTraceback(LOST_PEER)}^C${interrupt}`, [], 130],
    "nor the next command's": [interrupt + createTraceback("KeyError: 'label'"), ["python.exception@30"]],
  });
});

describe("the end of a run", () => {
  defineCases({
    Killed: [`${PROGRESS}Killed\n`, ["memory.host"]],
    "Killed after a bar": [" 10%|█ | 1/10 [00:01<00:09, 1.0it/s]Killed\n", ["memory.host"]],
    "Killed after other output": ["Loading the dataset...Killed\n", ["memory.host"]],
    "zsh's word for it": ["zsh: killed     python train.py\n", ["memory.host"]],
    "fish's": ["fish: Job 1, 'python train.py' terminated by signal SIGKILL (Forced quit)\n", ["memory.host"]],
    "a shell in another language": ["段错误 (核心已转储)\n", ["system.crash"]],
    "MPICH's report": [
      "YOUR APPLICATION TERMINATED WITH THE EXIT STRING: Segmentation fault (signal 11)\n",
      ["system.crash"],
    ],
    "Lightning's kill of itself": [
      "[rank: 1] Child process with PID 4411 terminated with code 1. Forcefully terminating all other processes to avoid zombies\nKilled\n",
      ["distributed.peer-died"],
    ],
    "LSF's interrupt at the time limit": [
      createTraceback("KeyboardInterrupt") + "TERM_RUNLIMIT: job killed after reaching LSF run time limit.\n",
      ["system.time-limit"],
    ],
    "zsh's job report after a bar": [
      " 50%|█ | 1/2 [00:30<00:30, 30.0s/it][1]    41234 killed     python train.py\n",
      ["memory.host"],
    ],
    "an abort, and then srun's cancel": [
      `srun: error: gpu07: tasks 1-3: Aborted (core dumped)\n${createSlurmCancellation()}`,
      ["system.crash"],
    ],
    "status 137": [PROGRESS, ["memory.host"], 137],
    "status -7": [PROGRESS, ["memory.shared"], -7],
    "status 139": ["", ["system.crash"], 139],
    "a Windows access violation": [PROGRESS, ["system.crash"], 3221225477],
    "status 143": [PROGRESS, ["system.signal"], 143],
    "status 1 says nothing": [PROGRESS, [], 1],
    "a cancelled job is a warning": [
      PROGRESS + createSlurmCancellation() + "srun: error: gpu07: task 0: Terminated\n",
      ["system.signal?"],
    ],
    "a lost node is an error": [
      PROGRESS + createSlurmCancellation("DUE TO NODE FAILURE, SEE SLURMCTLD LOG FOR DETAILS "),
      ["system.signal"],
    ],
    "a traceback that is cut off": [
      'Traceback (most recent call last):\n  File "train.py", line 30, in <module>\n    run()\n',
      ["python.exception@30"],
    ],
    "an exception that leaves status 0": [createTraceback(MATMUL), ["tensor.shape-mismatch@30"], 0],
  });
});

describe("what a library or launcher prints beside the training", () => {
  const converter = createTraceback(
    "OSError: Could not create safetensors conversion PR.",
    `${STDLIB}/threading.py:9:_bootstrap_inner`,
    `${LIBRARY}/transformers/safetensors_conversion.py:9:auto_conversion`,
  );
  const engine = createTraceback(`RuntimeError: ${OOM}`, `${LIBRARY}/vllm/core.py:9:run_engine_core`);
  defineCases({
    "is no failure from Transformers' conversion thread": [`${converter}${PROGRESS}`, []],
    "is no failure when Ctrl-C ended a spawned process": [
      createTraceback("torch.multiprocessing.spawn.ProcessExitedException: process 0 terminated with signal SIGINT"),
      [],
    ],
    "is an error when a kernel did not run, though the steps go on": [
      `error in roi_pool_cuda: no kernel image is available for execution on the device\n${PROGRESS}`,
      ["install.gpu-architecture"],
    ],
    "is folded under the error that it points to": [
      `${engine}${createTraceback("RuntimeError: Engine core initialization failed. See root cause above.")}`,
      ["memory.gpu"],
    ],
  });
});
