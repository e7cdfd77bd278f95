import { itFinds, createLoaderScript, createOptionScript } from "./support.ts";

const createCase = (text, more = {}, flags = "") => ({
  command: `python train.py ${flags}`,
  files: { "train.py": text, ...more },
});

describe("tracing a value through Python", () => {
  itFinds("train-batch", {
    "a position, under an imported alias": createCase(
      `from torch.utils.data import DataLoader as DL\nn = «48»\nx = DL(data, n, True)`,
    ),
    "the last assignment before the use": createCase(`N = 8\nN = «16»\n${createLoaderScript("N")}N = 4\n`),
    "a module's attribute": createCase(`import conf.base as C\n${createLoaderScript("C.SIZE")}`, {
      "conf/base.py": "SIZE = «24»",
    }),
    "a dotted import": createCase(`import conf.base\n${createLoaderScript("conf.base.SIZE")}`, {
      "conf/__init__.py": "",
      "conf/base.py": "SIZE = «24»",
    }),
    "a star import and a re-export": createCase(`from pkg import *\nfrom os import *\n${createLoaderScript("SIZE")}`, {
      "pkg/__init__.py": "from .values import N as SIZE",
      "pkg/values.py": "N: int = «24»",
    }),
    "a submodule of a package": createCase(`from pkg import values\n${createLoaderScript("values.N")}`, {
      "pkg/__init__.py": "",
      "pkg/values.py": "N = «24»",
    }),
    "a class of constants": createCase(`class CFG:\n    valid_bs = 64\n    bs = «32»\n${createLoaderScript("CFG.bs")}`),
    "a class attribute that is set later": createCase(
      `class CFG:\n    bs = 32\nCFG.bs = «20»\n${createLoaderScript("CFG.bs")}`,
    ),
    "a nested dict": createCase(
      `HP = {"eval": {"n": 9}, "fit": dict(n=«12»)}\n${createLoaderScript('HP["fit"]["n"]')}`,
    ),
    "a dict's get": createCase(`hp = {"lr": 1}\n${createLoaderScript('hp.get("n", «12»)')}`),
    "keywords spread from an updated dict": createCase(
      `kw = {"batch_size": «64»}\nif torch.cuda.is_available():\n    extra = {"num_workers": 1}\n    kw.update(extra)\ntrain_loader = DataLoader(a, **kw)\ntest_loader = DataLoader(b, batch_size=1000)`,
    ),
    unpacking: createCase(`lr, n = 0.1, «40»\n${createLoaderScript("n")}`),
    "a function's default": createCase(`def make(data, n=«32»):\n    return DataLoader(data, n)\nmake(1)`),
    "the training caller of a shared helper": createCase(
      `from data import make\nval = make(b, 256)\ntrain = make(a, size=«96»)`,
      {
        "data.py": `def make(data, size=32):\n    return DataLoader(data, batch_size=size)`,
      },
    ),
    "a helper that chooses by a flag": createCase(
      `A, B = «8», 64\ndef make(train):\n    return DataLoader(d, batch_size=A if train else B)\nx = make(train=False)\ny = make(train=True)`,
    ),
    "a helper that is called with a split's name": createCase(
      `sizes = {"val": 64, "train": «8»}\ndef make(split):\n    return DataLoader(d, batch_size=sizes[split])\nx = make("val")\ny = make("train")`,
    ),
    "a comprehension over the splits": createCase(
      `n = {"train": «8», "val": 64}\nall = {s: DataLoader(d[s], batch_size=n[s]) for s in n}`,
    ),
    "no loader in a function that nothing calls": createCase(
      `def old():\n    train = DataLoader(d, 99)\n${createLoaderScript("«8»")}`,
    ),
    "no loader under an imported file's main guard": createCase(`import data\nx = DataLoader(d, «8»)`, {
      "data.py": `if __name__ == "__main__":\n    train = DataLoader(d, 2, shuffle=True)`,
    }),
    "self attributes and the constructor's caller": createCase(`from dm import Data\nData("x", batch_size=«128»)`, {
      "dm.py": `class Data(L.LightningDataModule):\n    def __init__(self, root, batch_size: int = 32):\n        self.n = batch_size\n    def val_dataloader(self):\n        return DataLoader(v, batch_size=7)\n    def train_dataloader(self):\n        return DataLoader(t, batch_size=self.n)`,
    }),
    "saved hyperparameters": createCase(
      `class Data:\n    def __init__(self, batch_size=«32»):\n        self.save_hyperparameters()\n    def train_dataloader(self):\n        return DataLoader(t, batch_size=self.hparams.batch_size)\nData()`,
    ),
    "a base class's attribute": createCase(
      `class Base:\n    def __init__(self, n=4):\n        self.n = n\nclass Data(Base):\n    def __init__(self):\n        super().__init__(n=«6»)\n    def train_loader(self):\n        return DataLoader(t, self.n)\nData()`,
    ),
    "a dataclass's argument": createCase(
      `@dataclass\nclass C:\n    n: int = 4\nc = C(n=«10»)\n${createLoaderScript("c.n")}`,
    ),
    "nested dataclasses": createCase(
      `@dataclass\nclass E:\n    n: int = 9\n@dataclass\nclass T:\n    n: int = field(default=«4»)\n@dataclass\nclass C:\n    e: E = field(default_factory=E)\n    t: T = field(default_factory=T)\nc = C()\n${createLoaderScript("c.t.n")}`,
    ),
    "a dataclass that tyro fills in": createCase(
      `@dataclass\nclass Args:\n    batch_size: int = 4\nargs = tyro.cli(Args)\n${createLoaderScript("args.batch_size")}`,
      {},
      "--batch-size «12»",
    ),
    "a dataclass's default under tyro": createCase(
      `@dataclass\nclass Args:\n    batch_size: int = «4»\nargs = tyro.cli(Args)\n${createLoaderScript("args.batch_size")}`,
    ),
    "an environment variable's default": createCase(
      `import os\nN = int(os.environ.get("BS", «"16"»))\n${createLoaderScript("N")}`,
    ),
    "an environment variable that is set": {
      command: "BS=«8» python train.py",
      files: { "train.py": `import os\n${createLoaderScript('int(os.getenv("BS", 16))')}` },
    },
    "a total that is shared out": createCase(`TOTAL = «256»\n${createLoaderScript("TOTAL // world_size")}`),
    "a size that is multiplied by the GPUs": createCase(
      `n_gpu = 2\nEACH = «16»\n${createLoaderScript("EACH * max(1, n_gpu)")}`,
    ),
    "an argument of mp.spawn": createCase(
      `def work(rank, world, n):\n    x = DataLoader(d, n)\nmp.spawn(work, args=(2, «32»), nprocs=2)`,
    ),
    "a batch sampler": createCase(
      `sampler = BatchSampler(s, «6», drop_last=True)\ntrain = DataLoader(d, batch_sampler=sampler)`,
    ),
    "a loader class that is chosen first": createCase(
      `def make(n):\n    cls = DataLoader if x else Endless\n    return cls(d, batch_size=n, num_workers=2)\nmake(«6»)`,
    ),
    "a branch that the flags rule out": createCase(
      `p.add_argument("--debug", action="store_true")\nargs = p.parse_args()\nN = «64»\nif args.debug:\n    N = 2\n${createLoaderScript("N")}`,
    ),
    "a branch that the flags choose": createCase(
      `p.add_argument("--size", default="s")\nargs = p.parse_args()\nif args.size == "s":\n    N = 64\nelif args.size == "l":\n    N = «8»\nelse:\n    N = 1\n${createLoaderScript("N")}`,
      {},
      "--size l",
    ),
    "both sides of a branch that nothing decides": createCase(
      `if big():\n    N = «64»\nelse:\n    N = «8»\n${createLoaderScript("N")}`,
    ),
    "a loop written by hand": createCase(
      `batch_size = «12»\nblock = 1024\ndef get():\n    return torch.randint(9, (batch_size,))\nget()`,
    ),
    "Keras's fit": createCase(`N = «512»\nmodel.fit(x, y, batch_size=N)\nmodel.evaluate(x, y, batch_size=1024)`),
    "tf.data's batch": createCase(
      `N = «512»\ntrain_ds = ds.shuffle(9).batch(N)\nval_ds = v.batch(64)\nmodel.fit(train_ds)`,
    ),
    "not the batch of datasets.map": createCase(
      `ds.map(f, batched=True, batch_size=1000)\nfit(model, batch_size=«16»)`,
    ),
    "imports that form a cycle": createCase(`from a import N\n${createLoaderScript("N")}`, {
      "a.py": "from b import N",
      "b.py": "from a import N",
    }),
  });

  itFinds("workers", {
    "the worker count among other bounds": createCase(
      `def make(batch_size, workers=8):\n    nw = min([os.cpu_count() // max(nd, 1), batch_size if batch_size > 1 else 0, workers])\n    return DataLoader(d, batch_size, num_workers=nw)\ntrain = make(16, workers=«4»)`,
    ),
  });

  itFinds("sequence-length", {
    "the tokenizer's length, not generation's": createCase(
      `L = «2048»\ntok(text, max_length=L, truncation=True)\nmodel.generate(x, max_length=50)`,
    ),
    "not the length of a position table": createCase(
      `class PositionalEncoding:\n    def __init__(self, max_len=5000): pass\nbptt = «35»\nget(bptt)`,
    ),
  });

  itFinds("image-size", {
    "a transform's size": createCase(
      `S = «512»\ntrain_tf = T.Compose([T.RandomResizedCrop(S)])\nval_tf = T.Compose([T.Resize(600)])`,
    ),
    "not the input size of a recurrent layer": createCase(`nn.LSTM(input_size=128, hidden_size=4)`),
  });
});

