import assert from "node:assert/strict";
import { classifyLog, explainError, formatTraceback } from "./support.ts";

const EMBEDDING = ["train.py:main:model(x)", "/env/site-packages/torch/nn/modules/sparse.py:forward"];
const LINEAR = ["train.py:main:model(x)", "/env/site-packages/torch/nn/modules/linear.py:forward"];
const SAME_DEVICE = "RuntimeError: Expected all tensors to be on the same device, but";
const MODEL_ON_CPU = /nn\.ModuleList/;
const INPUT_ON_CPU = /\.to\(device\)/;

const formatDeviceError = (argument, device, other) =>
  `${SAME_DEVICE} got ${argument} is on ${device}, different from other tensors on ${other}`;
const formatLegacyDeviceError = (argument, device, other) =>
  `${SAME_DEVICE} found at least two devices, ${other} and ${device}! (when checking argument for argument ${argument} in method wrapper)`;
const formatTokenError = (modality, tokenCount, featureCount) =>
  `ValueError: ${modality} features and ${modality.toLowerCase()} tokens do not match: tokens: ${tokenCount}, features ${featureCount}`;

describe("the first cause", () => {
  for (const [error, frames, expected] of [
    [formatDeviceError("index", "cuda:0", "cpu"), EMBEDDING, MODEL_ON_CPU],
    [formatDeviceError("index", "cpu", "cuda:0"), EMBEDDING, INPUT_ON_CPU],
    [formatDeviceError("mat1", "cuda:0", "cpu"), LINEAR, MODEL_ON_CPU],
    [formatDeviceError("mat2", "cpu", "cuda:0"), LINEAR, MODEL_ON_CPU],
    [formatDeviceError("index", "cuda:0", "cpu"), ["train.py:main:x.index_select(0, i)"], INPUT_ON_CPU],
    [formatLegacyDeviceError("index", "cuda:0", "cpu"), EMBEDDING, MODEL_ON_CPU],
    [formatLegacyDeviceError("mat1", "cpu", "cuda:0"), LINEAR, INPUT_ON_CPU],
    [formatTokenError("Image", 500, 800), undefined, /truncat/i],
    [formatTokenError("Video", 0, 800), undefined, /truncat/i],
    [formatTokenError("Image", 800, 500), undefined, /^(?!.*truncat).*placeholder/i],
    ["AssertionError: no_sync context manager is incompatible with gradient partitioning", undefined, /deepspeed==/],
  ]) {
    it(`matches ${expected} for: ${error}`, () => {
      assert.match(explainError(error, frames).causes[0].text, expected);
    });
  }

  for (const [line, expected] of [
    [" 1 0x00000000007b2200 cublasLtMatmul()  ???:0", true],
    ["Loaded /usr/lib/libcublasLt.so.12", false],
  ]) {
    it(`${expected ? "names" : "omits"} cuBLAS for a crash after: ${line}`, () => {
      const [{ reading }] = classifyLog(`${line}\nFloating point exception (core dumped)\n`);
      assert.equal(reading.causes[0].text.includes("cuBLAS"), expected);
    });
  }
});

describe("the title", () => {
  it("names the dtype that an embedding received", () => {
    const error =
      "RuntimeError: Expected tensor for argument #1 'indices' to have one of the following scalar types: Long, Int; but got torch.cuda.HalfTensor instead";
    assert.match(explainError(error, EMBEDDING).title, /float16$/);
  });

  for (const separator of [". Please", ", please"]) {
    it(`omits an instruction after "${separator}" that would be truncated`, () => {
      const problem = "ValueError: The tokenizer has no padding token";
      const error = `${problem}${separator} select ${"a suitable token or ".repeat(8)}add one with add_special_tokens.`;
      const [{ reading }] = classifyLog(formatTraceback(error));
      assert.equal(reading.title, problem);
      assert.equal(reading.causes[0].evidence[0].text, error);
    });
  }
});
