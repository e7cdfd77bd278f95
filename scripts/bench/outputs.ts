const formatLoss = (step: number) => (0.2 + 2 / (1 + step / 500) + (step % 7) / 100).toFixed(4);
const SITE = "/opt/conda/lib/python3.11/site-packages";

const START_UP = `[2026-01-08 15:10:02,771] [INFO] [real_accelerator.py:219:get_accelerator] Setting ds_accelerator to cuda (auto detect)
W0108 15:10:03.120000 4121 torch/distributed/run.py:793] Setting OMP_NUM_THREADS environment variable for each process to be 1 in default, to avoid your system being overloaded, please further tune the variable for optimal performance in your application as needed.
E0000 00:00:1767885003.660638    4121 cuda_dnn.cc:8310] Unable to register cuDNN factory: Attempting to register factory for plugin cuDNN when one has already been registered
2026-01-08 15:10:04.912345: W tensorflow/compiler/tf2tensorrt/utils/py_utils.cc:38] TF-TRT Warning: Could not find TensorRT
${SITE}/torchvision/models/_utils.py:208: UserWarning: The parameter 'pretrained' is deprecated since 0.13 and may be removed in the future, please use 'weights' instead.
  warnings.warn(
/work/train.py:88: FutureWarning: \`torch.cuda.amp.autocast(args...)\` is deprecated. Please use \`torch.amp.autocast('cuda', args...)\` instead.
  with torch.cuda.amp.autocast():
${SITE}/torch/utils/data/dataloader.py:617: UserWarning: This DataLoader will create 8 worker processes in total. Our suggested max number of worker in current system is 2, which is smaller than what this DataLoader is going to create.
node-1:4121:4121 [0] NCCL INFO NET/IB : No device found.
node-1:4121:4121 [0] NCCL INFO Using network Socket
GPU available: True (cuda), used: True
LOCAL_RANK: 0 - CUDA_VISIBLE_DEVICES: [0,1]
logging_nan_inf_filter=True,
\`use_cache=True\` is incompatible with gradient checkpointing. Setting \`use_cache=False\`.
[rank0]:[W108 15:10:09.615370309 reducer.cpp:1400] Warning: find_unused_parameters=True was specified in DDP constructor, but did not find any unused parameters in the forward pass.
wandb: Tracking run with wandb version 0.19.1
`;

/** What a healthy run prints at each step. */
export const HEALTHY: Record<string, (step: number) => string> = {
  "Progress bars": (step) =>
    `\rEpoch 3: ${step % 100}%|${"█".repeat(step % 40).padEnd(40)}| ${step}/90000 [12:01<44:10, 3.31it/s, loss=${formatLoss(step)}]`,
  "Coloured bars": (step) =>
    `\r\x1b[1m${step}/90000\x1b[0m \x1b[32m━━━━━━━━━━\x1b[0m\x1b[37m━━━━━━━━━━\x1b[0m \x1b[1m41s\x1b[0m 12ms/step - accuracy: 0.8123 - loss: ${formatLoss(step)}`,
  Metrics: (step) =>
    `{'loss': ${formatLoss(step)}, 'grad_norm': ${1 + (step % 97) / 13}, 'learning_rate': ${5e-5 / (1 + step)}, 'epoch': ${(step / 9000).toFixed(2)}}\n`,
  "Logger lines from ranks": (step) =>
    `[rank${step % 8}]: 2026-01-08 15:10:02,771 - train - INFO - step ${step} loss ${formatLoss(step)} lr 0.0001 mem 18051 MiB\n`,
  "Start-up warnings": () => START_UP,
};

const FAILURE = `Traceback (most recent call last):
  File "/work/train.py", line 88, in <module>
    main()
  File "/work/train.py", line 61, in main
    loss = model(batch)
           ^^^^^^^^^^^^
  File "${SITE}/torch/nn/modules/module.py", line 1736, in _wrapped_call_impl
    return self._call_impl(*args, **kwargs)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  File "${SITE}/torch/nn/modules/module.py", line 1747, in _call_impl
    return forward_call(*args, **kwargs)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  File "/work/model.py", line 40, in forward
    return self.head(x)
           ^^^^^^^^^^^^
torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB. GPU # has a total capacity of 79.15 GiB of which 1.12 GiB is free. Including non-PyTorch memory, this process has 78.01 GiB memory in use. Of the allocated memory 76.90 GiB is allocated by PyTorch, and 410.00 MiB is reserved by PyTorch but unallocated.`.split(
  "\n",
);

const RANKS = Array.from({ length: 1024 }, (_, rank) => rank);
const prefixWithRank = (rank: number, line: string) => `[rank${rank}]: ${line.replace(/#(?!\d)/g, String(rank % 8))}\n`;

const WATCHDOG =
  `[E108 15:40:02.615370309 ProcessGroupNCCL.cpp:616] [Rank #] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=8812, OpType=ALLREDUCE, NumelIn=1048576, NumelOut=1048576, Timeout(ms)=600000) ran for 600041 milliseconds before timing out.
[E108 15:40:02.715370309 ProcessGroupNCCL.cpp:630] [Rank #] Some NCCL operations have failed or timed out. Due to the asynchronous nature of CUDA kernels, subsequent GPU operations might run on corrupted/incomplete data.
terminate called after throwing an instance of 'c10::DistBackendError'
  what():  [PG ID 0 PG GUID 0(default_pg) Rank #] Process group watchdog thread terminated with exception: [Rank #] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=8812, OpType=ALLREDUCE, NumelIn=1048576, NumelOut=1048576, Timeout(ms)=600000) ran for 600041 milliseconds before timing out.
Exception raised from checkTimeout at ../torch/csrc/distributed/c10d/ProcessGroupNCCL.cpp:618 (most recent call first):
frame #0: c10::Error::Error(c10::SourceLocation, std::string) + 0x96 (0x7f0717afb4c0 in ${SITE}/torch/lib/libc10.so)`.split(
    "\n",
  );

/** One round in which every rank fails. */
export const FAILING: Record<string, () => string> = {
  "1,024 ranks fail in turn": () => RANKS.flatMap((rank) => FAILURE.map((line) => prefixWithRank(rank, line))).join(""),
  "1,024 ranks time out": () => RANKS.flatMap((rank) => WATCHDOG.map((line) => prefixWithRank(rank, line))).join(""),
  "1,024 ranks fail, interleaved": () =>
    FAILURE.flatMap((line) => RANKS.map((rank) => prefixWithRank(rank, line))).join(""),
};

/** Whole steps, to at least this many characters. */
export function generateOutput(step: (index: number) => string, length: number): Buffer {
  const parts: string[] = [];
  for (let generatedLength = 0; generatedLength < length; generatedLength += parts[parts.length - 1].length)
    parts.push(step(parts.length));
  return Buffer.from(parts.join(""));
}
