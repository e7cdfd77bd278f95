import assert from "node:assert/strict";
import { findOutputPatterns } from "../../../src/core/invocation/output-patterns.ts";
import { createProject, ROOT } from "../../support/project.ts";

const FILES = {
  "train.py": "",
  "run.sh": 'OUT=runs/$(date +%F)\npython train.py >> "$OUT/train.log" 2>&1 &\necho $! > job.pid\n',
};
const CASES = {
  "python train.py > out.log": [],
  "python train.py > run_$(date +%s).log": [["/work/run_*.log", false]],
  "LOG=logs/a.log; python train.py > $LOG": [["/work/logs/a.log", false]],
  "for s in 1 2; do python train.py > s_${s}.txt; done": [["/work/s_*.txt", false]],
  "bash run.sh": [["/work/runs/*/train.log", true]],
};

describe("output patterns", () => {
  for (const [command, expected] of Object.entries(CASES)) {
    it(command, async () => {
      const patterns = await findOutputPatterns({ command, cwd: ROOT }, createProject(FILES));
      assert.deepEqual(
        patterns.map(({ glob, appends }) => [glob, appends]),
        expected,
      );
    });
  }
});
