import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { userInfo } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { isJobActive } from "../../src/core/scheduler/job.ts";
import { listRecentJobs, queryJob } from "../../src/node/slurm.ts";
import { runCli } from "../support/cli.ts";
import { createTempDirectory } from "../support/files.ts";

const hasDatabase = process.env.SLURM_TEST_ACCOUNTING === "slurmdbd";
const SCRIPTS = {
  array: `#SBATCH --array=0-3%4\n#SBATCH --output=logs/%u/%x-%A_%a.out\npython3 train.py`,
  memory: `#SBATCH --mem=85M\npython3 -c "import time; data = b'x' * (120 << 20); time.sleep(4)"`,
  directory: "#SBATCH --output=missing/%j.out\ntrue",
  command: "module load cuda\npyton train.py",
  signal: "kill -USR1 $$",
  overlimit: "#SBATCH --time=2:00:00\ntrue",
  healthy: "echo step 1/1 loss 0.5",
};
const TRAIN = `import os\nif int(os.environ["SLURM_ARRAY_TASK_ID"]) % 2:\n    open("fold.csv")\n`;

describe(`SLURM ${hasDatabase ? "with" : "without"} an accounting database`, () => {
  const cwd = createTempDirectory({
    ...Object.fromEntries(Object.entries(SCRIPTS).map(([name, text]) => [`${name}.sh`, `#!/bin/bash\n${text}\n`])),
    "train.py": TRAIN,
    [`logs/${userInfo().username}/.keep`]: "",
    // Stands in for a controller that has purged its finished jobs.
    "purged/scontrol": "#!/bin/sh\necho 'slurm_load_jobs error: Invalid job id specified' >&2\nexit 1\n",
  });
  const ids = {};
  const submitJob = (...args) => execFileSync("sbatch", ["--parsable", ...args], { cwd, encoding: "utf8" }).trim();
  const waitForEnd = async (id) => {
    for (;;) {
      const tasks = await queryJob(id);
      const isAccounted = !hasDatabase || tasks.every(({ submitLine }) => submitLine);
      if (isAccounted && !tasks.some(isJobActive)) return tasks;
      await sleep(300);
    }
  };
  const diagnoseJob = async (id, env) => {
    await waitForEnd(id);
    const { stdout, stderr, status } = runCli(["diagnose", "--job", id, "--json"], { cwd, env });
    assert.notEqual(status, 2, stderr);
    return { status, ...JSON.parse(stdout) };
  };

  before(() => {
    chmodSync(`${cwd}/purged/scontrol`, 0o755);
    for (const name of Object.keys(SCRIPTS)) ids[name] = submitJob(`${name}.sh`);
    ids.dependent = submitJob(`--dependency=afterok:${ids.command}`, "healthy.sh");
  });

  for (const [name, kind, title] of [
    ["directory", "system.job-status", /directory does not exist/],
    ["command", "system.command-not-found", /not found/],
    ["signal", "system.job-status", /SIGUSR1/],
    ["dependent", "system.job-status", /dependency/],
  ]) {
    it(`explains the job "${name}"`, async () => {
      const { status, incidents } = await diagnoseJob(ids[name]);
      assert.deepEqual([status, incidents[0].kind], [1, kind]);
      assert.match(incidents[0].title, title);
    });
  }

  it("finds nothing in a healthy job", async () => {
    const { status, incidents, job } = await diagnoseJob(ids.healthy);
    assert.deepEqual([status, incidents, job.tasks[0].state], [0, [], "COMPLETED"]);
  });

  it("summarizes an array, and its command resubmits only the failed tasks", async () => {
    const { job, incidents } = await diagnoseJob(ids.array);
    assert.match(job.summary, /2 of 4 failed at train\.py:3/);
    assert.equal(incidents.length, 1);
    const [id] = /\d+/.exec(execFileSync("sh", ["-c", job.resubmitCommand], { cwd, encoding: "utf8" }));
    const tasks = await waitForEnd(id);
    assert.deepEqual(
      tasks.map((task) => task.id),
      [`${id}_1`, `${id}_3`],
    );
  });

  it("finds the log of a job that the controller has purged", async () => {
    const env = { PATH: `${cwd}/purged:${process.env.PATH}` };
    assert.equal((await diagnoseJob(ids.command, env)).incidents[0].kind, "system.command-not-found");
    if (hasDatabase) assert.match((await diagnoseJob(ids.array, env)).job.summary, /2 of 4 failed at train\.py:3/);
  });

  for (const name of ["overlimit", "memory"]) {
    it(`fixes the job "${name}", which then completes`, async () => {
      await waitForEnd(ids[name]);
      const { status, stderr } = runCli(["fix", "--job", ids[name], "--write"], { cwd });
      assert.equal(status, 0, stderr);
      const [{ state }] = await waitForEnd(submitJob(`${name}.sh`));
      assert.equal(state, "COMPLETED", readFileSync(`${cwd}/${name}.sh`, "utf8"));
    });
  }

  it("explains a rejected submission", () => {
    const { stderr } = spawnSync("sbatch", ["--partition=a100", "healthy.sh"], { cwd, encoding: "utf8" });
    const { incidents } = JSON.parse(runCli(["diagnose", "--json"], { cwd, input: stderr }).stdout);
    assert.deepEqual(
      incidents.map(({ kind }) => kind),
      ["system.job-rejected"],
    );
  });

  it("lists recent jobs, and rejects an unknown id", async () => {
    const listed = (await listRecentJobs(userInfo().username)).map(({ id }) => id);
    assert.deepEqual(
      Object.values(ids).filter((id) => !listed.includes(id)),
      [],
    );
    assert.equal(runCli(["diagnose", "--job", "999"], { cwd }).status, 2);
  });
});
