import assert from "node:assert/strict";
import { describeCommand } from "../../../src/core/invocation/command.ts";

const COMMANDS = {
  "python train.py": { kind: "run", script: "/w/train.py", writes: [], tooling: false },
  "git pull && cd src && torchrun -m pkg.fit 2>&1 | grep -v x | tee -a ../a.log": {
    kind: "run",
    script: "pkg.fit",
    writes: ["/w/a.log"],
    appends: ["/w/a.log"],
  },
  "python t.py > out 2>> err < in": { writes: ["/w/out", "/w/err"], appends: ["/w/err"], reads: [] },
  "python t.py > out & echo $! > job.pid": { writes: ["/w/out"] },
  "python t.py &> /dev/null": { writes: [] },
  "nohup sh run.sh &": { kind: "run", script: "/w/run.sh", writes: ["/w/nohup.out"], background: true },
  "python t.py *>&1 | Tee-Object -FilePath logs\\a.log": { kind: "run", writes: ["/w/logs/a.log"] },
  "sbatch -p gpu job.slurm": { kind: "submission", script: "/w/job.slurm" },
  "cat 'a b.log' /var/c.out": { kind: "viewer", reads: ["/w/a b.log", "/var/c.out"], follows: false },
  "tail -n 50 -f slurm-*.out | grep Error": { kind: "viewer", reads: ["/w/slurm-*.out"], follows: true },
  "grep -A 20 Traceback run.log": { kind: "viewer", reads: ["/w/run.log"] },
  "watch -n 5 'tail run.log'": { kind: "viewer", follows: true },
  "docker logs -f trainer": { kind: "viewer", follows: true },
  "cat train.py": { kind: "mention" },
  "grep -rn 'CUDA error' src": { kind: "mention" },
  "rg 'out of memory'": { kind: "mention" },
  "git log -p | less": { kind: "mention" },
  "diff a.log b.log": { kind: "mention" },
  "train-doctor diagnose run.log": { kind: "mention" },
  "ssh node7 python train.py": { kind: "connection" },
  "docker exec -it box python train.py": { kind: "connection" },
  "wandb agent me/project/abc": { kind: "connection" },
  "cat seeds.txt | xargs -I{} python train.py --seed {}": { kind: "connection" },
  "": { kind: "connection" },
  "conda run -n ml python train.py --root src": { kind: "run" },
  "python train.py --kernel shell": { kind: "run" },
  "source ~/.bashrc": { kind: "mention" },
  "tmux attach": { kind: "connection" },
  "srun --pty bash": { kind: "connection" },
  "conda activate x; bash": { kind: "connection" },
  "pip install flash-attn": { kind: "run", tooling: true },
  "python -m pip install -e . && python train.py": { kind: "run", tooling: false },
  "uv run train.py": { kind: "run", tooling: false },
};

describe("describeCommand", () => {
  for (const [command, expected] of Object.entries(COMMANDS)) {
    it(command, () => {
      const found = describeCommand(command, "/w");
      assert.deepEqual(found, { ...found, ...expected });
    });
  }
});