describe("tracing a value through options", () => {
  itFinds("train-batch", {
    "the default": createCase(createOptionScript("«64»")),
    "a default that is a constant": createCase(`N = «64»\n${createOptionScript("N")}`),
    "the last flag": createCase(createOptionScript(64), {}, "--batch-size 8 --batch-size=«16»"),
    "a short flag": createCase(createOptionScript(64), {}, "-b «16»"),
    "a short flag with its value attached": createCase(createOptionScript(64), {}, "-b«16»"),
    "an abbreviation": createCase(createOptionScript(64), {}, "--batch «16»"),
    "a dest of another name": createCase(
      `p.add_argument("-n", dest="count", default=«5»)\na = p.parse_args()\n${createLoaderScript("a.count")}`,
    ),
    set_defaults: createCase(createOptionScript(64).replace("args =", "parser.set_defaults(batch_size=«20»)\nargs =")),
    "an assignment after parsing": createCase(
      createOptionScript(64).replace("from torch", "args.batch_size = «20»\nfrom torch"),
      {},
      "-b 4",
    ),
    "a flag that is divided among the GPUs": createCase(
      createOptionScript("«256»").replace(
        "from torch",
        "if distributed:\n    args.batch_size = int(args.batch_size / ngpus)\nfrom torch",
      ),
    ),
    "a parser in a class of another file": createCase(
      `from opts import opts\ndef main(opt):\n    opt = opts().finish(opt)\n    x = DataLoader(d, opt.batch_size)\nmain(opts().parse())`,
      {
        "opts.py": `class opts:\n    def __init__(self):\n        self.parser = ArgumentParser()\n        self.parser.add_argument("--batch_size", default=«12»)\n        self.parser.add_argument("--master_batch_size", default=-1)\n    def parse(self, args=""):\n        if args == "":\n            opt = self.parser.parse_args()\n        else:\n            opt = self.parser.parse_args(args)\n        return opt\n    def finish(self, opt):\n        return opt`,
      },
    ),
    "the entry's parser, not that of a script it imports": createCase(`import val\n${createOptionScript("«64»")}`, {
      "val.py": `def parse():\n    p.add_argument("--batch-size", default=32)\n    return p.parse_args()\nif __name__ == "__main__":\n    parse()`,
    }),
    "options spread into a function": createCase(
      `def run(batch_size=1, lr=1):\n    x = DataLoader(d, batch_size)\np.add_argument("--batch-size", default=«32»)\nrun(**vars(p.parse_args()))`,
    ),
    parse_known_args: createCase(
      createOptionScript("«64»").replace("args = parser.parse_args()", "args, _ = parser.parse_known_args()"),
    ),
    click: createCase(
      `@click.command()\n@click.option("--batch-size", "-b", default=«32»)\ndef main(batch_size):\n    x = DataLoader(d, batch_size)\nmain()`,
    ),
    "a click flag": createCase(
      `@click.command()\n@click.option("--bs", "n", default=32)\ndef main(n):\n    x = DataLoader(d, n)\nmain()`,
      {},
      "--bs «8»",
    ),
    fire: createCase(
      `def train(micro_batch_size: int = 4):\n    x = DataLoader(d, micro_batch_size)\nfire.Fire(train)`,
      {},
      "--micro_batch_size «8»",
    ),
    typer: createCase(`@app.command()\ndef train(n: int = typer.Option(«4»)):\n    x = DataLoader(d, n)\napp()`),
    absl: createCase(
      `from absl import flags\nFLAGS = flags.FLAGS\nflags.DEFINE_integer("batch_size", «32», "")\n${createLoaderScript("FLAGS.batch_size")}`,
    ),
    "wandb's config": createCase(
      `import wandb\nwandb.init(config={"batch_size": «32»})\n${createLoaderScript("wandb.config.batch_size")}`,
    ),
    "sys.argv": createCase(`import sys\n${createLoaderScript("int(sys.argv[2])")}`, {}, "data «32»"),
  });
});

describe("tracing a value through a notebook", () => {
  const cell = (index, executionCount, ran = false) => ({
    path: `/work/n.ipynb#cell=${index}`,
    notebook: "/work/n.ipynb",
    index,
    executionCount,
    ran,
  });
  itFinds("train-batch", {
    "the cell that ran last before the loader's": {
      cells: [cell(0, 3), cell(1, 2), cell(2, undefined), cell(3, 4), cell(4, 5, true)],
      files: {
        "n.ipynb#cell=0": "!pip install torch\n%matplotlib inline\nN = «64»",
        "n.ipynb#cell=1": "N = 16",
        "n.ipynb#cell=2": "N = 4",
        "n.ipynb#cell=3": createLoaderScript("N"),
        "n.ipynb#cell=4": "fit(loader)",
      },
    },
    "a cell that was run again after the loader was built": {
      cells: [cell(0, 7), cell(1, 2), cell(2, 8, true)],
      files: {
        "n.ipynb#cell=0": "N = «64»",
        "n.ipynb#cell=1": createLoaderScript("N"),
        "n.ipynb#cell=2": "fit(loader)",
      },
    },
  });
});
