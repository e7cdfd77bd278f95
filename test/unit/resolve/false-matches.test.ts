import { itFinds, createLoaderScript, createOptionScript } from "./support.ts";

const createCase = (flags, files) => ({ command: `python train.py ${flags}`, files });

describe("tracing a value past false matches", () => {
  itFinds("train-batch", {
    "loaders that only their options tell apart": createCase("", {
      "train.py": `p.add_argument("--test-bs", default=9)\np.add_argument("--bs", default=«8»)\na = p.parse_args()\nx = DataLoader(d, a.test_bs)\ny = DataLoader(e, a.bs)`,
    }),
    "a flag that the script never reads": createCase("--batch-size 4", {
      "train.py": createOptionScript(64).replace("args.batch_size", "«32»"),
    }),
    "a constant that a local name hides": createCase("", {
      "train.py": `N = 64\ndef main():\n    N = «8»\n    x = DataLoader(d, N)\nmain()`,
    }),
    "a sibling package's settings": {
      command: "python b/train.py",
      files: {
        "b/train.py": `import config\n${createLoaderScript("config.N")}`,
        "b/config.py": "N = «8»",
        "config.py": "N = 9",
        "a/config.py": "N = 7",
      },
    },
    "a JSON file that is opened at import": createCase("", {
      "train.py": `from settings import CFG\n${createLoaderScript('CFG["loader"]["n"]')}`,
      "settings.py": `with open(Path(__file__).with_name("hp.json")) as f:\n    CFG = json.load(f)`,
      "hp.json": '{"loader": {"n": «8»}}',
    }),
    "a section that is spread into the loader": createCase("-c a.yaml", {
      "train.py": `p.add_argument("-c")\ncfg = OmegaConf.load(p.parse_args().c)\ntrain_loader = DataLoader(d, **cfg.loaders.fit)`,
      "a.yaml": "loaders:\n  check:\n    batch_size: 9\n  fit:\n    batch_size: «8»",
    }),
    "a file that the environment names": {
      command: "CFG=b.toml python train.py",
      files: {
        "train.py": `cfg = toml.load(os.environ.get("CFG", "a.toml"))\n${createLoaderScript('cfg["n"]')}`,
        "a.toml": "n = 1",
        "b.toml": "n = «2»",
      },
    },
    "a file that a script's variable names": {
      command: "bash s/go.sh big",
      files: {
        "s/go.sh": 'python train.py --config "cfg/$1.yaml"',
        "train.py": `p.add_argument("--config")\n${createLoaderScript('yaml.safe_load(open(p.parse_args().config))["n"]')}`,
        "cfg/big.yaml": "n: «8»",
        "cfg/small.yaml": "n: 9",
      },
    },
    "a file in an option of type FileType": createCase("--hp a.yaml", {
      "train.py": `p.add_argument("--hp", type=argparse.FileType())\nhp = yaml.safe_load(p.parse_args().hp)\n${createLoaderScript('hp["n"]')}`,
      "a.yaml": "n: «8»",
    }),
    "a subcommand's option": createCase("fit", {
      "train.py": `sub = p.add_subparsers()\nscore = sub.add_parser("score")\nscore.add_argument("--n", default=512)\nfit = sub.add_parser("fit")\nfit.add_argument("--n", default=«8»)\n${createLoaderScript("p.parse_args().n")}`,
    }),
    "a dataclass that is replaced": createCase("", {
      "train.py": `@dataclass\nclass C:\n    n: int = 4\nc = dataclasses.replace(C(), n=«6»)\n${createLoaderScript("c.n")}`,
    }),
    "a property": createCase("", {
      "train.py": `class C:\n    each = «4»\n    @property\n    def n(self):\n        return self.each * self.gpus\n${createLoaderScript("C().n")}`,
    }),
    "a keyword-only parameter": createCase("", {
      "train.py": `def make(d, *, n=4):\n    return DataLoader(d, n)\nmake(1, n=«6»)`,
    }),
    "keywords that are passed through": createCase("", {
      "train.py": `def make(d, **kw):\n    return DataLoader(d, shuffle=True, **kw)\nmake(1, batch_size=«6»)`,
    }),
    "an enum-like lookup by model": createCase("--arch b", {
      "train.py": `p.add_argument("--arch")\nargs = p.parse_args()\nn = {"a": 64, "b": «8»}[args.arch]\n${createLoaderScript("n")}`,
    }),
    "a Hydra override in a script": {
      command: "sh go.sh",
      files: {
        "go.sh": "python train.py data.n=«8» hydra.run.dir=x",
        "train.py": `@hydra.main(config_path=".", config_name="c")\ndef main(cfg):\n    DataLoader(d, cfg.data.n)`,
        "c.yaml": "data:\n  n: 4",
      },
    },
    "a DeepSpeed file that the script names": createCase("", {
      "train.py": `deepspeed.initialize(model=m, config="configs/stage2.json", training_data=d)`,
      "configs/stage2.json": '{"train_micro_batch_size_per_gpu": «8»}',
    }),
    "an annotated Final constant in parentheses": createCase("", {
      "train.py": `N: Final[int] = (\n    «1_024»\n)\n${createLoaderScript("N")}`,
    }),
    "a power of two": createCase("", { "train.py": `N = «2 ** 10»\n${createLoaderScript("N")}` }),
    "fastai's bs": createCase("", { "train.py": `dls = ImageDataLoaders.from_folder(path, bs=«64»)` }),
  });
  itFinds("sequence-length", {
    "a constant that only slices": createCase("", {
      "train.py": `MAX_TITLE_LEN = 9\nCONTEXT = «8192»\nx = ids[:CONTEXT], title[:MAX_TITLE_LEN]`,
    }),
  });
  itFinds("image-size", {
    "a crop, not a transformer's patch": createCase("", {
      "train.py": `TILE_SIZE = «2048»\nViT(patch_size=16)\ncut(TILE_SIZE)`,
    }),
  });
});
