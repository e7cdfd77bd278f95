import assert from "node:assert/strict";
import { getArchitecture, supportsCapability } from "../../../src/core/rules/install/architectures.ts";
import { Classifier } from "../../../src/core/incidents/classifier.ts";

function listRequestedIds(log) {
  const classifier = new Classifier();
  classifier.push(log);
  return classifier.end().incidents[0].reading.remedies.map(({ id }) => id);
}

const formatTimeout = (rank, operation = "ALLREDUCE") =>
  `[Rank ${rank}] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=40, OpType=${operation}, NumelIn=8, NumelOut=8, Timeout(ms)=600000) ran for 600004 milliseconds before timing out.\n`;

const SHARDED_GENERATION = `Traceback (most recent call last):
  File "/env/site-packages/transformers/generation/utils.py", line 9, in generate
  File "/env/site-packages/torch/distributed/fsdp/_runtime_utils.py", line 9, in _unshard
RuntimeError: ${formatTimeout(0)}`;

describe("remedy requests", () => {
  for (const [name, log, id, expected] of [
    ["Slurm's memory limit", "slurmstepd: error: Detected 1 oom_kill event in StepId=7.0.\n", "slurm-memory", true],
    ["LSF's memory limit", "TERM_MEMLIMIT: job killed after reaching LSF memory usage limit.\n", "slurm-memory", false],
    ["PBS's memory limit", "=>> PBS: job killed: mem 9000kb exceeded limit 8000kb\n", "slurm-memory", false],
    ["LSF's time limit", "TERM_RUNLIMIT: job killed after reaching LSF run time limit.\n", "slurm-time", false],
    ["ranks in one all-reduce", formatTimeout(0) + formatTimeout(1), "longer-timeout", true],
    ["different collectives", formatTimeout(0) + formatTimeout(1, "BROADCAST"), "longer-timeout", false],
    ["sharded generation", SHARDED_GENERATION, "longer-timeout", false],
  ]) {
    it(`${expected ? "requests" : "omits"} ${id} for ${name}`, () => {
      assert.equal(listRequestedIds(log).includes(id), expected);
    });
  }
});

describe("Jetson modules", () => {
  it("run only code that was built for them", () => {
    assert.equal(getArchitecture(87).name, "Jetson Orin");
    assert.deepEqual(
      [
        supportsCapability(["sm_80", "sm_86"], 87),
        supportsCapability(["sm_87"], 87),
        supportsCapability(["sm_87"], 89),
        supportsCapability(["sm_101"], 110),
      ],
      [false, true, false, true],
    );
  });
});
