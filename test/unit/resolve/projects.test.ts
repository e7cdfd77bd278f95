import assert from "node:assert/strict";
import { itFinds, createLoaderScript, createFixture, createOptionScript, findDefinitions } from "./support.ts";

const createCase = (flags, files) => ({ command: `python train.py ${flags}`, files });

describe("tracing a value through whole projects", () => {
  itFinds("train-batch", {
    "a total that a helper shares out, past the automatic size": createCase("--batch «32» --img 640", {
      "train.py": `import val as validate
from utils.loaders import create_loader
def train(hyp, opt):
    save_dir, batch_size, workers = Path(opt.save_dir), opt.batch_size, opt.workers
    if RANK == -1 and batch_size == -1:
        batch_size = check_batch_size(model)
    train_loader, dataset = create_loader(train_path, batch_size // WORLD_SIZE, workers=workers, shuffle=True)
    val_loader = create_loader(val_path, batch_size // WORLD_SIZE * 2, workers=workers * 2)[0]
def parse_opt(known=False):
    parser.add_argument("--batch-size", type=int, default=16)
    parser.add_argument("--resume", nargs="?", const=True, default=False)
    return parser.parse_known_args()[0] if known else parser.parse_args()
def main(opt):
    if opt.resume and not check_resume(opt):
        opt = argparse.Namespace(**yaml.safe_load(open("runs/opt.yaml")))
    train(opt.hyp, opt)
def run(**kwargs):
    opt = parse_opt(True)
    for k, v in kwargs.items():
        setattr(opt, k, v)
    main(opt)
if __name__ == "__main__":
    main(parse_opt())`,
      "val.py": `from utils.loaders import create_loader\ndef run(batch_size=32):\n    dataloader = create_loader(data[task], batch_size)[0]\n`,
      "utils/loaders.py": `def create_loader(path, batch_size, workers=8, shuffle=False):
    batch_size = min(batch_size, len(dataset))
    loader = DataLoader if image_weights else InfiniteDataLoader
    return loader(dataset, batch_size=batch_size, shuffle=shuffle, num_workers=workers), dataset`,
      "runs/opt.yaml": "batch_size: 32",
    }),
    "a trainer class that is handed the configuration": createCase("-c a.json", {
      "train.py": `from parse_config import ConfigParser\nimport data_loader.loaders as module_data\nconfig = ConfigParser.from_args(args)\nloader = config.init_obj("data_loader", module_data)`,
      "parse_config.py": "class ConfigParser: pass",
      "data_loader/loaders.py": `class Digits(BaseDataLoader):\n    def __init__(self, data_dir, batch_size, num_workers=1):\n        super().__init__(self.dataset, batch_size, num_workers)`,
      "a.json": '{"data_loader": {"type": "Digits", "args": {"batch_size": «128»}}}',
    }),
    "options that a base class gathers": createCase("--name x", {
      "train.py": `from options.train_options import TrainOptions\nfrom data import create_dataset\nopt = TrainOptions().parse()\ndataset = create_dataset(opt)`,
      "options/train_options.py": `from .base import BaseOptions\nclass TrainOptions(BaseOptions):\n    def initialize(self, parser):\n        return BaseOptions.initialize(self, parser)`,
      "options/base.py": `class BaseOptions:
    def initialize(self, parser):
        parser.add_argument("--batch_size", type=int, default=«4»)
    def gather(self):
        return parser.parse_args()
    def parse(self):
        opt = self.gather()
        self.opt = opt
        return self.opt`,
      "data/__init__.py": `def create_dataset(opt):\n    return Wrapper(opt).load_data()\nclass Wrapper:\n    def __init__(self, opt):\n        self.dataloader = torch.utils.data.DataLoader(self.dataset, batch_size=opt.batch_size)`,
    }),
    "a loop over the configured data sets": createCase("-opt a.yml", {
      "train.py": `def build(dataset_opt, phase):
    if phase == "train":
        args = dict(batch_size=dataset_opt["batch_size_per_gpu"] * multiplier, shuffle=False)
    elif phase in ["val", "test"]:
        args = dict(batch_size=1, shuffle=False)
    return DataLoader(**args)
for phase, dataset_opt in opt["datasets"].items():
    if phase == "train":
        train_loader = build(dataset_opt, phase)
    else:
        val_loader = build(dataset_opt, phase)`,
      "a.yml": "datasets:\n  train:\n    batch_size_per_gpu: «8»\n  val:\n    name: x",
    }),
    "a flag with a file's value as its fallback": createCase("--cfg a.yaml", {
      "train.py": `p.add_argument("--batch_size", default=None)\np.add_argument("--cfg")\nargs = p.parse_args()\ncfg = load_config(args.cfg)
if args.batch_size is None:\n    args.batch_size = cfg.OPTIMIZATION.BATCH_SIZE_PER_GPU\nelse:\n    args.batch_size = args.batch_size // gpus\n${createLoaderScript("args.batch_size")}`,
      "a.yaml": "OPTIMIZATION:\n    BATCH_SIZE_PER_GPU: «4»",
    }),
    "a configuration class of the project's own": createCase("--config a.yaml", {
      "train.py": `from config import Config\np.add_argument("--config")\ncfg = Config(p.parse_args().config)\n${createLoaderScript("cfg.batch_size")}`,
      "config.py": `class Config:\n    batch_size = 2\n    def __init__(self, path):\n        with open(path) as f:\n            self.__dict__.update(yaml.safe_load(f))`,
      "a.yaml": "batch_size: «4»",
    }),
    "a recursive merge over defaults": createCase("--config a.yaml", {
      "train.py": `def merge(a, b):\n    out = dict(a)\n    for k, v in b.items():\n        out[k] = merge(a[k], v) if isinstance(v, dict) else v\n    return out
p.add_argument("--config")\nargs = p.parse_args()\ncfg = merge(yaml.safe_load(open("base.yaml")), yaml.safe_load(open(args.config)))\n${createLoaderScript('cfg["data"]["n"]')}`,
      "base.yaml": "data:\n  n: 1",
      "a.yaml": "data:\n  n: «4»",
    }),
    "a preset that a flag picks": createCase("--preset large", {
      "train.py": `PRESETS = {"small": {"n": 64}, "large": {"n": «8»}}\np.add_argument("--preset", default="small")\npreset = PRESETS[p.parse_args().preset]\n${createLoaderScript('preset["n"]')}`,
    }),
    "a subclass of a configuration class": createCase("", {
      "train.py": `class Base:\n    n = 1\n    lr = 2\nclass Mine(Base):\n    n = «6»\nconfig = Mine()\n${createLoaderScript("config.n")}`,
    }),
    "a subclass of a dataclass": createCase("", {
      "train.py": `@dataclass\nclass Base:\n    n: int = «3»\n@dataclass\nclass Mine(Base):\n    lr: float = 1\nconfig = Mine(lr=2)\n${createLoaderScript("config.n")}`,
    }),
    "a pydantic model": createCase("", {
      "train.py": `class S(BaseModel):\n    n: int = Field(«6», gt=0)\ns = S()\n${createLoaderScript("s.n")}`,
    }),
    "a named tuple of arguments in a notebook's style": createCase("", {
      "train.py": `args = argparse.Namespace(lr=1, n=«6»)\n${createLoaderScript("args.n")}`,
    }),
    "a list that is handed to parse_args": createCase("", {
      "train.py": createOptionScript(64).replace("parse_args()", 'parse_args(["--batch-size", "«8»"])'),
    }),
    "a partial loader": createCase("", {
      "train.py": `from functools import partial\nmake = partial(DataLoader, batch_size=«8», num_workers=2)\ntrain = make(a)`,
    }),
    "a loader class of the project's own": createCase("", {
      "train.py": `class Fast(DataLoader):\n    def __init__(self, data, size):\n        super().__init__(data, batch_size=size)\ntrain_loader = Fast(d, «8»)`,
    }),
    "a method that is called on the trainer": createCase("", {
      "train.py": `from lib import Detector\nd = Detector()\nd.Train_Dataset(root, batch_size=«8», image_size=512)\nd.Val_Dataset(root)`,
      "lib.py": `class Detector:\n    def __init__(self):\n        self.state = {"params": {"batch_size": 2}}\n    def Train_Dataset(self, root, batch_size=4, image_size=1):\n        self.state["params"]["batch_size"] = batch_size\n        params = {"batch_size": self.state["params"]["batch_size"], "shuffle": True}\n        self.state["training_generator"] = DataLoader(data, **params)`,
    }),
    "a module that is run with -m from src": {
      command: "uv run python -m pkg.train",
      files: {
        "src/pkg/train.py": `from pkg.config import N\n${createLoaderScript("N")}`,
        "src/pkg/config.py": "N = «8»",
        "build/lib/pkg/config.py": "N = 8",
      },
    },
    "a directory that the script adds to sys.path": createCase("", {
      "train.py": `import sys\nsys.path.insert(0, os.path.join(ROOT, "shared/code"))\nfrom values import N\n${createLoaderScript("N")}`,
      "shared/code/values.py": "N = «8»",
    }),
    "an import that may fail": createCase("", {
      "train.py": `try:\n    from local import N\nexcept ImportError:\n    N = 2\n${createLoaderScript("N")}`,
      "local.py": "N = «8»",
    }),
    "a global that a function sets": createCase("", {
      "train.py": `args = None\ndef setup():\n    global args\n    p.add_argument("-b", default=«8»)\n    args = p.parse_args()\ndef main():\n    x = DataLoader(d, args.b)\nsetup()\nmain()`,
    }),
    "each value of a sweep": createCase("", {
      "train.py": `for batch_size in [«64», «128»]:\n    x = DataLoader(d, batch_size)`,
    }),
    ml_collections: createCase("--config=configs/a.py --config.train.batch=«4»", {
      "train.py": createLoaderScript("FLAGS.config.train.batch"),
      "configs/a.py":
        "def get_config():\n    config = ConfigDict()\n    config.train = train = ConfigDict()\n    train.batch = 8\n    return config",
    }),
    "argparse's file of arguments": createCase("--config a.txt", {
      "train.py": `import configargparse\nparser = configargparse.ArgumentParser()\nparser.add_argument("--config", is_config_file=True)\n${createOptionScript(64).replace(/.*\n.*\n/, "")}`,
      "a.txt": "name = lego\nbatch_size = «1024»\n",
    }),
    "the default, behind a command that hides its flags": {
      command: "make train",
      script: "train.py",
      files: { "train.py": createOptionScript("«64»") },
    },
    "not a framework's copy in the workspace": createCase("--max-tokens «64»", {
      "train.py": "from fairseq import data\n",
      "fairseq/__init__.py": "",
      ...Object.fromEntries(
        ["data", "a", "b", "c", "d"].map((name) => [`fairseq/${name}/__init__.py`, createLoaderScript(1)]),
      ),
    }),
  });

  itFinds("eval-batch", {
    "the shared size, when the evaluation flag is unset": createCase("", {
      "train.py": `p.add_argument("-b", "--batch-size", default=«128»)\np.add_argument("-vb", "--validation-batch-size", default=None)\nargs = p.parse_args()
def create(data, batch_size, is_training=False):\n    loader_args = dict(batch_size=batch_size)\n    return DataLoader(data, **loader_args)
loader_train = create(a, batch_size=args.batch_size, is_training=True)\nloader_eval = create(b, batch_size=args.validation_batch_size or args.batch_size)`,
    }),
    "a multiple of the training size": createCase("", {
      "train.py": `N = «32»\ntrain = DataLoader(a, N)\nvalid = DataLoader(b, N * 2)`,
    }),
    "the loader that the failing line names": {
      ...createCase("", {
        "train.py": `val_loader = DataLoader(a, 8)\ntest_loader = DataLoader(b, «512»)\nscore(model, test_loader)`,
      }),
      frames: [{ file: "/work/train.py", line: 3 }],
    },
  });

  itFinds("proposals", {
    "an option of the model's builder": createCase("", {
      "train.py": `from models import build\np.add_argument("--num_queries", default=«2000»)\nbuild(p.parse_args())`,
      "models.py": `class Net:\n    def __init__(self, num_queries=100):\n        self.num_queries = num_queries\ndef build(args):\n    return Net(num_queries=args.num_queries)`,
    }),
    "the project's default, when no file sets it": createCase("--config-file a.yaml", {
      "train.py":
        "from config import add_config\ncfg = get_cfg()\nadd_config(cfg)\ncfg.merge_from_file(args.config_file)",
      "config.py": "def add_config(cfg):\n    cfg.MODEL.HEAD.NUM_PROPOSALS = «3000»",
      "a.yaml": "SEED: 1\n«»",
    }),
  });

  itFinds("sequence-length", {
    "a global that a file overrides, not the model's default": createCase("config/a.py", {
      "train.py": `from model import Config\nblock_size = 1024\nexec(open("configurator.py").read())\nmodel_args = dict(block_size=block_size)\nConfig(**model_args)`,
      "model.py": "@dataclass\nclass Config:\n    block_size: int = 1024",
      "config/a.py": "block_size = «256»",
    }),
    "a field that a parser fills in": createCase("--max_seq_length «512»", {
      "train.py": `@dataclass\nclass Data:\n    max_seq_length: int = field(default=128)\ndata, = HfArgumentParser(Data).parse_args_into_dataclasses()\nn = min(data.max_seq_length, tok.model_max_length)\ntok(x, max_length=n)`,
    }),
  });
});

describe("the files that one search reads", () => {
  it("stay few when a package star-imports thousands", async () => {
    const names = Array.from({ length: 40 }, (_, n) => `m${n}`);
    const importing = names.map((name) => `from .${name} import *\n`).join("");
    const files = { "train.py": `import kit\n${createLoaderScript("kit.load().size")}`, "kit/__init__.py": importing };
    for (const part of names) {
      files[`kit/${part}/__init__.py`] = importing;
      for (const name of names) files[`kit/${part}/${name}.py`] = "def load_all(): pass";
    }
    const { project, query } = createFixture({ command: "python train.py", files });
    const { read } = project.workspace;
    let reads = 0;
    project.workspace.read = (path) => ((reads += 1), read(path));
    assert.deepEqual(await findDefinitions("train-batch", query, project), []);
    assert.ok(reads < 300, `${reads} files were read`);
  });
});
