import assert from "node:assert/strict";
import { getArchitecture, supportsCapability } from "../../../src/core/rules/install/architectures.ts";
import { testExplanations, classifyLog, explainError, formatTraceback } from "./support.ts";

const STEP = ["train.py:main:model(x)"];
const LOSS = ["train.py:main:F.cross_entropy(logits, labels)"];
const ILLEGAL = "RuntimeError: CUDA error: an illegal memory access was encountered";
const LATE = "\nCUDA kernel errors might be asynchronously reported at some other API call.";
const DSA = "\nCompile with `TORCH_USE_CUDA_DSA` to enable device-side assertions.";
const GEMM = "RuntimeError: CUDA error: CUBLAS_STATUS_EXECUTION_FAILED when calling `cublasGemmEx( handle, a, ";
const formatKeyError = (missing, unexpected) =>
  `RuntimeError: Error(s) in loading state_dict for Net:\n\tMissing key(s) in state_dict: ${missing}.\n\tUnexpected key(s) in state_dict: ${unexpected}.`;
const formatSizeError = (name, saved, built) =>
  `RuntimeError: Error(s) in loading state_dict for Net:\n\tsize mismatch for ${name}: copying a param with shape torch.Size([${saved}]) from checkpoint, the shape in current model is torch.Size([${built}]).`;
const formatInplaceError = (output, version) =>
  `RuntimeError: one of the variables needed for gradient computation has been modified by an inplace operation: [torch.FloatTensor [8, 4]], which is output 0 of ${output}, is at version ${version + 1}; expected version ${version} instead.`;

