import { FLOAT16_FAILURE, FLOAT16_WEIGHTS, PARSER_SCRIPT } from "./precision-projects.ts";

export default [
  {
    name: "changes the constant that autocast receives",
    files: {
      "train.py":
        'import torch\nDTYPE = torch.«float16→bfloat16»\nwith torch.autocast("cuda", dtype=DTYPE):\n    ¶step()\n',
    },
  },
  {
    name: "changes autocast's type",
    files: {
      "train.py": `import torch
with torch.autocast("cuda", dtype=torch.«float16→bfloat16»):
    ¶step()
`,
    },
  },
  {
    name: "gives autocast a type",
    files: {
      "train.py": `from torch.cuda.amp import autocast«→
import torch»
with autocast(«→dtype=torch.bfloat16»):
    ¶step()
`,
    },
  },
  {
    name: "renames Transformers' argument",
    library: ["transformers/trainer.py"],
    files: {
      "train.py": `from transformers import Trainer, TrainingArguments
args = TrainingArguments(«fp16→bf16»=True)
¶Trainer(args=args).train()
`,
    },
  },
  {
    name: "swaps two switches",
    files: {
      "train.py": `from transformers import Trainer, TrainingArguments
args = TrainingArguments(fp16=«True→False», bf16=«False→True»)
¶Trainer(args=args).train()
`,
    },
  },
  {
    name: "is not for an old GPU",
    log: ["device: Tesla V100-SXM2"],
    outcome: "nothing",
    files: {
      "train.py": `import torch
with torch.autocast("cuda"):
    ¶step()
`,
    },
  },

  {
    name: "is unsafe when the log names no GPU",
    applicability: "unsafe",
    files: { "train.py": 'with torch.autocast("cuda", dtype=torch.«float16→bfloat16»):\n    ¶step()\n' },
  },
  {
    name: "moves the flag and DeepSpeed's section together",
    applicability: "safe",
    log: ["GPU 0: NVIDIA A100-SXM4-80GB"],
    command: "bash run.sh",
    files: {
      "run.sh": "deepspeed train.py --«fp16→bf16» --deepspeed ds.json\n",
      "train.py": PARSER_SCRIPT,
      "ds.json": '{«→"bf16": {"enabled": true},»"fp16": {"enabled": «true→false», "loss_scale": 0}}\n',
    },
  },
  {
    name: "turns off DeepSpeed's fp16 where the arguments request bf16",
    request: FLOAT16_FAILURE,
    command: "deepspeed train.py --bf16 --deepspeed ds.json",
    files: {
      "train.py": PARSER_SCRIPT,
      "ds.json": '{"fp16": {"enabled": «true→false»}, "bf16": {"enabled": «false→true»}}\n',
    },
  },
  {
    name: "changes Accelerate's YAML too",
    command: "accelerate launch --config_file a.yaml train.py",
    files: {
      "train.py": 'options = TrainingArguments("out", «fp16→bf16»=True)\n¶Trainer(model, options).train()\n',
      "a.yaml": "mixed_precision: «fp16→bf16»\n",
    },
  },
  {
    name: "does not rename the project's own variable",
    library: ["transformers/trainer.py"],
    files: {
      "train.py":
        'fp16 = «True→False»\noptions = TrainingArguments("out", «→bf16=True, »fp16=fp16)\n¶Trainer(model, options).train()\n',
    },
  },
  {
    name: "makes float16 weights bfloat16 under a Trainer",
    request: FLOAT16_WEIGHTS,
    files: {
      "train.py":
        'model = AutoModel.from_pretrained(name, dtype=torch.«float16→bfloat16»)\n¶Trainer(model, TrainingArguments("out", «fp16→bf16»=True)).train()\n',
    },
  },
  {
    name: "makes float16 weights float32 under the project's own GradScaler",
    request: FLOAT16_WEIGHTS,
    files: {
      "train.py":
        'model.«half→float»()\nscaler = GradScaler()\nwith torch.autocast("cuda", dtype=torch.«float16→bfloat16»):\n    ¶step()\n',
    },
  },
];
