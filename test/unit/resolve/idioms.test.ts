import { itFinds, createLoaderScript } from "./support.ts";

describe("ways in which projects set the batch size", () => {
  itFinds("train-batch", {
    "ml_collections's defaults, from another file": {
      command: "python main.py --config=configs/ve/cifar.py --workdir w",
      files: {
        "main.py": `from absl import app, flags\nfrom ml_collections.config_flags import config_flags\nimport run_lib\nFLAGS = flags.FLAGS\nconfig_flags.DEFINE_config_file("config", None, "x")\ndef main(argv):\n    run_lib.train(FLAGS.config, FLAGS.workdir)\napp.run(main)\n`,
        "run_lib.py": `from torch.utils.data import DataLoader\ndef train(config, workdir):\n    dl = DataLoader(ds, batch_size=config.training.batch_size, shuffle=True)\n`,
        "configs/ve/cifar.py": `from configs.default_cifar import get_default_configs\ndef get_config():\n  config = get_default_configs()\n  training = config.training\n  training.sde = 'vesde'\n  return config\n`,
        "configs/default_cifar.py": `import ml_collections\ndef get_default_configs():\n  config = ml_collections.ConfigDict()\n  config.training = training = ml_collections.ConfigDict()\n  config.training.batch_size = «128»\n  config.eval = evaluate = ml_collections.ConfigDict()\n  evaluate.batch_size = 1024\n  return config\n`,
      },
    },
    "a section of ml_collections under a short name": {
      command: "python main.py --config configs/c.py",
      files: {
        "main.py": `from absl import flags\nFLAGS = flags.FLAGS\nconfig_flags.DEFINE_config_file("config", None, "x")\nconfig = FLAGS.config\n${createLoaderScript("config.training.batch_size")}`,
        "configs/c.py": `def get_config():\n  config = ml_collections.ConfigDict()\n  config.training = training = ml_collections.ConfigDict()\n  training.batch_size = «128»\n  config.eval = evaluate = ml_collections.ConfigDict()\n  evaluate.batch_size = 1024\n  return config\n`,
        "configs/d.py": "def get_config():\n  config.training.batch_size = 3\n",
      },
    },
    "wandb's configuration": {
      command: "python t.py",
      files: {
        "t.py": `import wandb\nwandb.init(project="x", config={"lr": 1, "batch_size": «48»})\nconfig = wandb.config\n${createLoaderScript("config.batch_size")}`,
      },
    },
    "an option that getopts reads": {
      command: "sh train.sh -b «12» -c semseg",
      files: {
        "train.sh": `BS=4\nwhile getopts "b:c:" opt; do\n  case $opt in\n    b)\n      BS=$OPTARG\n      ;;\n    c) CONFIG=$OPTARG ;;\n  esac\ndone\npython train.py --batch-size $BS\n`,
        "train.py": `p.add_argument("--batch-size", default=2)\nargs = p.parse_args()\n${createLoaderScript("args.batch_size")}`,
      },
    },
    "the default of such an option": {
      command: "sh train.sh -c semseg",
      files: {
        "train.sh": `BS=«4»\nwhile getopts "b:c:" opt; do\n  case $opt in\n    b)\n      BS=$OPTARG\n      ;;\n    c) CONFIG=$OPTARG ;;\n  esac\ndone\npython train.py --batch-size $BS\n`,
        "train.py": `p.add_argument("--batch-size", default=2)\nargs = p.parse_args()\n${createLoaderScript("args.batch_size")}`,
      },
    },
    "the configuration that such an option names": {
      command: "sh train.sh -c b",
      files: {
        "train.sh": `CONFIG=a\nwhile getopts "c:" opt; do\n  case $opt in\n    c) CONFIG=$OPTARG ;;\n  esac\ndone\npython train.py --config configs/\${CONFIG}.yaml\n`,
        "train.py": `p.add_argument("--config")\nargs = p.parse_args()\nc = yaml.safe_load(open(args.config))\n${createLoaderScript('c["batch_size"]')}`,
        "configs/a.yaml": "batch_size: 4\n",
        "configs/b.yaml": "batch_size: «6»\n",
      },
    },
    "an option of a Kaldi recipe": {
      command: "bash run.sh --batch_size «6»",
      files: {
        "run.sh": `batch_size=32\n. utils/parse_options.sh || exit 1\npython train.py --batch-size $batch_size\n`,
        "utils/parse_options.sh": `while true; do\n  [ -z "\${1:-}" ] && break;\n  case "$1" in\n    --*) name=\`echo "$1" | sed s/^--// | sed s/-/_/g\`;\n      eval $name=\\"$2\\";\n      shift 2;\n      ;;\n  *) break;\n  esac\ndone\n`,
        "train.py": `p.add_argument("--batch-size", default=2)\nargs = p.parse_args()\n${createLoaderScript("args.batch_size")}`,
      },
    },
    "a gin binding": {
      command: "python train.py --gin_configs=configs/a.gin",
      files: {
        "train.py": `import gin\n@gin.configurable\n@dataclasses.dataclass\nclass Config:\n    batch_size: int = 16384\ngin.parse_config_files_and_bindings(FLAGS.gin_configs, [])\nconfig = Config()\n${createLoaderScript("config.batch_size")}`,
        "configs/a.gin": "Config.batch_size = «4096»\n",
      },
    },
    "a dataclass that tyro fills in": {
      command: "python ppo.py --seed 1",
      files: {
        "ppo.py": `@dataclass\nclass Args:\n    seed: int = 1\n    batch_size: int = «256»\n    """the batch size"""\nif __name__ == "__main__":\n    args = tyro.cli(Args)\n    data = rb.sample(args.batch_size)\n`,
      },
    },
    "verl's micro batch, and not its totals": {
      command: "bash r.sh",
      files: {
        "r.sh": `python3 -m verl.trainer.main_ppo \\\n data.train_batch_size=1024 \\\n actor_rollout_ref.actor.ppo_mini_batch_size=256 \\\n actor_rollout_ref.actor.ppo_micro_batch_size_per_gpu=«16» \\\n trainer.nnodes=1 $@\n`,
      },
    },
    "arguments that the script writes out": {
      command: "python t.py",
      files: {
        "t.py": `p = argparse.ArgumentParser()\np.add_argument("--batch_size", type=int, default=8)\nargs = p.parse_args(["--batch_size", "«64»"])\n${createLoaderScript("args.batch_size")}`,
      },
    },
    "the default, where the script ignores the command": {
      command: "python t.py --batch_size 2",
      files: {
        "t.py": `p = argparse.ArgumentParser()\np.add_argument("--batch_size", type=int, default=«8»)\nargs = p.parse_args(args=[])\n${createLoaderScript("args.batch_size")}`,
      },
    },
    "what a branch writes over a flag": {
      command: "python t.py --batch_size 2 --dataset b",
      files: {
        "t.py": `p.add_argument("--batch_size", type=int, default=8)\np.add_argument("--dataset", default="a")\nargs = p.parse_args()\nif args.dataset == "a":\n    args.batch_size = 4\nelif args.dataset == "b":\n    args.batch_size = «24»\n${createLoaderScript("args.batch_size")}`,
      },
    },
    "the row of a table that a flag picks": {
      command: "python t.py --model big",
      files: {
        "t.py": `CFG = {"small": {"bs": 64}, "big": {"bs": «16»}}\np.add_argument("--model", default="small")\nargs = p.parse_args()\nc = CFG[args.model]\n${createLoaderScript('c["bs"]')}`,
      },
    },
    "the subclass that is built": {
      command: "python t.py",
      files: {
        "t.py": `from config import cfg\n${createLoaderScript("cfg.BATCH")}`,
        "config.py": `class Base:\n    BATCH = 8\nclass Coco(Base):\n    BATCH = «32»\nclass Voc(Base):\n    BATCH = 4\ncfg = Coco()\n`,
      },
    },
    "a module's constant that the entry script replaces": {
      command: "python t.py",
      files: {
        "t.py": `import config, data\nconfig.BATCH = «48»\ndata.make()\n`,
        "config.py": "BATCH = 8\n",
        "data.py": `import config\ndef make():\n    return DataLoader(d, batch_size=config.BATCH, shuffle=True)\n`,
      },
    },
    "a partial loader": {
      command: "python t.py",
      files: {
        "t.py": `from functools import partial\nfrom torch.utils.data import DataLoader\nmk = partial(DataLoader, batch_size=«48», num_workers=2)\ntrain_loader = mk(a, shuffle=True)\n`,
      },
    },
    "a replaced dataclass": {
      command: "python t.py",
      files: {
        "t.py": `@dataclass\nclass C:\n    batch_size: int = 8\nc = dataclasses.replace(C(), batch_size=«48»)\n${createLoaderScript("c.batch_size")}`,
      },
    },
    "a model that is built from a file": {
      command: "python t.py",
      files: {
        "t.py": `class C(BaseModel):\n    batch_size: int = Field(8, gt=0)\nc = C(**yaml.safe_load(Path("c.yaml").read_text()))\n${createLoaderScript("c.batch_size")}`,
        "c.yaml": "batch_size: «48»\n",
      },
    },
    "a dataclass that loads itself": {
      command: "python t.py",
      files: {
        "t.py": `@dataclass\nclass C:\n    batch_size: int = 8\n    @classmethod\n    def load(cls, path):\n        with open(path) as f:\n            return cls(**json.load(f))\nc = C.load("c.json")\n${createLoaderScript("c.batch_size")}`,
        "c.json": '{"batch_size": «48»}',
      },
    },
    "nothing where .env sets the variable": {
      command: "python t.py",
      files: {
        "t.py": `from dotenv import load_dotenv\nload_dotenv()\nB = int(os.getenv("BATCH_SIZE", 8))\n${createLoaderScript("B")}`,
        ".env": "BATCH_SIZE=48\n",
      },
    },
    "nothing where another script passes the flag": {
      command: "python run_all.py",
      frames: [{ file: "/work/train.py", line: 4 }],
      script: "train.py",
      files: {
        "run_all.py": `import os\nos.system("python train.py --batch_size 48")\n`,
        "train.py": `p.add_argument("--batch_size", default=8)\nargs = p.parse_args()\n${createLoaderScript("args.batch_size")}`,
      },
    },
    "each value of a sweep": {
      command: "python t.py",
      files: { "t.py": `for bs in [«16», «128»]:\n    train_loader = DataLoader(ds, batch_size=bs, shuffle=True)\n` },
    },
    "the flag that an @file passes": {
      command: "python t.py @args.txt",
      files: {
        "t.py": `p = argparse.ArgumentParser(fromfile_prefix_chars="@")\np.add_argument("--batch_size", default=8)\nargs = p.parse_args()\n${createLoaderScript("args.batch_size")}`,
        "args.txt": "--batch_size\n«48»\n",
      },
    },
    "a command in variables, under srun and bash -c": {
      command: "sbatch j.sh",
      files: {
        "j.sh": `#!/bin/bash\nexport CMD="train.py --batch-size «48»"\nexport LAUNCHER="torchrun --nproc_per_node 2"\nsrun --jobid $SLURM_JOBID bash -c "$LAUNCHER $CMD"\n`,
        "train.py": `p.add_argument("--batch-size", default=8)\nargs = p.parse_args()\n${createLoaderScript("args.batch_size")}`,
      },
    },
    "a command in a container": {
      command: "sbatch j.sh",
      files: {
        "j.sh": `#!/bin/bash\nsingularity exec --nv --bind /a:/b img.sif python train.py --batch-size «48»\n`,
        "train.py": `p.add_argument("--batch-size", default=8)\nargs = p.parse_args()\n${createLoaderScript("args.batch_size")}`,
      },
    },
  });
});
