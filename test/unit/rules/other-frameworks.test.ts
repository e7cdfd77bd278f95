import assert from "node:assert/strict";
import { testExplanations, classifyLog, formatTraceback } from "./support.ts";

const FIT = ["train.py:main:model.fit(x, y)"];
const IN_JAX = [...FIT, "/opt/env/lib/python3.12/site-packages/jax/_src/lax/lax.py:check"];

describe("TensorFlow, Keras and JAX", () => {
  testExplanations({
    "a layer's last axis": [
      "ValueError: Exception encountered when calling Sequential.call().\n\nInput 0 of layer 'dense' is incompatible with the layer: expected axis -1 of input shape to have value 8, but received input with shape (32, 9)",
      FIT,
      /^A layer expects \[32, 8\], but got \[32, 9\]/,
      [],
    ],
    "the shapes of a node's inputs": [
      "ValueError: Dimensions must be equal, but are 5 and 3 for '{{node sub}} = Sub[T=DT_FLOAT](a, b)' with input shapes: [32,5], [32,3].",
      FIT,
      /^Shapes \[32, 5\] and \[32, 3\]/,
      [],
    ],
    "a product in JAX": [
      "TypeError: dot_general requires contracting dimensions to have the same shape, got (5,) and (3,).",
      FIT,
      /in_features=5/,
      [],
    ],
    "one of JAX's own checks": [
      "TypeError: scan body function carry input and carry output must have equal shapes",
      IN_JAX,
      /^[^:]+: scan body/,
      [],
    ],
    "the message after a layer prefix": [
      "ValueError: Exception encountered when calling Conv2D.call().\n\nNegative dimension size caused by subtracting 3 from 2",
      FIT,
      /^[^:]+: Negative dimension/,
      [],
    ],
    "samples that tf.data cannot batch": [
      "InvalidArgumentError: Cannot batch tensors with different shapes in component 0.",
      FIT,
      /padded_batch/,
      [],
    ],
    "a file that a graph reads": [
      "NotFoundError: 2 root error(s) found.\n  (0) Not found:  data/cat.jpg; No such file or directory",
      FIT,
      /^File not found: cat\.jpg/,
      [],
    ],
    "the first of several root errors": [
      "DataLossError: 2 root error(s) found.\n  (0) Data loss:  corrupted record at 0",
      FIT,
      /^DataLossError: corrupted record/,
      [],
    ],
  });

  it("does not take a wrong call into JAX for a wrong shape", () => {
    const error = "TypeError: zeros() missing 1 required positional argument: 'shape', which it needs";
    assert.equal(classifyLog(formatTraceback(error, IN_JAX))[0].kind, "python.exception");
  });
});

describe("Transformers' load report", () => {
  it("gives the shapes that its exception leaves out", () => {
    const row =
      "classifier.weight | MISMATCH | Reinit due to size mismatch - ckpt: torch.Size([2, 32]) vs model:torch.Size([5, 32])\n";
    const error = "RuntimeError: You set `ignore_mismatched_sizes` to `False`, thus raising an error.";
    const [{ reading }] = classifyLog(row + formatTraceback(error));
    assert.equal(reading.title, "classifier.weight is [2, 32] in the checkpoint, but [5, 32] in the model");
  });
});
