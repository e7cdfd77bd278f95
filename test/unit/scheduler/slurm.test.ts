import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Classifier } from "../../../src/core/incidents/classifier.ts";
import { formatStatusLine, hasJobFailed } from "../../../src/core/scheduler/job.ts";
import {
  mergeJobs,
  parsePartitionLimits,
  parseSacct,
  parseScontrol,
} from "../../../src/core/scheduler/parse-output.ts";
import { formatSubmitCommand, getLogPaths, listJobOptions } from "../../../src/core/scheduler/submission.ts";
import { summarizeJob } from "../../../src/core/scheduler/summary.ts";

const readSample = (name) => readFileSync(new URL(`../../fixtures/slurm/${name}.txt`, import.meta.url), "utf8");
const accounted = parseSacct(readSample("sacct-parsable"));
const findJob = (id) => accounted.find((job) => job.id === id);
const classifyText = (text, exitCode) => {
  const classifier = new Classifier();
  classifier.push(text);
  return classifier.end(exitCode).incidents;
};

describe("SLURM records", () => {
  it("takes the peak memory from the steps, and the state from the last attempt", () => {
    assert.equal(findJob("7").peakMemoryBytes, 257804 * 1024);
    assert.deepEqual([findJob("5").state, findJob("5").wasRequeued], ["COMPLETED", true]);
    assert.equal(findJob("4").state, "CANCELLED");
  });

  it("summarizes an array from both sources", () => {
    const current = parseScontrol(readSample("scontrol-oneline-array-8"));
    const tasks = mergeJobs(
      accounted.filter(({ id }) => id.startsWith("8_")),
      current,
    );
    const failed = tasks.filter(hasJobFailed);
    assert.deepEqual(
      failed.map(({ id }) => id),
      ["8_1", "8_3", "8_4"],
    );
    assert.deepEqual(getLogPaths(failed[0], []), ["/home/dev/jobs/logs/array_8_1.out"]);
    const locations = new Map(failed.map(({ id }) => [id, "train.py:41"]));
    assert.match(summarizeJob("8", tasks, locations), /3 of 6 failed at train\.py:41/);
    assert.match(summarizeJob("8", [...tasks, { id: "8_[6-9%2]", state: "PENDING" }], locations), /3 of 10 /);
  });

  for (const [id, submitLine, script, expected] of [
    [
      "10",
      "sbatch srun2.sh",
      readSample("sacct-batch-script-10").replace(/^[^#]*/, ""),
      ["logs/srun2-10.out", "logs/srun2-10.err"],
    ],
    ["8_3", "sbatch -o %u/%3a/%j.out a.sh -o model", "#SBATCH -o other", ["dev/003/19.out"]],
    ["9_1", "sbatch --hold a.sh", "", ["slurm-9_1.out"]],
  ]) {
    it(`derives the logs of \`${submitLine}\``, () => {
      const job = { ...findJob(id), user: "dev", submitLine };
      assert.deepEqual(
        getLogPaths(job, listJobOptions(job, script)),
        expected.map((path) => `/home/dev/jobs/${path}`),
      );
    });
  }

  for (const [submitLine, expected] of [
    ["sbatch -a 0-5%2 -p gpu a.sh -a 1", "sbatch --array=1,3%2 -p gpu a.sh -a 1"],
    ["sbatch --array=0-5 --wrap python x.py; ls", "sbatch --array=1,3 --wrap 'python x.py; ls'"],
    ["sbatch a.sh $(ls)", "sbatch --array=1,3 a.sh '$(ls)'"],
  ]) {
    it(`resubmits tasks of \`${submitLine}\``, () => {
      const job = { ...findJob("8_1"), submitLine };
      assert.equal(formatSubmitCommand(job, listJobOptions(job), ["1", "3"]), expected);
    });
  }

  it("reads a partition's limits", () => {
    assert.deepEqual(parsePartitionLimits("infinite|1000\ninfinite|2048+\n"), {
      maxSeconds: undefined,
      maxMemoryBytes: 2 ** 31,
    });
  });

  for (const [fields, title] of [
    [{ state: "NODE_FAIL" }, /node/],
    [{ state: "TIMEOUT" }, /time limit/],
    [{ state: "OUT_OF_MEMORY" }, /RAM/],
    [{ state: "PENDING", reason: "QOSMaxWallDurationPerJobLimit" }, /cannot start/],
    [{}, /status 3/],
  ]) {
    it(`explains the status ${JSON.stringify(fields)}`, () => {
      const job = { ...findJob("12"), ...fields };
      const [{ kind, severity, reading }] = classifyText(formatStatusLine(job));
      assert.deepEqual([hasJobFailed(job), kind, severity], [true, "system.job-status", "error"]);
      assert.match(reading.title, title);
    });
  }
});

describe("SLURM logs", () => {
  const steps = "step 1/10 loss 0.9\nstep 2/10 loss 0.8\nstep 3/10 loss 0.7\n";
  const formatStop = (reason) =>
    `slurmstepd: error: *** STEP 5.0 ON a CANCELLED AT 2027-01-08T11:40:40 DUE TO ${reason} ***\n`;
  const traceback = `Traceback (most recent call last):\n  File "/a/train.py", line 2, in <module>\n    f()\nValueError: bad\n`;
  const noModule = "/var/spool/slurmd/job5/slurm_script: line 3: module: command not found\n";

  for (const [name, text, expected, exitCode] of [
    ["a requeue that continued", steps + formatStop("JOB REQUEUE") + steps, []],
    ["a requeue that did not continue", steps + formatStop("JOB REQUEUE"), ["system.time-limit"]],
    ["a task failure alone", steps + formatStop("TASK FAILURE"), ["distributed.peer-died"]],
    [
      "a task failure that terminated the other tasks",
      `srun: error: a: task 1: Exited with exit code 3\n${formatStop("TASK FAILURE")}srun: error: a: task 0: Terminated\n`,
      ["distributed.peer-died"],
    ],
    ["a task failure with its cause", traceback + formatStop("TASK FAILURE"), ["python.exception"]],
    ["an unhandled SIGUSR1", `${steps}srun: error: a: task 0: User defined signal 1\n`, ["system.signal"]],
    ["a missing command before a traceback", noModule + traceback, ["python.exception"]],
    ["a missing command in a job that completed", `${noModule}done\n`, [], 0],
    [
      "a script with CRLF",
      "sbatch: error: Batch script contains DOS line breaks (\\r\\n)\nsbatch: error: instead of expected UNIX line breaks (\\n).\n",
      ["system.job-rejected"],
    ],
    ["an unknown GPU type", "sbatch: error: Invalid generic resource (gres) specification\n", ["system.job-rejected"]],
  ]) {
    it(`classifies ${name}`, () => {
      const actual = classifyText(text, exitCode).map(({ kind, severity }) => `${severity} ${kind}`);
      assert.deepEqual(
        actual,
        expected.map((kind) => `error ${kind}`),
      );
    });
  }

  for (const [line, expected] of [
    ["step 156/1000 loss 0.1", 0.156],
    [" 25%|##        | 50/200 [00:10<00:30,  5.0it/s]", 0.25],
    ["Epoch [3/10] step 90/100 loss 0.1", 0.25],
    ["epoch 3 step 90/100 loss 0.1", undefined],
  ]) {
    it(`reads the completed fraction of \`${line}\``, () => {
      assert.equal(classifyText(`${line}\n${formatStop("TIME LIMIT")}`)[0].progress.completedFraction, expected);
    });
  }
});
