import { itFinds, createLoaderScript, createOptionScript } from "./support.ts";

const run = (flags, files) => ({ command: `python train.py ${flags}`, files });
const readsYaml = (option, size = 'cfg["train"]["n"]') =>
  `p.add_argument("--config"${option})\nargs = p.parse_args()\ncfg = yaml.safe_load(open(args.config))\n${createLoaderScript(size)}`;
const hydra = (size) =>
  `import hydra\n@hydra.main(config_path="conf", config_name="main")\ndef main(cfg):\n    x = DataLoader(d, ${size})\nmain()`;
const detectron = `from detectron2.config import get_cfg\ncfg = get_cfg()\ncfg.merge_from_file(args.config_file)\ncfg.merge_from_list(args.opts)`;
const runner = `from mmengine.config import Config\np.add_argument("config")\ncfg = Config.fromfile(p.parse_args().config)`;

describe("tracing a value through configuration files", () => {
  itFinds("train-batch", {
    "the option's default file": run("", {
      "train.py": readsYaml(', default="a.yml"'),
      "a.yml": "train:\n  n: «8»",
      "b.yml": "train:\n  n: 9",
    }),
    "a file whose name is built": run("--name b", {
      "train.py": `p.add_argument("--name")\na = p.parse_args()\nwith open(os.path.join(HERE, "configs", f"{a.name}.json")) as f:\n    cfg = json.load(f)\n${createLoaderScript('cfg["n"]')}`,
      "configs/a.json": '{"n": 1}',
      "configs/b.json": '{"n": «2»}',
    }),
    "TOML beside the script": run("", {
      "train.py": `cfg = tomllib.loads((Path(__file__).parent / "run.toml").read_text())\n${createLoaderScript('cfg["fit"]["n"]')}`,
      "run.toml": "[eval]\nn = 1\n[fit]\nn = «1_024» # rays",
    }),
    "a loading helper and an attribute dict": run("-c a.yaml", {
      "train.py": `from util import load\np.add_argument("-c", "--cfg")\ncfg = load(p.parse_args().cfg)\n${createLoaderScript("cfg.data.n")}`,
      "util.py": `def load(path):\n    with open(path) as f:\n        return EasyDict(yaml.load(f, Loader=yaml.FullLoader))`,
      "a.yaml": "data: {n: «8»}",
    }),
    "a library's own way of loading": run("-opt a.yml", {
      "train.py": `from lib import options\nopt = options.parse()\n${createLoaderScript('opt["datasets"]["train"]["n"]')}`,
      "a.yml": "datasets:\n  val:\n    n: 1\n  train:\n    n: «8»",
    }),
    "an anchor": run("--config a.yaml", {
      "train.py": readsYaml(""),
      "a.yaml": "base: &b\n  n: «8»\ntrain:\n  <<: *b",
    }),
    "a dataclass that is filled from a file": run("", {
      "train.py": `@dataclass\nclass C:\n    n: int = 4\n    @classmethod\n    def read(cls, path):\n        return cls(**yaml.safe_load(open(path)))\nc = C.read("a.yaml")\n${createLoaderScript("c.n")}`,
      "a.yaml": "n: «8»",
    }),
    "a dataclass's default that the file leaves alone": run("", {
      "train.py": `@dataclass\nclass C:\n    n: int = «4»\nc = C(**yaml.safe_load(open("a.yaml")))\n${createLoaderScript("c.n")}`,
      "a.yaml": "lr: 8",
    }),
    "defaults that a file updates": run("", {
      "train.py": `cfg = {"n": 4}\ncfg.update(json.load(open("a.json")))\n${createLoaderScript('cfg["n"]')}`,
      "a.json": '{"n": «8»}',
    }),
    "a file that sets argparse's defaults": run("-c a.yaml", {
      "train.py": `first.add_argument("-c", "--config")\nknown, rest = first.parse_known_args()\n${createOptionScript(64).replace("args =", "if known.config:\n    parser.set_defaults(**yaml.safe_load(open(known.config)))\nargs =")}`,
      "a.yaml": "batch_size: «8»",
    }),
    "a file that is copied over the flags": run("-b 2 -c a.yaml", {
      "train.py": `p.add_argument("-c")\n${createOptionScript(64).replace("from torch", "for k, v in yaml.safe_load(open(args.c)).items():\n    setattr(args, k, v)\nfrom torch")}`,
      "a.yaml": "batch_size: «8»",
    }),
    "not a data file's key of the same name": run("--data a.yaml", {
      "train.py": createOptionScript("«64»"),
      "a.yaml": "batch_size: 8",
    }),
    "a flag that overrides the file": run("--config a.yaml --n «2»", {
      "train.py": `p.add_argument("--n", type=int)\n${readsYaml("").replace("from torch", 'if args.n is not None:\n    cfg["train"]["n"] = args.n\nfrom torch')}`,
      "a.yaml": "train:\n  n: 8",
    }),
    "the file, when that flag is not passed": run("--config a.yaml", {
      "train.py": `p.add_argument("--n", type=int)\n${readsYaml("", 'args.n or cfg["train"]["n"]')}`,
      "a.yaml": "train:\n  n: «8»",
    }),
    "OmegaConf's merge": run("", {
      "train.py": `cfg = OmegaConf.merge(OmegaConf.load("a.yaml"), OmegaConf.load("b.yaml"), OmegaConf.from_cli())\n${createLoaderScript("cfg.data.n")}`,
      "a.yaml": "data:\n  n: 1",
      "b.yaml": "size: «2»\ndata:\n  n: ${size}",
    }),
    "a Python file that is executed over the globals": run("config/big.py", {
      "train.py": `batch_size = 12\nexec(open("configurator.py").read())\nx = torch.randint(9, (batch_size,))`,
      "config/big.py": "batch_size = «64»",
    }),
    "a configuration module that is imported by name": run("--config big", {
      "train.py": `p.add_argument("--config")\ncfg = importlib.import_module("configs." + p.parse_args().config)\n${createLoaderScript("cfg.batch_size")}`,
      "configs/big.py": "batch_size = «64»",
      "configs/small.py": "batch_size = 4",
    }),
    "an INI file": run("", {
      "train.py": `c = ConfigParser()\nc.read("a.ini")\n${createLoaderScript('c.getint("a", "n")')}`,
      "a.ini": "[b]\nn = 2\n[a]\nn = «1»",
    }),
    "files that inherit from each other": run("--config a.yaml", {
      "train.py": readsYaml(""),
      "a.yaml": "_BASE_: b.yaml",
      "b.yaml": "_BASE_: a.yaml\ntrain:\n  n: «8»",
    }),
    "references that form a cycle": run("--config a.yaml", {
      "train.py": readsYaml(""),
      "a.yaml": "m: ${train.n}\ntrain:\n  n: ${m}",
    }),
    "a file with an alias bomb": run("--config a.yaml", {
      "train.py": readsYaml(""),
      "a.yaml": `a0: &a0 {x: 1}\n${Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} {p: *a${n}, q: *a${n}, r: *a${n}}\n`).join("")}train:\n  n: «8»`,
    }),
  });
});

describe("tracing a value through yacs and detectron2", () => {
  const yacs = {
    "train.py": `from config import cfg, update_config\np.add_argument("--cfg")\np.add_argument("--batch-size")\nupdate_config(cfg, p.parse_args())\n${createLoaderScript("cfg.TRAIN.BATCH")}`,
    "config/__init__.py": "from .default import _C as cfg, update_config",
  };
  const defaults = (size) =>
    `_C = CN()\n_C.TRAIN = CN()\n_C.TRAIN.BATCH = ${size}\n_C.TEST.BATCH = 1\ndef update_config(cfg, args):\n    cfg.merge_from_file(args.cfg)\n    if args.batch_size:\n        cfg.TRAIN.BATCH = args.batch_size`;
  itFinds("train-batch", {
    "the file over the Python default": run("--cfg a.yaml", {
      ...yacs,
      "config/default.py": defaults(32),
      "a.yaml": "TRAIN:\n  BATCH: «8»",
    }),
    "a flag that is copied last": run("--cfg a.yaml --batch-size «4»", {
      ...yacs,
      "config/default.py": defaults(32),
      "a.yaml": "TRAIN:\n  BATCH: 8",
    }),
    "an override in the file, then the Python default": run("--cfg a.yaml", {
      ...yacs,
      "config/default.py": defaults("«32»"),
      "a.yaml": "TRAIN:\n  «»LR: 8",
    }),
    "trailing pairs": run("--config-file a.yaml SOLVER.IMS_PER_BATCH «4» SEED 1", {
      "train.py": detectron,
      "a.yaml": "SOLVER:\n  IMS_PER_BATCH: 8",
    }),
    "an assignment after the merge": run("--config-file a.yaml", {
      "train.py": `${detectron}\ncfg.SOLVER.IMS_PER_BATCH = «2»`,
      "a.yaml": "SOLVER:\n  IMS_PER_BATCH: 8",
    }),
    "not the regions of an image": run("", {
      "train.py": `${detectron}\ncfg.MODEL.ROI_HEADS.BATCH_SIZE_PER_IMAGE = 128\ncfg.SOLVER.IMS_PER_BATCH = «2»`,
    }),
    "an override before a shared base": {
      ...run("--config-file a.yaml", {
        "train.py": detectron,
        "a.yaml": "_BASE_: base.yaml\n«»",
        "b.yaml": "_BASE_: base.yaml",
        "base.yaml": "SOLVER:\n  IMS_PER_BATCH: «8»",
      }),
      best: "a.yaml",
    },
    "a lazy configuration": run("--config-file a.py", {
      "train.py": "",
      "a.py": "from .data import dataloader\ndataloader.train.total_batch_size = «64»",
      "data.py": "dataloader.train = L(build)(total_batch_size=16)",
    }),
  });
});

describe("tracing a value through Hydra", () => {
  const groups = (small, large) => ({ "conf/data/small.yaml": `n: ${small}`, "conf/data/large.yaml": `n: ${large}` });
  const files = (main, more) => ({ "train.py": hydra("cfg.data.n"), "conf/main.yaml": main, ...more });
  itFinds("train-batch", {
    "a group that the command chooses": run("data=large", files("defaults:\n  - data: small", groups(1, "«2»"))),
    "an override": run("data.n=«4»", files("defaults:\n  - data: small", groups(1, 2))),
    "the primary file after its defaults": run("", files("defaults:\n  - data: small\ndata:\n  n: «3»", groups(1, 2))),
    "a group after _self_": run(
      "",
      files("defaults:\n  - _self_\n  - data: small.yaml\ndata:\n  n: 3", groups("«1»", 2)),
    ),
    "an experiment's own value": run(
      "+experiment=x",
      files("defaults:\n  - data: small", {
        ...groups(1, 2),
        "conf/experiment/x.yaml": "# @package _global_\ndata:\n  n: «5»",
      }),
    ),
    "an experiment's choice of group": run(
      "experiment=x",
      files("defaults:\n  - data: small\n  - experiment: null", {
        ...groups(1, "«2»"),
        "conf/experiment/x.yaml": "# @package _global_\ndefaults:\n  - override /data: large",
      }),
    ),
    "a group's own defaults": run(
      "",
      files("defaults:\n  - data: mine", {
        ...groups("«1»", 2),
        "conf/data/mine.yaml": "defaults:\n  - small\nroot: x",
      }),
    ),
    "another primary file": run(
      "-cn other",
      files("data:\n  n: 1", { "conf/other.yaml": "defaults:\n  - main\nbs: «6»\ndata:\n  n: ${bs}" }),
    ),
    "a group that overrides the primary file in Hydra 1.0": run(
      "",
      files("defaults:\n  - data: small\ndata:\n  n: 3", {
        "conf/data/small.yaml": "# @package _group_\nn: «1»",
        "requirements.txt": "hydra-core==1.0.7",
      }),
    ),
    "an option in --config-dir": run(
      "--config-dir extra data=huge",
      files("defaults:\n  - data: small", { ...groups(1, 2), "extra/data/huge.yaml": "n: «9»" }),
    ),
    "Dora's hydra_main": run("", {
      "train.py": hydra("cfg.n").replace("import hydra\n@hydra.main", "from dora import hydra_main\n@hydra_main"),
      "conf/main.yaml": "n: «4»",
    }),
    "defaults that include themselves": run("", files("defaults:\n  - main\ndata:\n  n: «1»")),
    "a class that is instantiated": run("", {
      "train.py": hydra("").replace("DataLoader(d, )", "hydra.utils.instantiate(cfg.data)"),
      "conf/main.yaml": "data:\n  _target_: src.dm.Data\n  size: «64»\nmodel:\n  size: 3",
      "src/dm.py": `class Data:\n    def __init__(self, size=8):\n        self.size = size\n    def train_dataloader(self):\n        return DataLoader(d, self.size)`,
    }),
  });
});

describe("tracing a value through other frameworks", () => {
  const parses = "parser = HfArgumentParser((ModelArguments, TrainingArguments))";
  itFinds("train-batch", {
    "mmengine's options": run("a.py --cfg-options train_dataloader.batch_size=«2»", {
      "train.py": runner,
      "a.py": "train_dataloader = dict(batch_size=8)",
    }),
    "a variable of an mmengine file": run("a.py", {
      "train.py": runner,
      "a.py": "per_gpu = «8»\ntrain_dataloader = dict(batch_size=per_gpu)",
    }),
    "the later mmengine base": run("a.py", {
      "train.py": runner,
      "a.py": '_base_ = ["b.py", "c.py"]',
      "b.py": "model = dict(batch_size=3)",
      "c.py": "train_dataloader = dict(batch_size=«8»)",
    }),
    "mmcv's samples": run("a.py", {
      "train.py": runner,
      "a.py": "data = dict(samples_per_gpu=«2», workers_per_gpu=2)",
    }),
    "a Transformers flag, not DeepSpeed's auto": run("--per_device_train_batch_size «4» --deepspeed ds.json", {
      "train.py": parses,
      "ds.json": '{"train_micro_batch_size_per_gpu": "auto", "train_batch_size": "auto"}',
    }),
    "a Transformers argument file": run("args.json", {
      "train.py": parses,
      "args.json": '{"per_device_eval_batch_size": 1, "per_device_train_batch_size": «4»}',
    }),
    "the default of TrainingArguments": run("", { "train.py": 'args = TrainingArguments("out", «»fp16=True)' }),
    "a micro batch that is passed on": run("", {
      "train.py":
        "def train(batch_size=128, micro=«4»):\n    TrainingArguments(per_device_train_batch_size=micro)\nfire.Fire(train)",
    }),
    "DeepSpeed's configuration in a dict": run("", {
      "train.py":
        'ds = {"train_batch_size": 64, "train_micro_batch_size_per_gpu": «8»}\ndeepspeed.initialize(config=ds)',
    }),
    "LightningCLI's file": run("fit --config a.yaml", {
      "train.py": "LightningCLI()",
      "a.yaml": "data:\n  init_args:\n    batch_size: «8»",
    }),
    "LightningCLI's flag": run("fit -c a.yaml --data.batch_size «4»", {
      "train.py": "LightningCLI()",
      "a.yaml": "data:\n  init_args:\n    batch_size: 8",
    }),
    "ultralytics in Python": run("", {
      "train.py": 'from ultralytics import YOLO\nYOLO("n.pt").train(data="d.yaml", batch=«32»)',
    }),
    "ultralytics's command": { command: "yolo detect train data=d.yaml batch=«32» imgsz=640", files: {} },
    "fairseq's tokens": { command: "fairseq-train bin --max-tokens «4096» --max-tokens-valid 9 --fp16", files: {} },
    "an installed trainer's file": {
      command: "llamafactory-cli train a.yaml",
      files: { "a.yaml": "per_device_train_batch_size: «4»\ncutoff_len: 9" },
    },
  });
});

describe("tracing a value with no command", () => {
  const pasted = (files, more = {}) => ({ script: "train.py", files, ...more });
  itFinds("train-batch", {
    "each script that starts it, then the default": pasted(
      {
        "train.py": createOptionScript("«64»"),
        "scripts/a.sh": "python train.py -b «8»",
        "scripts/b.sh": "python test.py -b 9",
        "wandb/run/a.sh": "python train.py -b 7",
      },
      { best: "scripts/a.sh" },
    ),
    "the default file, and then those beside it": {
      ...pasted({
        "train.py": readsYaml(', default="z.yml"'),
        "z.yml": "train:\n  n: «8»",
        "b.yml": "train:\n  n: «9»",
        "other/c.yml": "train:\n  n: 10",
      }),
      best: "z.yml",
    },
    "each file that could be passed, but no dump": pasted({
      "train.py": readsYaml(", required=True"),
      "configs/a.yml": "train:\n  n: «8»",
      "configs/b.yml": "train:\n  n: «9»",
      "outputs/1/config.yml": "train:\n  n: 8",
      "configs/.ipynb_checkpoints/a.yml": "train:\n  n: 8",
    }),
    "the file that the log names": pasted(
      { "train.py": readsYaml(', default="a.yml"'), "a.yml": "train:\n  n: 8", "big.yml": "train:\n  n: «9»" },
      { logLines: ["Loaded big.yml"] },
    ),
    "the group that Hydra reports": pasted(
      {
        "train.py": hydra("cfg.data.n"),
        "conf/main.yaml": "defaults:\n  - data: a",
        "conf/data/a.yaml": "n: 1",
        "conf/data/b.yaml": "n: «2»",
      },
      { logLines: ["Error executing job with overrides: ['data=b']"] },
    ),
  });
});
