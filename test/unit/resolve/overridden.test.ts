import { itFinds } from "./support.ts";

const createTrainerScript = (initial, byDefault) => `class Trainer:
    def __init__(self):
        self.state = {}
        self.state["batch"] = ${initial}
    def prepare(self, batch=${byDefault}):
        self.state["batch"] = batch
    def fit(self):
        DataLoader(d, self.state["batch"], shuffle=True)
`;

describe("values that something else overrides", () => {
  itFinds("train-batch", {
    "a default whose flag a function of a Makefile may pass": {
      command: "make train",
      script: "train.py",
      files: {
        Makefile: "train:\n\tpython train.py $(if $(BS),--batch-size $(BS))\n",
        "train.py": `p.add_argument("--batch-size", default=8)\nargs = p.parse_args()\nDataLoader(d, args.batch_size)`,
      },
    },
    "a table's entry that an object takes as its attributes": {
      command: "python train.py",
      files: {
        "train.py": `class Box2:
    def __init__(self, d):
        self.__dict__ = d
table = dict(small=Box2(dict(batch_size=4)), large=Box2(dict(batch_size=«8»)))
DataLoader(d, table["large"].batch_size)`,
      },
    },
    "not a value for names that the run's is not among": {
      command: "python train.py",
      files: {
        "train.py": `name = "full"
n = «32»
if name in ("smoke", "tiny"):
    n = 4
if "debug" in name:
    n = 2
DataLoader(d, n)`,
      },
    },
    "not a run's name that looks like overrides": {
      command: "python train.py --name=lr=1,batch_size=4",
      files: { "train.py": "cfg = dict(batch_size=«8»)\nDataLoader(d, cfg['batch_size'])" },
    },
    "first the one of a script's several runs that the log names": {
      command: "bash all.sh",
      logLines: ["starting second_try"],
      best: "b.yaml",
      files: {
        "all.sh": "python train.py --name first_try --config a.yaml\npython train.py --name second_try --config b.yaml",
        "train.py": "DataLoader(d, cfg.batch_size)",
        "a.yaml": "batch_size: «2»",
        "b.yaml": "batch_size: «4»",
      },
    },
    "the logged file, for an option that only its help calls a configuration": {
      script: "train.py",
      logLines: ["reading b.yaml"],
      files: {
        "train.py": `p.add_argument("--recipe", help="the config file")\nDataLoader(d, load(p.parse_args().recipe)["n"])`,
        "a.yaml": "n: 2",
        "b.yaml": "n: «4»",
      },
    },
    "the part that a loader's batch is cut into": {
      command: "python train.py --batch_size 64 --micro_batch «8»",
      files: { "train.py": "DataLoader(d, args.batch_size)\nparts = args.batch_size // (args.micro_batch * gpus)" },
    },
    "the batch itself, where it only divides a total": {
      command: "python train.py --batch_size «8» --total_batch 64",
      files: { "train.py": "DataLoader(d, args.batch_size)\nsteps = args.total_batch // args.batch_size" },
    },
    "a constructor's value that a method replaces": {
      command: "python train.py",
      files: { "train.py": `${createTrainerScript(8, 4)}t = Trainer()\nt.prepare(batch=«32»)\nt.fit()` },
    },
    "a constructor's value that a method replaces with its default": {
      command: "python train.py",
      files: { "train.py": `${createTrainerScript(8, "«4»")}t = Trainer()\nt.prepare()\nt.fit()` },
    },
    "a constructor's value, where nothing calls that method": {
      command: "python train.py",
      files: { "train.py": `${createTrainerScript("«8»", 4)}t = Trainer()\nt.fit()` },
    },
    "both, where a loop calls that method": {
      command: "python train.py",
      files: {
        "train.py": `${createTrainerScript("«8»", 4)}t = Trainer()\nfor stage in stages:\n    t.fit()\n    t.prepare(«16»)`,
      },
    },
    "both, where the calling code is not in the workspace": {
      frames: [{ file: "/work/trainer.py", line: 8 }],
      files: { "trainer.py": createTrainerScript("«8»", "«4»") },
    },
    "a reference whose target a merged file defines again": {
      command: "python train.py --exp big.yaml",
      files: {
        "train.py": `p.add_argument("--exp")
c = OmegaConf.merge(OmegaConf.load("base.yaml"), OmegaConf.load(p.parse_args().exp))
DataLoader(d, c.data.n)`,
        "base.yaml": "size: 8\ndata:\n  n: ${size}\n",
        "big.yaml": "size: «120»\n",
      },
    },
  });
  itFinds("image-size", {
    "the crop, not the size that it is cut from": {
      command: "python train.py --load-size 300 --crop-size «256»",
      files: { "train.py": "fit()" },
    },
    "the size that a crop is scaled down to": {
      command: "python train.py --crop-size 300 --image-size «128»",
      files: { "train.py": "fit()" },
    },
    "a constructor's size that a method replaces": {
      command: "python train.py",
      files: {
        "train.py": `class Job:
    def __init__(self):
        self.image_size = 512
    def prepare(self, side):
        self.image_size = side
Job().prepare(«640»)`,
      },
    },
  });
  itFinds("sequence-length", {
    "a clip's frames": {
      command: "python train.py",
      files: { "train.py": "data = Videos(num_frames=«256»)\nfit(data)" },
    },
  });
});
