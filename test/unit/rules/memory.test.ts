import assert from "node:assert/strict";
import { formatBytes, GIB, parseBytes } from "../../../src/core/text/bytes.ts";
import { testExplanations, explainError } from "./support.ts";

/** The allocator's message since PyTorch 2.1, for a 24 GiB GPU. Sizes are in GiB. */
function formatOom({ request = 1, free = 0.5, allocated = 22, spare = 0.25, extra = "" } = {}) {
  return `torch.OutOfMemoryError: CUDA out of memory. Tried to allocate ${request} GiB. GPU 0 has a total capacity of 24.00 GiB of which ${free} GiB is free. ${extra}Of the allocated memory ${allocated} GiB is allocated by PyTorch, and ${spare} GiB is reserved by PyTorch but unallocated.`;
}

const formatLegacyOom = (ending) =>
  `RuntimeError: CUDA out of memory. Tried to allocate 1.00 GiB (GPU 0; 24.00 GiB total capacity; 16.00 GiB already allocated; 512.00 MiB free; ${ending})`;

const FORWARD = ["train.py:main:model(x)", "model.py:forward:self.stem(x)"];
const SOURCE_REPAIRS = [
  "reduce-gathered-logits",
  "remove-outer-broadcast",
  "evaluation-no-grad",
  "detach-accumulated",
  "fused-attention",
];
const SMALLER = [...SOURCE_REPAIRS, "offload-outputs", "lower-size", "gradient-checkpointing"];
const FRAGMENTED = formatOom({ allocated: 16, spare: 7 });

const findSizeRequest = (error) => explainError(error, FORWARD).remedies.find(({ id }) => id === "lower-size");

