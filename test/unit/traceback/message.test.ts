import assert from "node:assert/strict";
import { readLog } from "./read.ts";
import { STACK } from "./samples.ts";

/** A message, and the first line after it. */
const ENDINGS = [
  ["src/indice.cu 120\ncuda execution failed with error 98", "finished"],
  ["CUDA error: unknown error\nCUDA kernel errors might be asynchronously reported.", "Killed"],
  [
    'Error(s) in loading state_dict for Net:\nMissing key(s) in state_dict: "a".\nUnexpected key(s) in state_dict: "b".',
    "done",
  ],
  ["NCCL error\nncclSystemError: System call failed.\nLast error:\nsocket refused", "srun: error: n1: task 0: Exited"],
  ["bad\n\tsecond line\n\n\tafter a blank", "   [fit] epoch 2 loss 0.48"],
  ["bad\nIn this case you should combine the two layers.", "Retrying the step with half of the batch size"],
  [`${"not enough memory ".repeat(5)}you tried\nto allocate 16 bytes.`, "(env) dev@box:~/app$ python train.py"],
  [
    "backend='inductor' raised:\nAssertionError: too large",
    "2025-01-01 10:00:00 INFO shutting down the whole of the run",
  ],
  ["Exception encountered when calling Dense.call().\n\nInput 0 is incompatible", "wandb: Waiting for W&B process"],
  [
    "CUDA error: device-side assert triggered",
    "Loss.cu:250: block: [0,0,0], thread: [0,0,0] Assertion `t >= 0` failed.",
  ],
  ["bad", "[rank1]:[E314 09:40:51.2 ProcessGroupNCCL.cpp:616] Watchdog caught collective operation timeout"],
  ["bad", "run.sh: line 3: 32279 Segmentation fault      python -X faulthandler train.py"],
];

describe("the end of a message", () => {
  for (const [message, after] of ENDINGS) {
    it(`comes before ${after}`, () => {
      const { failures, others } = readLog(`${STACK}\nRuntimeError: ${message}\n${after}`);
      assert.deepEqual([failures.map((failure) => failure.message), others], [[message], [after]]);
    });
  }

  it("does not come at a bar that redraws inside a message of several paragraphs", () => {
    const bar = " 40%|████      | 4/10 [00:02<00:03,  2.0it/s]";
    const { failures, others } = readLog(
      `${STACK}\nValueError: Exception encountered when calling f.\n${bar}\n\nBad shape`,
    );
    assert.deepEqual([failures[0].message.split("\n").at(-1), others], ["Bad shape", [bar]]);
  });

  it("leaves out the types that other processes wrote into it", () => {
    const { failures } = readLog(`${STACK}\nOSErrorOSError: OSError: : OSErrorNo space left`);
    assert.deepEqual([failures[0].type, failures[0].message], ["OSError", "No space left"]);
  });

  it("comes after the frames that TensorFlow quotes", () => {
    const quoted = `Detected at node a defined at (most recent call last):\n  File "b.py", line 7, in f\n\n  File "c.py", line 8, in g`;
    const { failures, others } = readLog(
      `${STACK}\nOpError: Graph execution error:\n\n${quoted}\n\nOOM [Op:f]\nmore of the same`,
    );
    assert.deepEqual([failures[0].message, others], ["Graph execution error:\n\nOOM [Op:f]", ["more of the same"]]);
  });
});
