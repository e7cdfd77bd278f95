import assert from "node:assert/strict";
import { getJobLogPatterns } from "../../../src/core/invocation/job-logs.ts";
import { readInvocation } from "../../../src/core/invocation/read-invocation.ts";
import { createProject, ROOT } from "../../support/project.ts";

const FILES = { "pkg/train.py": "", "my dir/train.py": "", tool: "#!/usr/bin/env python3\n" };
const readTestInvocation = (command, files = {}, more = {}) =>
  readInvocation({ command, cwd: ROOT, ...more }, createProject({ ...FILES, ...files }));

describe("readLaunch", () => {
  const STARTS = [
    ["python -u -W ignore pkg/train.py --x 1", []],
    ["cd pkg && A=1 nohup /opt/env/bin/python3.11 train.py --x 1 > log 2>&1 &", []],
    ["python -m pkg.train --x 1", []],
    ["env -u B timeout 2h nice -n 5 ./pkg/train.py --x 1 | tee log", []],
    ["& 'C:\\Program Files\\Python\\python.exe' .\\pkg\\train.py --x 1", []],
    ["!python pkg/train.py --x 1", []],
    ["%run pkg/train.py --x 1", []],
    ["bash -lc 'cd pkg; python train.py --x 1'", []],
    ["train-doctor run -- python pkg/train.py --x 1", []],
    ["torchrun --standalone --nproc_per_node 4 pkg/train.py --x 1", ["torchrun"], 4],
    ["torchrun --nnodes=2 --nproc-per-node=4 -m pkg.train --x 1", ["torchrun"], 8],
    ["python -m torch.distributed.launch --nproc_per_node=2 --use_env pkg/train.py --x 1", ["torchrun"], 2],
    ["accelerate launch --config_file a.yaml --num_processes 3 pkg/train.py --x 1", ["accelerate"], 3],
    ["deepspeed --include localhost:0,2 --module pkg.train --x 1", ["deepspeed"], 2],
    ["uv run --python python3.12 --directory pkg train.py --x 1", ["uv"]],
    ["CUDA_VISIBLE_DEVICES=0,1 conda run -n python310 python pkg/train.py --x 1", ["conda"], 2],
    ["srun -p gpu --gres=gpu:1 poetry run torchrun pkg/train.py --x 1", ["srun", "poetry", "torchrun"]],
    ["sbatch --wrap 'python pkg/train.py --x 1'", ["sbatch"]],
  ];
  for (const [command, launchers, gpuCount] of STARTS) {
    it(command, async () => {
      const launch = await readTestInvocation(command);
      assert.deepEqual(
        [launch.script, launch.args.map(({ text }) => text), launch.launchers.map(({ name }) => name), launch.gpuCount],
        ["/work/pkg/train.py", ["--x", "1"], launchers, gpuCount],
      );
    });
  }

  it("reads a path with a space, and a script with no extension", async () => {
    assert.equal((await readTestInvocation("python my\\ dir/train.py")).script, "/work/my dir/train.py");
    assert.equal((await readTestInvocation("./tool")).script, "/work/tool");
  });

  it("keeps exported variables, and no others", async () => {
    const { env, cwd } = await readTestInvocation(
      "B=2 sh r.sh",
      { "r.sh": "export C=3\nD=4\ncd pkg\nE=5 python train.py" },
      { env: { A: "1" } },
    );
    assert.equal([...env].map(([name, { text }]) => name + text).join(), "A1,B2,C3,E5");
    assert.equal(cwd, "/work/pkg");
  });

  it("ends on a variable that doubles and a function that calls itself", async () => {
    const script = `A=x\n${"A=$A$A\n".repeat(80)}f() { f; f; }\npython pkg/train.py $A\nf`;
    assert.equal((await readTestInvocation("sh r.sh", { "r.sh": script })).script, "/work/pkg/train.py");
  });
});

describe("jobLogs", () => {
  const listJobLogs = (command, script) =>
    getJobLogPatterns({ command, cwd: ROOT }, createProject({ "job.sh": script }));

  it("takes the command's options over the script's", async () => {
    const script = "#SBATCH -J fit\n#SBATCH --output=logs/%x-%j.out # kept\n##SBATCH -o old\n#SBATCH -e a.err\n";
    assert.deepEqual(await listJobLogs("sbatch --error b.err job.sh", script), [
      "/work/logs/fit-%j.out",
      "/work/b.err",
    ]);
  });

  it("knows Slurm's defaults", async () => {
    assert.deepEqual(await listJobLogs("sbatch job.sh", "true"), ["/work/slurm-%j.out"]);
    assert.deepEqual(await listJobLogs("sbatch -a 1-4 job.sh", "true"), ["/work/slurm-%A_%a.out"]);
  });

  it("gives nothing for a script that is run directly", async () => {
    assert.deepEqual(await listJobLogs("bash job.sh", "#SBATCH -o x\npython t.py"), []);
  });
});