describe("GPU statuses", () => {
  testExplanations({
    "an asynchronous error": [ILLEGAL + LATE + DSA, STEP, /asynchronous/, ["launch-blocking"]],
    "launches that block already": [ILLEGAL + DSA, STEP, /illegal memory access/, []],
    "a synchronizing line": [ILLEGAL, ["train.py:main:loss.item()"], /synchroniz/, ["launch-blocking"]],
    "attention under WSL": [
      "RuntimeError: CUDA error: unknown error",
      ["/mnt/d/net/model.py:forward:self.attn(q, k, v)"],
      /quadratic[^]*WSL/,
      ["lower-size", "launch-blocking"],
    ],
    "a half-precision product": [`${GEMM}CUDA_R_16F)\``, STEP, /CUDA_R_16F/, ["full-precision", "launch-blocking"]],
    "a full-precision product": [`${GEMM}CUDA_R_32F)\``, STEP, /EXECUTION_FAILED/, ["launch-blocking", "lower-size"]],
    "too many threads": [
      "RuntimeError: CUDA error: too many resources requested for launch",
      STEP,
      /threads per block/,
      [],
    ],
    "an unlisted status": [
      "RuntimeError: CUDA error: mapping of buffer object failed" + LATE,
      STEP,
      /CUDA failed: mapping of buffer object failed\n/,
      [],
    ],
    "a graph capture": [
      "RuntimeError: CUDA error: operation not permitted when stream is capturing",
      STEP,
      /CUDA graph/,
      [],
    ],
    "a suffix of cuDNN 9": [
      "RuntimeError: cuDNN error: CUDNN_STATUS_NOT_SUPPORTED_DATA_TYPE",
      STEP,
      /support this data type/,
      ["lower-size"],
    ],
    "a forked pool": [
      "RuntimeError: Cannot re-initialize CUDA in forked subprocess.",
      ["/usr/lib/python3.11/multiprocessing/pool.py:worker"],
      /forked process/,
      ["spawn-workers"],
    ],
    "a hardware fault": [
      "RuntimeError: CUDA error: uncorrectable ECC error encountered" + LATE,
      STEP,
      /not your code/,
      [],
    ],
  });

  it("marks a sticky fault as asynchronous unless launches are blocking", () => {
    const flags = [ILLEGAL + LATE + DSA, ILLEGAL + DSA]
      .map((message) => explainError(message))
      .map(({ sticky, asynchronous }) => [sticky, asynchronous]);
    assert.deepEqual(flags, [
      [true, true],
      [true, false],
    ]);
  });

  it("quotes the assertion itself from a very long line", () => {
    const log = `${"loading shard ".repeat(100)}NLLLoss2d.cu:104: block: [0,0,0], thread: [7,0,0] Assertion \`t >= 0 && t < n_classes\` failed.\n`;
    const [{ text, evidence }] = classifyLog(log)[0].reading.causes;
    assert.match(text, /per-pixel/);
    assert.match(evidence[0].text, /^….*n_classes` failed\.$/);
  });

  it("requests ROCm's environment variable", () => {
    assert.equal(explainError(ILLEGAL.replace("CUDA", "HIP")).remedies[0].rocm, true);
  });

  it("passes on the GPU index that the line names", () => {
    assert.equal(
      explainError("RuntimeError: CUDA error: invalid device ordinal", ["train.py:main:model.to('cuda:3')"]).remedies[0]
        .device,
      3,
    );
  });
});

describe("GPU architectures", () => {
  for (const [warning, expected] of [
    [
      "NVIDIA GeForce RTX 5090 with CUDA capability sm_120 is not compatible with the current PyTorch installation.",
      /Blackwell GPU \(sm_120\).*cu128/,
    ],
    ["Found GPU0 NVIDIA GeForce GTX 1080 which is of compute capability (CC) 6.1.", /Pascal GPU \(sm_61\).*cu126/],
  ]) {
    it(`is named from: ${warning}`, () => {
      const [{ reading }] = classifyLog(
        `${warning}\n${formatTraceback("RuntimeError: CUDA error: no kernel image is available for execution on the device")}`,
      );
      assert.match(`${reading.title} ${reading.advice}`, expected);
    });
  }

  it("decides which code runs on it", () => {
    assert.equal(getArchitecture(89).name, "Ada");
    const runs = [["sm_86"], ["sm_75", "sm_90"], ["compute_75"], ["compute_90"]].map((list) =>
      supportsCapability(list, 89),
    );
    assert.deepEqual(runs, [true, false, true, false]);
  });
});

describe("tensors", () => {
  testExplanations({
    "a linear layer": [
      "RuntimeError: mat1 and mat2 shapes cannot be multiplied (8x400 and 256x10)",
      STEP,
      /in_features=400/,
      ["flatten-samples", "layer-input-size"],
    ],
    "an image with its channels last": [
      "RuntimeError: Given groups=1, weight of size [8, 3, 3, 3], expected input[4, 64, 64, 3] to have 3 channels, but got 64 channels instead",
      STEP,
      /permute/,
      ["channels-first", "layer-input-size"],
    ],
    "labels of the wrong type": [
      "RuntimeError: expected scalar type Long but found Float",
      LOSS,
      /labels as int64/,
      ["long-targets"],
    ],
    "an index of the wrong type": [
      "RuntimeError: expected scalar type Long but found Float",
      STEP,
      /int64 and float32/,
      ["cast-inputs"],
    ],
    "float64 in a loss": [
      "RuntimeError: expected scalar type Float but found Double",
      [...LOSS, "/env/site-packages/torch/nn/functional.py:cross_entropy"],
      /NumPy/,
      ["float-targets"],
    ],
    "a model left on the CPU": [
      "RuntimeError: Input type (torch.cuda.FloatTensor) and weight type (torch.FloatTensor) should be the same",
      STEP,
      /weights are still on the CPU/,
      ["register-submodules", "register-buffer", "move-to-device"],
    ],
    "an ignored label": [
      "IndexError: Target 255 is out of bounds.",
      LOSS,
      /ignore_index=255/,
      ["ignore-index", "class-count", "zero-based-labels"],
    ],
    "a label too high": [
      "IndexError: Target 10 is out of bounds.",
      LOSS,
      /at least 11 outputs/,
      ["ignore-index", "class-count", "zero-based-labels"],
    ],
    "BatchNorm in evaluation": [
      "ValueError: Expected more than 1 value per channel when training",
      ["train.py:evaluate:model(x)"],
      /model\.eval\(\)/,
      ["eval-mode"],
    ],
    "an overwritten activation": [
      formatInplaceError("ReluBackward0", 0),
      STEP,
      /`Relu`[^]*`optimizer\.step\(\)`/,
      ["out-of-place", "detect-anomaly"],
    ],
    "a weight stepped too early": [
      formatInplaceError("AsStridedBackward0", 1),
      STEP,
      /`optimizer\.step\(\)`[^]*`inplace=True`/,
      ["detach-state", "out-of-place", "detect-anomaly"],
    ],
  });

  for (const [message, bad] of [
    ["RuntimeError: mat1 and mat2 shapes cannot be multiplied (8x400 and 256x10)", [[1], [0]]],
    [
      "RuntimeError: The size of tensor a (5) must match the size of tensor b (6) at non-singleton dimension 2",
      [[2], [2]],
    ],
    ["ValueError: operands could not be broadcast together with shapes (7,1,3) (5,4)", [[2], [1]]],
    [
      "ValueError: Input 0 is incompatible with the layer: expected shape=(None, 224, 3), found shape=(32, 128, 3)",
      [[1], [1]],
    ],
    [formatSizeError("stem.weight", "64, 3, 7, 7", "64, 4, 7, 7"), [[1], [1]]],
  ]) {
    it(`marks the bad dimensions of: ${message.slice(0, 70)}`, () => {
      assert.deepEqual(
        explainError(message).picture.sides.map((side) => side.bad),
        bad,
      );
    });
  }
});

describe("checkpoints", () => {
  testExplanations({
    "an extra prefix": [
      formatKeyError('"fc.weight"', '"module.fc.weight"'),
      STEP,
      /extra "module\." prefix[^]*DataParallel/,
      ["state-dict-prefix"],
    ],
    "a missing prefix": [
      formatKeyError('"_orig_mod.fc.weight"', '"fc.weight"'),
      STEP,
      /lack the "_orig_mod\." prefix[^]*torch\.compile/,
      ["state-dict-prefix"],
    ],
    "a project's own prefix": [
      formatKeyError('"fc.weight", "fc.bias"', '"net.body.fc.weight", "net.body.fc.bias"'),
      STEP,
      /extra "net\.body\." prefix/,
      ["state-dict-prefix"],
    ],
    "a whole training state": [
      formatKeyError('"fc.weight"', '"epoch", "state_dict"'),
      STEP,
      /checkpoint\["state_dict"\]/,
      ["state-dict-entry"],
    ],
    "another architecture": [
      formatKeyError('"fc.weight", "fc.bias"', '"head.weight"'),
      STEP,
      /2 missing, 1 unexpected/,
      [],
    ],
    "a head of another size": [
      formatSizeError("fc.weight", "1000, 512", "10, 512"),
      STEP,
      /1000 outputs and is built with 10/,
      ["skip-checkpoint-head", "checkpoint-size"],
    ],
    "another vocabulary": [
      formatSizeError("model.embed_tokens.weight", "32001, 64", "32000, 64"),
      STEP,
      /32001 tokens/,
      ["checkpoint-size"],
    ],
    "a Git LFS pointer": [
      "_pickle.UnpicklingError: invalid load key, 'v'.",
      ["train.py:main:torch.load(path)"],
      /git lfs pull/,
      [],
    ],
  });

  it("names the unsupported global for the remedy", () => {
    const { remedies } = explainError(
      "_pickle.UnpicklingError: Weights only load failed.\n\tWeightsUnpickler error: Unsupported global: GLOBAL argparse.Namespace was not an allowed global by default.",
    );
    assert.deepEqual(remedies, [{ id: "safe-globals", global: "argparse.Namespace" }]);
  });
});

describe("messages for which the family's usual advice would mislead", () => {
  testExplanations({
    "lengths on the GPU": [
      "RuntimeError: 'lengths' argument should be a 1D CPU int64 tensor, but got 1D cuda:0 Long tensor",
      STEP,
      /lengths\.cpu\(\)/,
      ["cpu-lengths"],
    ],
    "indices on the GPU": [
      "RuntimeError: indices should be either on cpu or on the same device as the indexed tensor (cpu)",
      STEP,
      /index\.cpu\(\)/,
      ["register-submodules", "register-buffer", "move-to-device"],
    ],
    "weights on the CPU under autocast": [
      "RuntimeError: Input type (CUDABFloat16Type) and weight type (torch.FloatTensor) should be the same",
      STEP,
      /weights are still on the CPU/,
      ["register-submodules", "register-buffer", "move-to-device"],
    ],
    "a float stored in integers": [
      "RuntimeError: result type Float can't be cast to the desired output type long int",
      STEP,
      /clamp_/,
      [],
    ],
    "an empty operand": [
      "RuntimeError: The size of tensor a (0) must match the size of tensor b (512) at non-singleton dimension 2",
      STEP,
      /ZeRO-3/,
      [],
    ],
    "a number that YAML read as text": [
      "TypeError: '<=' not supported between instances of 'float' and 'str'",
      STEP,
      /1e-4/,
      ["parse-number"],
    ],
    "OpenCV's assertion behind its source path": [
      "cv2.error: OpenCV(4.9.0) /io/opencv/modules/imgproc/src/color.cpp:196: error: (-215:Assertion failed) !_src.empty() in function 'cvtColor'",
      STEP,
      /^error: \(-215:Assertion failed\)[^]*corrupt/,
      [],
    ],
    "an attribute behind a wrapper": [
      "AttributeError: 'DistributedDataParallel' object has no attribute 'encode'",
      STEP,
      /model\.module/,
      ["unwrap-model"],
    ],
    "a generator on the CPU": [
      "RuntimeError: Expected a 'cuda' device type for generator but found 'cpu'",
      STEP,
      /set_default_tensor_type/,
      ["generator-device"],
    ],
    "a loss's target of another dtype": [
      "RuntimeError: Found dtype Half but expected Float",
      STEP,
      /prediction and the target/,
      ["float-targets"],
    ],
    "floats as indices": [
      "IndexError: tensors used as indices must be long, int, byte or bool tensors",
      STEP,
      /^(?!.*int32).*used as an index/s,
      [],
    ],
    "a state for another batch size": [
      "RuntimeError: Expected hidden[0] size (2, 9, 64), got [2, 32, 64]",
      STEP,
      /last batch is smaller/,
      [],
    ],
    "a dependency of cuDNN on Windows": [
      "OSError: Could not load library cudnn_cnn_infer64_8.dll. Error code 126",
      STEP,
      /zlibwapi/,
      [],
    ],
    "a division by Apex's loss scale": [
      "ZeroDivisionError: float division by zero",
      ["/env/site-packages/apex/amp/scaler.py:unscale"],
      /loss scale fell/,
      ["bf16", "full-precision"],
    ],
    "an FFT in half precision": [
      "RuntimeError: cuFFT only supports dimensions whose sizes are powers of two when computing in half precision",
      STEP,
      /outside autocast/,
      ["full-precision"],
    ],
  });
});