describe("running out of GPU memory", () => {
  testExplanations({
    "a run that is too large": [formatOom(), FORWARD, /forward pass.* 1 GiB/, SMALLER],
    fragmentation: [FRAGMENTED, FORWARD, /7 GiB is reserved but fragmented/, ["expandable-segments", ...SMALLER]],
    "unallocated memory below the request": [
      formatOom({ request: 8, allocated: 16, spare: 7 }),
      FORWARD,
      /allocate 8 GiB/,
      SMALLER,
    ],
    "fragmentation before expandable segments": [
      formatLegacyOom("23.00 GiB reserved in total by PyTorch"),
      FORWARD,
      /max_split_size_mb/,
      SMALLER,
    ],
    "fragmentation on Windows": [FRAGMENTED, ["C:\\net\\model.py:forward"], /max_split_size_mb/, SMALLER],
    "another process": [
      formatOom({ allocated: 5 }),
      FORWARD,
      /18\.3 GiB[^]*nvidia-smi/,
      ["no-preallocation", ...SMALLER],
    ],
    "a GPU that another process has filled": [
      formatOom({ request: 0.02, free: 0.01, allocated: 0.5 }),
      FORWARD,
      /23\.2 GiB[^]*nvidia-smi/,
      ["no-preallocation"],
    ],
    "another library in the process": [
      formatOom({ allocated: 5, extra: "Including non-PyTorch memory, this process has 23.50 GiB memory in use. " }),
      FORWARD,
      /TensorFlow and JAX/,
      ["no-preallocation", ...SMALLER],
    ],
    "a cap": [
      formatOom({ allocated: 11.5, free: 11, extra: "12.00 GiB allowed; " }),
      FORWARD,
      /capped at 12 GiB/,
      SMALLER,
    ],
    "a tensor of several times the GPU's capacity": [
      formatOom({ request: 72, allocated: 4, free: 19 }),
      FORWARD,
      /3\.0 times/,
      SMALLER,
    ],
    "an implausibly large tensor": [
      formatOom({ request: 2400, allocated: 1, spare: 7, free: 15 }),
      FORWARD,
      /broadcast/,
      ["remove-outer-broadcast"],
    ],
    "the backward pass": [formatOom(), ["train.py:main:loss.backward()"], /backward pass/, SMALLER],
    evaluation: [
      formatOom(),
      ["train.py:validate:model(x)", "model.py:forward"],
      /no_grad/,
      [...SOURCE_REPAIRS, "offload-outputs", "lower-size"],
    ],
    "the optimizer": [
      formatOom(),
      ["train.py:main:optimizer.step()", "torch/optim/adam.py:_init_group"],
      /optimizer step/,
      ["smaller-optimizer-state"],
    ],
    "a forward pass inside the optimizer's closure": [
      formatOom(),
      ["torch/optim/adam.py:step", "model.py:training_step"],
      /forward pass/,
      SMALLER,
    ],
    "moving the model": [formatOom(), ["train.py:main:model.to(device)"], /while loading/, []],
    "wrapping in FSDP": [
      formatOom(),
      [
        "train.py:main:trainer.train()",
        "torch/distributed/fsdp/fully_sharded_data_parallel.py:__init__",
        "torch/distributed/fsdp/_flat_param.py:flatten_tensors",
      ],
      /while loading/,
      [],
    ],
    "starting DeepSpeed": [
      formatOom(),
      ["train.py:main:engine = deepspeed.initialize(model=model)"],
      /while loading/,
      [],
    ],
    "constructing a layer": [
      formatOom(),
      ["train.py:main:Net()", "torch/nn/modules/linear.py:__init__"],
      /while loading/,
      [],
    ],
    "vLLM's profiling pass": [
      formatOom(),
      ["vllm/v1/worker/gpu_model_runner.py:profile_run", "vllm/model_executor/models/qwen2.py:forward"],
      /starting vLLM/,
      ["lower-size"],
    ],
    "vLLM's KV cache": [
      "ValueError: No available memory for the cache blocks.",
      ["train.py:main:LLM(name)"],
      /starting vLLM/,
      ["lower-size"],
    ],
    "loading a checkpoint": [formatOom(), ["train.py:main:torch.load(path)"], /GPU that saved them/, ["map-location"]],
    "a truncated message": [
      "torch.cuda.OutOfMemoryError: CUDA out of memory. Tried to allocate 20.00 MiB. GPU",
      FORWARD,
      /20 MiB/,
      SMALLER,
    ],
    "creating the context": [
      "RuntimeError: CUDA error: out of memory",
      ["train.py:main:torch.cuda.set_device(rank)"],
      /CUDA_VISIBLE_DEVICES/,
      ["no-preallocation"],
    ],
    "an Apple GPU": [
      "RuntimeError: MPS backend out of memory (MPS allocated: 8.00 GB, other allocations: 1.00 GB, max allowed: 9.07 GB). Tried to allocate 256.00 MB on private pool.",
      FORWARD,
      /Do not set `PYTORCH_MPS/,
      SMALLER,
    ],
    TensorFlow: [
      "ResourceExhaustedError: OOM when allocating tensor with shape[64,512,56,56] and type float",
      FORWARD,
      /\[64,512,56,56\]/,
      ["lower-size"],
    ],
  });

  it("parses the same statistics from each message format", () => {
    const expected = {
      type: "memory",
      total: 24 * GIB,
      allocated: 16 * GIB,
      reserved: 7 * GIB,
      others: GIB / 2,
      free: GIB / 2,
      requested: GIB,
    };
    for (const message of [
      FRAGMENTED,
      FRAGMENTED.replace("capacity", "capacty"),
      formatLegacyOom("23.00 GiB reserved in total by PyTorch"),
      formatLegacyOom("7.00 GiB cached"),
    ]) {
      assert.deepEqual(explainError(message).picture, expected);
    }
  });

  it("omits the chart when allocations exceed the capacity", () => {
    assert.equal(explainError(formatOom({ allocated: 37, free: 0 })).picture, undefined);
  });

  it("tells the remedy the phase, and how far to shrink", () => {
    const request = findSizeRequest(formatOom({ request: 92, allocated: 4, free: 19 }));
    assert.deepEqual(request, { id: "lower-size", phase: "forward", shrink: 4, demandRatio: 4 });
  });

  it("measures the demand against the process's cap", () => {
    const request = findSizeRequest(formatOom({ request: 6, allocated: 6, free: 17, extra: "8.00 GiB allowed; " }));
    assert.equal(request.demandRatio, 1.5);
  });

  it("reads the free fraction from vLLM's error", () => {
    const { vllmReservation, freeFraction } = findSizeRequest(
      "ValueError: Free memory on device (20.0/80.0 GiB) on startup is less than desired GPU memory utilization (0.9, 72.0 GiB).",
    );
    assert.deepEqual([vllmReservation, freeFraction], ["too-large", 0.25]);
  });
});

describe("running out of RAM", () => {
  testExplanations({
    "a killed worker": [
      "RuntimeError: DataLoader worker (pid 7) is killed by signal: Killed.",
      FORWARD,
      /DataLoader worker was killed/,
      ["fewer-workers", "no-workers", "slurm-memory"],
    ],
    "an implausibly large array": [
      "MemoryError: Unable to allocate 7.28 TiB for an array with shape (1000000, 1000000)",
      FORWARD,
      /7\.3 TiB[^]*shape/,
      ["remove-outer-broadcast"],
    ],
    "pinning a batch": [
      "RuntimeError: CUDA error: out of memory",
      ["torch/utils/data/_utils/pin_memory.py:pin_memory"],
      /pin_memory=True/,
      ["no-pin-memory", "fewer-workers"],
    ],
  });
});

describe("sizes", () => {
  it("are read in every framework's spelling", () => {
    assert.deepEqual(["0 bytes", "1,024 bytes", "1.5 KiB", "2.00MiB", "1 GB", "0.5G"].map(parseBytes), [
      0,
      1024,
      1536,
      2 ** 21,
      GIB,
      GIB / 2,
    ]);
  });

  it("are formatted with a unit", () => {
    assert.deepEqual([0, 1536, 640 * 2 ** 20, 23.64 * GIB].map(formatBytes), [
      "0 bytes",
      "1.5 KiB",
      "640 MiB",
      "23.6 GiB",
    ]);
  });
});
