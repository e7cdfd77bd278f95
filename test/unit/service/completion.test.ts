import assert from "node:assert/strict";
import { InterruptDetector, resolveStatusMask } from "../../../src/service/completion.ts";
import { addPipefail } from "../../../src/service/pipefail.ts";
import { createProject, ROOT } from "../../support/project.ts";

const TRAIN = "python train.py";

/** Each case is the expected mask, a command line, and the text of `run.sh` and `Makefile`. */
const CASES = [
  [undefined, TRAIN],
  [undefined, `cd . && A=1 timeout 60 ${TRAIN} > log.txt 2>&1`],
  [undefined, `${TRAIN} && echo done`],
  [undefined, `python --version; yes | ${TRAIN}`],
  [undefined, `tensorboard --logdir runs & ${TRAIN}`],
  [undefined, `(export A=1; ${TRAIN})`],
  [undefined, `cd . && { echo start; ${TRAIN}; }`],
  [undefined, `(set -o pipefail; ${TRAIN} | tee log)`],
  [undefined, `${TRAIN} --version 2 -h 256 --dry-run false --cfg a.yaml`],
  [undefined, "torchrun --nproc-per-node 2 train.py"],
  [undefined, "yolo train data=coco.yaml"],
  [undefined, "bash run.sh", `echo start\n${TRAIN}\n`],
  [undefined, "bash run.sh", `set -euo pipefail\r\n${TRAIN} | tee log\r\necho done\r\n`],
  [undefined, "bash -e run.sh", `${TRAIN}\necho done`],
  [undefined, "./run.sh", `#!/bin/bash -e\n${TRAIN}\necho done`],
  [undefined, "bash run.sh", `${TRAIN} || exit 1\necho done`],
  [undefined, "bash run.sh", `${TRAIN} || { echo failed; exit 1; }\necho done`],
  [undefined, "bash run.sh", `${TRAIN}\ncode=$?\necho done\nexit "$code"`],
  [undefined, "bash run.sh", `if nvidia-smi; then torchrun train.py; else ${TRAIN}; fi`],
  [undefined, "bash run.sh", `set -e\nfor seed in 1 2; do ${TRAIN}; done`],
  [undefined, "make", `train:\n\t${TRAIN}\n\techo done\n`],
  ["pipeline", `${TRAIN} 2>&1 | tee log`],
  ["pipeline", `${TRAIN} |& tee log && echo done`],
  ["pipeline", `(${TRAIN}) 2>&1 | tee log`],
  ["pipeline", `bash -c "${TRAIN} | tee log"`],
  ["pipeline", "bash run.sh | tee log", `set -eo pipefail\n${TRAIN}`],
  ["pipeline", "bash run.sh", `set -e\nCMD="${TRAIN}"\n$CMD | tee log`],
  ["pipeline", "bash run.sh", `set -e\nmain() {\n${TRAIN}\n}\nmain | tee log`],
  ["pipeline", "make", `train:\n\t${TRAIN} | tee log\n`],
  ["overwritten", `${TRAIN} || true`],
  ["overwritten", `${TRAIN}; echo done`],
  ["overwritten", `${TRAIN} && echo ok || echo failed`],
  ["overwritten", `${TRAIN} & wait`],
  ["overwritten", "bash run.sh", `! ${TRAIN}`],
  ["overwritten", `if ${TRAIN}; then echo ok; fi`],
  ["overwritten", `for seed in 1 2; do ${TRAIN}; done`],
  ["overwritten", "bash run.sh", `#!/bin/bash -e\n${TRAIN}\necho done`],
  ["overwritten", "bash run.sh", `set -e\n${TRAIN} && echo ok\necho done`],
  ["overwritten", "bash run.sh", `set -e\nset +e\n${TRAIN}\nexit 0`],
  ["overwritten", "bash run.sh", `${TRAIN} || { echo failed; exit; }`],
  ["overwritten", "bash run.sh", `CMD="${TRAIN} | tee log"\neval $CMD`],
  ["overwritten", "make", `train:\n\t@-${TRAIN}\n`],
  [undefined, "bash run.sh", `CMD="${TRAIN}"\neval "$CMD"`],
  ["unresolved", `script -c "${TRAIN} --lr 1" log`],
  ["conditional", `ls last.pt || ${TRAIN}`],
  ["conditional", "bash run.sh", `if ! ls out; then ${TRAIN}; fi`],
  ["conditional", "bash run.sh", `if ls last.pt; then exit 0; fi\n${TRAIN}`],
  ["background", `nohup ${TRAIN} > log &`],
  ["background", `${TRAIN} | tee log &`],
  ["background", "bash run.sh", `${TRAIN} &\necho started`],
  ["submitted", "bash run.sh", `sbatch --wrap "${TRAIN}"`],
  ...["--help", "-h", "--version", "--dry_run", "--cfg job", "fit --print_config", "--trainer.fast_dev_run=1"].map(
    (flag) => ["informational", `${TRAIN} ${flag}`],
  ),
  ["informational", `${TRAIN} --help | less`],
  ["informational", "bash run.sh --help", TRAIN],
  ["informational", "make -n", `train:\n\t${TRAIN}\n`],
  ["unresolved", "ruff check train.py"],
  ["unresolved", "python -m py_compile train.py"],
  ["unresolved", "bash missing.sh"],
];

describe("resolveStatusMask", () => {
  for (const [expected, command, script = ""] of CASES) {
    it(`is ${expected} for ${command} ${JSON.stringify(script)}`, async () => {
      const project = createProject({ "train.py": "import torch\n", "run.sh": script, Makefile: script });
      assert.equal(await resolveStatusMask({ command, cwd: ROOT }, project), expected);
    });
  }
});

describe("addPipefail", () => {
  it("wraps a command that is piped to tee", () => {
    assert.equal(addPipefail(`${TRAIN} 2>&1 | tee -a log`), `(set -o pipefail; ${TRAIN} 2>&1 | tee -a log)`);
  });

  for (const command of [TRAIN, `${TRAIN} | head`, `yes | ${TRAIN} | tee log`, `${TRAIN} | tee log # note`]) {
    it(`leaves ${command} unchanged`, () => assert.equal(addPipefail(command), command));
  }
});

describe("InterruptDetector", () => {
  for (const [output, expected] of [
    ["step 3\r\n^Csaving\r\n", true],
    ["Detected KeyboardInterrupt, attempting graceful shutdown", true],
    ["[rank: 0] Received SIGTERM: 15", true],
    ["step 3: x^2 C\r\n", false],
  ]) {
    it(`is ${expected} for ${JSON.stringify(output)}, in chunks of any length`, () => {
      for (const chunks of [[output], [...output]]) {
        const detector = new InterruptDetector();
        for (const chunk of chunks) detector.push(chunk);
        assert.equal(detector.wasInterrupted, expected);
      }
    });
  }
});
