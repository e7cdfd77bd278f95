export default [
  {
    name: "adds a line after a comment",
    files: {
      "train.py": `from torch.nn.parallel import DistributedDataParallel as DDP
model = DDP(
    net,
    device_ids=[rank]«→,»  # one GPU
«→    find_unused_parameters=True
»)
¶model(x)
`,
    },
  },
  {
    name: "changes the setting that feeds it",
    files: {
      "train.py": `from torch.nn.parallel import DistributedDataParallel as DDP
UNUSED = «False→True»
model = DDP(net, find_unused_parameters=UNUSED)
¶model(x)
`,
    },
  },
  {
    name: "uses Lightning's strategy",
    files: {
      "train.py": `import lightning as L
¶L.Trainer(strategy="ddp«→_find_unused_parameters_true»").fit(m)
`,
    },
  },
  {
    name: "uses Transformers' argument",
    files: {
      "train.py": `from transformers import Trainer, TrainingArguments
args = TrainingArguments("out"«→, ddp_find_unused_parameters=True»)
¶Trainer(args=args).train()
`,
    },
  },
  {
    name: "uses mmengine's key",
    command: "python train.py a.py",
    files: {
      "train.py": `from mmengine.config import Config
cfg = Config.fromfile(args.config)
¶train(cfg)
`,
      "a.py": `_base_ = ['b.py']«→
find_unused_parameters = True»
# End.
`,
    },
  },
  {
    name: "adds Transformers' flag",
    command: "torchrun train.py --output_dir a",
    library: ["transformers/trainer.py"],
    rerun: "torchrun train.py --output_dir a --ddp_find_unused_parameters True",
    files: {
      "train.py": `import transformers
args = transformers.HfArgumentParser(transformers.TrainingArguments).parse_args()
¶train(args)
`,
    },
  },
  {
    name: "uses Accelerate's handler",
    files: {
      "train.py": `from accelerate import Accelerator«→
import accelerate»
a = Accelerator(«→kwargs_handlers=[accelerate.DistributedDataParallelKwargs(find_unused_parameters=True)]»)
¶step()
`,
    },
  },
  {
    name: "is not set twice",
    outcome: "nothing",
    files: {
      "train.py": `from torch.nn.parallel import DistributedDataParallel as DDP
model = DDP(net, find_unused_parameters=True)
¶model(x)
`,
    },
  },
  {
    name: "adds a flag beside TRL's configuration file",
    command: "python train.py --config sft.yaml",
    rerun: "python train.py --config sft.yaml --ddp_find_unused_parameters True",
    library: ["transformers/trainer.py"],
    files: {
      "train.py": `from trl import SFTConfig, TrlParser
(args,) = TrlParser((SFTConfig,)).parse_args_and_config()
¶trainer.train()
`,
      "sft.yaml": "output_dir: out\n",
    },
  },
  {
    name: "picks the wrapped model that the failing line calls",
    files: {
      "train.py": `from torch.nn.parallel import DistributedDataParallel as DDP
painter = DDP(painter)
critic = DDP(critic«→, find_unused_parameters=True»)
fake = painter(noise)
¶score = critic(fake)
`,
    },
  },
  {
    name: "uses Lightning 1's default",
    library: ["pytorch_lightning/trainer/trainer.py"],
    error: "Expected to have finished reduction",
    applicability: "safe",
    files: {
      "train.py": `import pytorch_lightning as pl
¶pl.Trainer(strategy="ddp«_find_unused_parameters_false→»").fit(m)
`,
    },
  },
  {
    name: "uses Lightning 2's name",
    error: "It looks like your LightningModule has parameters that were not used",
    applicability: "safe",
    files: {
      "train.py": `import pytorch_lightning as pl
¶pl.Trainer(strategy="ddp_find_unused_parameters_«false→true»").fit(m)
`,
    },
  },
  {
    name: "is unsafe where Lightning's version is unknown",
    applicability: "unsafe",
    files: {
      "train.py": `import pytorch_lightning as pl
¶pl.Trainer(strategy="ddp_find_unused_parameters_«false→true»").fit(m)
`,
    },
  },
  {
    name: "writes no Lightning 2 name under Lightning 1",
    library: ["pytorch_lightning/loops/epoch/training_epoch_loop.py"],
    outcome: "advice",
    files: {
      "train.py": `import pytorch_lightning as pl
¶pl.Trainer(strategy="ddp").fit(m)
`,
    },
  },
];
