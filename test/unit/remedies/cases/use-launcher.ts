const request = { unknownName: "LOCAL_RANK" };
const DISTRIBUTED = 'import os\n¶rank = int(os.environ["LOCAL_RANK"])\ndist.init_process_group("gloo")\n';

export default [
  {
    name: "defaults each variable of a program without a process group",
    request,
    files: {
      "train.py": `import os
¶rank = int(«os.environ["LOCAL_RANK"]→os.environ.get("LOCAL_RANK", "0")»)
count = int(«os.environ["WORLD_SIZE"]→os.environ.get("WORLD_SIZE", "1")»)
home = os.environ["HOME"]
`,
    },
  },
  {
    name: "adds the launcher after the interpreter's options",
    request,
    command: "python -u train.py --epochs 2",
    rerun: "python -u -m torch.distributed.run --standalone train.py --epochs 2",
    files: { "train.py": DISTRIBUTED },
  },
  {
    name: "edits a shell script",
    request,
    command: "bash run.sh",
    files: { "train.py": DISTRIBUTED, "run.sh": "python3«→ -m torch.distributed.run --standalone» train.py\n" },
  },
  {
    name: "leaves the tasks of srun",
    request,
    command: "srun -n 4 python train.py",
    outcome: "nothing",
    files: { "train.py": DISTRIBUTED },
  },
  {
    name: "leaves a variable of Slurm",
    request: { unknownName: "SLURM_PROCID" },
    outcome: "nothing",
    files: { "train.py": DISTRIBUTED },
  },
];
