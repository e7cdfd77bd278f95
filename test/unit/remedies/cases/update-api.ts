const EVALUATION_STRATEGY = { apiChange: "transformers.TrainingArguments(evaluation_strategy)" };
const GPUS = { apiChange: "lightning.pytorch.Trainer(gpus)" };
const TOKENIZER = { apiChange: "transformers.Trainer(tokenizer)" };
const ADAMW = { apiChange: "transformers.AdamW" };

export default [
  {
    name: "updates the library's other keywords, except one whose replacement needs a later release",
    request: EVALUATION_STRATEGY,
    files: {
      "train.py": `from transformers import Trainer, TrainingArguments as Arguments
¶args = Arguments("out", «evaluation_strategy→eval_strategy»="epoch"«, overwrite_output_dir=True→», warmup_ratio=0.1)
Trainer(model, args, «tokenizer→processing_class»=tokenizer)
`,
    },
  },
  {
    name: "follows an unpacked dictionary into another file",
    request: EVALUATION_STRATEGY,
    files: {
      "train.py": `import transformers
from settings import DEFAULTS
options = {**DEFAULTS, "seed": 1}
options["«no_cuda→use_cpu»"] = True
¶transformers.TrainingArguments(**options)
`,
      "settings.py": `DEFAULTS = dict(«evaluation_strategy→eval_strategy»="steps")\n`,
    },
  },
  {
    name: "renames a dataclass field",
    request: EVALUATION_STRATEGY,
    files: {
      "train.py": `from transformers import TrainingArguments
@dataclass
class Options:
    «evaluation_strategy→eval_strategy»: str = "no"
¶TrainingArguments(**asdict(Options(«evaluation_strategy→eval_strategy»="epoch")))
`,
    },
  },
  {
    name: "follows **kwargs through a subclass",
    request: TOKENIZER,
    files: {
      "train.py": `from transformers import Trainer
class Weighted(Trainer):
    def __init__(self, weights, **kwargs):
        ¶super().__init__(**kwargs)
Weighted(weights, «tokenizer→processing_class»=tokenizer)
`,
    },
  },
  {
    name: "is withheld for the project's own class",
    request: TOKENIZER,
    outcome: "nothing",
    files: {
      "train.py": "from engine import Trainer\n¶Trainer(model, tokenizer=tokenizer)\n",
      "engine.py": "class Trainer:\n    def __init__(self, model):\n        pass\n",
    },
  },
  {
    name: "edits a JSON file",
    request: EVALUATION_STRATEGY,
    files: {
      "train.py": `import json
from transformers import TrainingArguments
¶TrainingArguments(**json.load(open("config.json")))
`,
      "config.json": `{\n  "«evaluation_strategy→eval_strategy»": "no"«,\n  "logging_dir": "logs"→»\n}\n`,
    },
  },
  {
    name: "edits a YAML section",
    request: GPUS,
    command: "python train.py --config run.yaml",
    files: {
      "train.py": "import lightning as L\n¶L.Trainer(**config.trainer)\n",
      "run.yaml": "trainer:\n«  auto_lr_find: false\n→»  «gpus: 2→accelerator: gpu\n  devices: 2»\n  max_epochs: 3\n",
    },
  },
  {
    name: "edits flags in a launch script",
    request: EVALUATION_STRATEGY,
    command: "bash run.sh",
    files: {
      "train.py": "¶parser.parse_args_into_dataclasses()\n",
      "run.sh": "python train.py --«evaluation_strategy→eval_strategy» steps« --overwrite_output_dir→» --seed 1\n",
    },
  },
  {
    name: "edits a flag on the command line",
    request: EVALUATION_STRATEGY,
    command: "python train.py --evaluation_strategy=no",
    rerun: "python train.py --eval_strategy=no",
    files: { "train.py": "¶parser.parse_args_into_dataclasses()\n" },
  },
  {
    name: "converts a variable GPU count, and moves the checkpoint to fit()",
    request: GPUS,
    files: {
      "train.py": `import pytorch_lightning as pl
¶trainer = pl.Trainer(«gpus=args.gpus, resume_from_checkpoint=args.resume→accelerator="gpu" if args.gpus else "cpu", devices=args.gpus or 1»)
trainer.fit(model«→, ckpt_path=args.resume»)
`,
    },
  },
  {
    name: "moves options from SFTTrainer to its configuration",
    request: { apiChange: "trl.SFTTrainer(dataset_text_field)" },
    files: {
      "train.py": `from transformers import TrainingArguments
from trl import SFTTrainer«→\nfrom trl import SFTConfig»
args = «TrainingArguments("out"→SFTConfig("out", dataset_text_field="body", max_length=512»)
¶SFTTrainer(model, args=args«, dataset_text_field="body", max_seq_length=512→»)
`,
    },
  },
  {
    name: "keeps the defaults of the removed AdamW",
    request: ADAMW,
    files: {
      "train.py": `¶from transformers import «AdamW, →»BertModel«→\nfrom torch.optim import AdamW»
optimizer = AdamW(model.parameters(), eps=1e-8«→, weight_decay=0.0»)
`,
    },
  },
  {
    name: "is unsafe for AdamW without bias correction",
    request: ADAMW,
    applicability: "unsafe",
    files: {
      "train.py": `¶from «transformers→torch.optim» import AdamW
optimizer = AdamW(groups«, correct_bias=False→, eps=1e-6, weight_decay=0.0»)
`,
    },
  },
  {
    name: "replaces every NumPy alias outside a version check",
    request: { apiChange: "numpy.float" },
    files: {
      "train.py": `import numpy as np
¶x = np.zeros(3, «np.float→float»).astype(«np.int→int») + np.«Inf→inf»
y = np.bool if np.__version__ < "1.20" else np.object
`,
    },
  },
  {
    name: "replaces a moved module",
    request: { apiChange: "pytorch_lightning.core.lightning" },
    files: { "train.py": "¶from pytorch_lightning.core.«lightning→module» import LightningModule\n" },
  },
  {
    name: "replaces an iterator's next()",
    request: { apiChange: "torch.utils.data.dataloader._SingleProcessDataLoaderIter.next" },
    files: { "train.py": "batches = iter(loader)\n¶x, y = «batches.next()→next(batches)»\ncursor.next()\n" },
  },
  {
    name: "adds a parameter to an override",
    request: { apiChange: "transformers.Trainer.compute_loss(num_items_in_batch)" },
    files: {
      "train.py": `from transformers import Trainer
class Weighted(Trainer):
    def compute_loss(self, model, inputs, return_outputs=False«→, num_items_in_batch=None»):
        return model(**inputs).loss
class Distiller:
    def compute_loss(self, model, inputs):
        pass
¶Weighted().train()
`,
    },
  },
  {
    name: "is withheld for a removed parameter that the hook reads",
    request: { apiChange: "lightning.pytorch.LightningModule.lr_scheduler_step(optimizer_idx)" },
    outcome: "nothing",
    files: {
      "train.py": `import lightning as L
class Model(L.LightningModule):
    def lr_scheduler_step(self, scheduler, optimizer_idx, metric):
        self.schedules[optimizer_idx].step()
¶trainer.fit(Model())
`,
    },
  },
  {
    name: "removes the first two arguments",
    request: { apiChange: "lightning.pytorch.Trainer(auto_lr_find)" },
    files: {
      "train.py": "import lightning as L\n¶L.Trainer(«auto_lr_find=False, track_grad_norm=-1, →»max_epochs=3)\n",
    },
  },
  {
    name: "replaces every name of a removed module",
    request: { apiChange: "torch._six.inf" },
    files: {
      "train.py":
        "import torch\n¶from «torch._six import inf, string_classes→math import inf»\nisinstance(inf, «string_classes→str»)\n",
    },
  },
  {
    name: "follows a scheduler that is selected by name",
    request: { apiChange: "torch.optim.lr_scheduler.ReduceLROnPlateau(verbose)" },
    files: { "train.py": "from torch import optim\n¶getattr(optim.lr_scheduler, name)(optimizer«, verbose=True→»)\n" },
  },
];
