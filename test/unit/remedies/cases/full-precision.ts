import { FLOAT16_FAILURE, FLOAT16_WEIGHTS, PARSER_SCRIPT } from "./precision-projects.ts";

export default [
  {
    name: "turns off a switch with no usual name that autocast takes",
    command: "python train.py --config a.yaml",
    files: {
      "train.py": "with autocast(enabled=cfg.optim.low_precision):\n    ¶step()\n",
      "a.yaml": "optim:\n  low_precision: «true→false»\n",
    },
  },
  {
    name: "leaves a switch for the device alone",
    files: { "train.py": "use_gpu = True\nwith autocast(enabled=«use_gpu→False»):\n    ¶step()\n" },
  },
  {
    name: "leaves no empty line in a file of arguments",
    command: "python train.py @args.txt",
    files: {
      "args.txt": "--lr\n0.1\n«--amp\n→»--epochs\n3\n",
      "train.py": `p.add_argument("--amp", action="store_true")\n¶fit(p.parse_args())\n`,
    },
  },
  {
    name: "turns off the switch of the chosen configuration, not its namesake",
    files: {
      "train.py": `import small, large
cfg = {"small": small.cfg, "large": large.cfg}["large"]
with torch.autocast("cuda", enabled=cfg["use_amp"]):
    ¶step()
`,
      "small.py": "cfg = dict(use_amp=True)\n",
      "large.py": "cfg = dict(use_amp=«True→False»)\n",
    },
  },
  {
    name: "turns autocast off",
    title: "Turn off autocast in train.py",
    files: {
      "train.py": `import torch
with torch.autocast("cuda", torch.float16«→, enabled=False»):
    ¶step()
`,
    },
  },
  {
    name: "replaces a computed condition",
    files: {
      "train.py": `from torch.cuda import amp
gpu = device.type != "cpu"
with amp.autocast(«gpu→False»):
    ¶step()
`,
    },
  },
  {
    name: "drops the flag in a script",
    command: "sh run.sh",
    files: {
      "run.sh": "python train.py« --amp→»\n",
      "train.py": `import argparse, torch
p = argparse.ArgumentParser()
p.add_argument("--amp", action="store_true")
args = p.parse_args()
with torch.autocast("cuda", enabled=args.amp):
    ¶step()
`,
    },
  },
  {
    name: "drops the flag on the command line",
    command: "python train.py --amp",
    rerun: "python train.py",
    files: {
      "train.py": `import argparse, torch
p = argparse.ArgumentParser()
p.add_argument("--amp", action="store_true")
args = p.parse_args()
with torch.autocast("cuda", enabled=args.amp):
    ¶step()
`,
    },
  },
  {
    name: "uses Lightning's word",
    files: {
      "train.py": `from lightning import Trainer
¶Trainer(precision="«16-mixed→32-true»").fit(m)
`,
    },
  },
  {
    name: "uses Accelerate's word",
    files: {
      "train.py": `from accelerate import Accelerator
a = Accelerator(mixed_precision="«fp16→no»")
with a.autocast():
    ¶step()
`,
    },
  },
  {
    name: "undoes casts, and leaves comparisons",
    files: {
      "train.py": `import torch
model.«half→float»()
if x.dtype == torch.float16: pass
¶model(x.to(torch.«float16→float32»))
`,
    },
  },
  {
    name: "changes mmengine's wrapper",
    command: "python train.py a.py",
    files: {
      "train.py": `from mmengine.config import Config
cfg = Config.fromfile(args.config)
¶train(cfg)
`,
      "a.py": "optim_wrapper = dict(type='«Amp→»OptimWrapper'«, loss_scale=512→»)\n",
    },
  },
  {
    name: "leaves autocast that is off",
    outcome: "advice",
    files: {
      "train.py": `import argparse, torch
p = argparse.ArgumentParser()
p.add_argument("--amp", action="store_true")
args = p.parse_args()
with torch.autocast("cuda", enabled=args.amp):
    ¶step()
`,
    },
  },
  {
    name: "leaves a cast that did not run",
    outcome: "advice",
    files: {
      "train.py": `HALF = False
if HALF:
    model.half()
¶step()
`,
    },
  },
  {
    name: "does not pick one branch of a choice",
    files: {
      "train.py": `import torch
dtype = "bfloat16" if new else "float16"
with torch.autocast("cuda", dtype=TYPES[dtype]«→, enabled=False»):
    ¶step()
`,
    },
  },
  {
    name: "sets Keras's policy",
    files: {
      "train.py": `keras.mixed_precision.set_global_policy("«mixed_float16→float32»")
¶model.fit()
`,
    },
  },
  {
    name: "says nothing in a float32 run",
    request: { onlyIfFound: true },
    outcome: "nothing",
    files: { "train.py": "¶step()\n" },
  },
  {
    name: "passes over a switch that only evaluation obeys",
    files: {
      "train.py": `import torch, score
cuda = device.type != "cpu"
with torch.cuda.amp.autocast(enabled=«cuda→False»):
    ¶out = model(x)
score.run(model)
`,
      "score.py": `def run(model, half_precision=True):
    if half_precision:
        model.half()
`,
    },
  },
  {
    name: "changes the setting that chose the project's own autocast",
    files: {
      "train.py": `import argparse
p = argparse.ArgumentParser()
p.add_argument("--precision", default=«"amp"→"fp32"»)
args = p.parse_args()
autocast = choose_context(args.precision)
with autocast():
    ¶out = model(x)
`,
    },
  },
  {
    name: "passes no argument to a wrapper that may take none",
    outcome: "advice",
    files: {
      "train.py": `import torch
autocast = lambda: make_context()
with autocast():
    ¶out = model(x)
`,
    },
  },
  {
    name: "lowers Apex's level",
    files: {
      "train.py": `from apex import amp
model, optimizer = amp.initialize(model, optimizer, opt_level=«"O1"→"O0"»)
¶out = model(x)
`,
    },
  },
  {
    name: "takes out mmcv's section",
    command: "python train.py small.py",
    files: {
      "train.py": "cfg = Config.fromfile(args.config)\n¶train_detector(model, cfg)\n",
      "small.py": "fp16 = «dict(loss_scale=512.0)→None»\n",
    },
  },
  {
    name: "also loads the weights in float32, which the switch alone would leave in half precision",
    files: {
      "train.py": `model = AutoModel.from_pretrained(name, torch_dtype=torch.«float16→float32»)
options = TrainingArguments(fp16=«True→False»)
¶Trainer(model, options).train()
`,
    },
  },
  {
    name: "leaves the type of a quantized model and of a frozen part",
    files: {
      "train.py": `model = AutoModel.from_pretrained(name, torch_dtype=torch.float16, load_in_4bit=True)
judge = AutoModel.from_pretrained(other, torch_dtype=torch.float16)
options = TrainingArguments(fp16=«True→False»)
¶Trainer(model, options).train()
`,
    },
  },
  {
    name: "takes out a flag of type=bool, which reads False as true",
    command: "python train.py --amp True --seed 1",
    rerun: "python train.py --seed 1",
    files: {
      "train.py": `parser.add_argument("--amp", type=bool, default=False)
args = parser.parse_args()
with torch.autocast("cuda", enabled=args.amp):
    ¶out = model(x)
`,
    },
  },
  ...["--amp False", "--amp=True", "\\\n  --amp True"].map((flag) => ({
    name: `takes ${JSON.stringify(flag)} out of a script, where its type is bool`,
    command: "bash go.sh",
    files: {
      "go.sh": `python train.py« ${flag}→» \\\n  --seed 1\n`,
      "train.py": `parser.add_argument("--amp", type=bool, default=False)
args = parser.parse_args()
with torch.autocast("cuda", enabled=args.amp):
    ¶out = model(x)
`,
    },
  })),
  {
    name: "turns off autocast where no word can turn a flag of type=bool off",
    command: "python train.py --amp True",
    files: {
      "train.py": `parser.add_argument("--amp", type=bool, default=True)
args = parser.parse_args()
with torch.autocast("cuda", enabled=«args.amp→False»):
    ¶out = model(x)
`,
    },
  },

  {
    name: "changes a flag together with its copy in DeepSpeed's file",
    applicability: "safe",
    request: FLOAT16_FAILURE,
    command: "bash run.sh",
    files: {
      "run.sh": "deepspeed train.py --fp16 «True→False» --deepspeed conf/z2.json\n",
      "train.py": PARSER_SCRIPT,
      "conf/z2.json": '{"fp16": {"enabled": «true→false»}, "bf16": {"enabled": "auto"}}\n',
    },
  },
  {
    name: "changes DeepSpeed's copy of a flag on the command line",
    applicability: "safe",
    command: "deepspeed train.py --fp16 --deepspeed ds.json",
    rerun: "deepspeed train.py --deepspeed ds.json",
    title: "Turn off --fp16 on the command line and in ds.json",
    files: { "train.py": PARSER_SCRIPT, "ds.json": '{"fp16": {"enabled": «true→false»}}\n' },
  },
  {
    name: "leaves DeepSpeed's auto value",
    applicability: "safe",
    command: "bash run.sh",
    files: {
      "run.sh": "deepspeed train.py« --fp16→» --deepspeed ds.json\n",
      "train.py": PARSER_SCRIPT,
      "ds.json": '{"fp16": {"enabled": "auto"}}\n',
    },
  },
  {
    name: "is unsafe when DeepSpeed's file is missing",
    applicability: "unsafe",
    command: "bash run.sh",
    files: { "run.sh": "deepspeed train.py« --fp16→» --deepspeed ds.json\n", "train.py": PARSER_SCRIPT },
  },
  {
    name: "changes a DeepSpeed dictionary together with the argument",
    applicability: "safe",
    files: {
      "train.py": `engine = {"fp16": {"enabled": «True→False»}, "zero_optimization": {"stage": 2}}
options = TrainingArguments("out", fp16=«True→False», deepspeed=engine)
¶Trainer(model, options).train()
`,
    },
  },
  {
    name: "follows Accelerate's YAML to DeepSpeed's file",
    applicability: "safe",
    command: "accelerate launch --config_file a.yaml train.py",
    files: {
      "train.py": 'options = TrainingArguments("out", fp16=«True→False»)\n¶Trainer(model, options).train()\n',
      "a.yaml": "deepspeed_config:\n  deepspeed_config_file: z.json\n",
      "z.json": '{"fp16": {"enabled": «true→false»}}\n',
    },
  },
  {
    name: "changes a YAML file of training arguments and the DeepSpeed file that it names",
    command: "llamafactory-cli train sft.yaml",
    files: {
      "sft.yaml": "per_device_train_batch_size: 2\nfp16: «true→false»\ndeepspeed: z.json\n",
      "z.json": '{"fp16": {"enabled": «true→false»}}\n',
    },
  },
  {
    name: "turns off mixed_precision in Accelerate's YAML too",
    applicability: "safe",
    command: "accelerate launch --config_file=a.yaml train.py",
    files: {
      "train.py": 'options = TrainingArguments("out", fp16=«True→False»)\n¶Trainer(model, options).train()\n',
      "a.yaml": 'mixed_precision: «fp16→"no"»\n',
    },
  },
  {
    name: "turns off the launcher's flag and Accelerator's argument",
    applicability: "safe",
    command: "sh run.sh",
    files: {
      "run.sh": "accelerate launch --mixed_precision «fp16→no» train.py\n",
      "train.py": 'a = Accelerator(mixed_precision="«fp16→no»")\n¶step()\n',
    },
  },
  {
    name: "is unsafe when Accelerate reads its default configuration",
    applicability: "unsafe",
    command: "accelerate launch train.py",
    files: { "train.py": 'options = TrainingArguments("out", fp16=«True→False»)\n¶Trainer(model, options).train()\n' },
  },
  {
    name: "keeps TRL from enabling bf16",
    applicability: "safe",
    files: {
      "train.py": "from trl import DPOConfig\noptions = DPOConfig(«→bf16=False, »fp16=«True→False»)\n¶fit(options)\n",
    },
  },
  {
    name: "keeps TRL from enabling bf16 when it reads flags",
    command: "sh run.sh",
    files: {
      "run.sh": "python train.py --output_dir out« --fp16→ --bf16 False»\n",
      "train.py": "from trl import SFTConfig, TrlParser\n¶fit(TrlParser(SFTConfig).parse_args_and_config())\n",
    },
  },
  {
    name: "keeps TRL from enabling bf16 on the command line",
    command: "python train.py --output_dir out --fp16",
    rerun: "python train.py --output_dir out --bf16 False",
    files: { "train.py": "from trl import SFTConfig, TrlParser\n¶fit(TrlParser(SFTConfig).parse_args_and_config())\n" },
  },
  {
    name: "keeps TRL from enabling bf16 when it reads a YAML file",
    command: "python train.py --config sft.yaml",
    files: {
      "sft.yaml": "fp16: «true→false»\n«→bf16: false\n»",
      "train.py": "from trl import SFTConfig, TrlParser\n¶fit(TrlParser(SFTConfig).parse_args_and_config())\n",
    },
  },
  {
    name: "leaves bf16 on when float16 failed",
    request: FLOAT16_FAILURE,
    outcome: "advice",
    files: { "train.py": 'options = TrainingArguments("out", bf16=True)\n¶Trainer(model, options).train()\n' },
  },
  {
    name: "leaves a bfloat16 autocast on when float16 failed",
    request: FLOAT16_FAILURE,
    outcome: "advice",
    files: { "train.py": 'with torch.autocast("cuda", dtype=torch.bfloat16):\n    ¶step()\n' },
  },
  {
    name: "casts the optimized module and not the frozen one",
    applicability: "safe",
    request: FLOAT16_WEIGHTS,
    files: {
      "train.py": `import torch
weight_dtype = torch.float32
if accelerator.mixed_precision == "fp16":
    weight_dtype = torch.float16
vae.to(device, dtype=weight_dtype)
unet.to(device, dtype=«weight_dtype→torch.float32»)
optimizer = torch.optim.AdamW(unet.parameters())
¶scaler.step(optimizer)
`,
    },
  },
  {
    name: "casts a module that is built and halved in one expression",
    applicability: "safe",
    request: FLOAT16_WEIGHTS,
    files: {
      "train.py": `teacher = Big().cuda().half()
student = Small().cuda().«half→float»()
for p in teacher.parameters(): p.requires_grad = False
optimizer = SGD(student.parameters(), lr=0.1)
¶scaler.step(optimizer)
`,
    },
  },
  {
    name: "gives Transformers 5 a dtype",
    applicability: "safe",
    request: FLOAT16_WEIGHTS,
    log: ["Loading weights: 100%"],
    files: {
      "train.py": `from transformers import AutoModel, AutoTokenizer«→
import torch»
tokenizer = AutoTokenizer.from_pretrained(name)
encoder = AutoModel.from_pretrained(name«→, dtype=torch.float32»)
¶Trainer(model=encoder, args=TrainingArguments("out", fp16=True)).train()
`,
    },
  },
  {
    name: "replaces the auto dtype",
    applicability: "safe",
    request: FLOAT16_WEIGHTS,
    files: {
      "train.py":
        'import torch\nmodel = AutoModel.from_pretrained(name, torch_dtype=«"auto"→torch.float32»)\n¶fit(model)\n',
    },
  },
  {
    name: "is unsafe where the cast reaches an adapter's frozen base",
    applicability: "unsafe",
    request: FLOAT16_WEIGHTS,
    files: {
      "train.py":
        "model = AutoModel.from_pretrained(name, dtype=torch.«float16→float32»)\n¶fit(get_peft_model(model, lora))\n",
    },
  },
  {
    name: "does not hide float16 weights by turning the scaler off",
    outcome: "advice",
    request: FLOAT16_WEIGHTS,
    files: { "train.py": "use_amp = True\nwith autocast(enabled=use_amp):\n    ¶step(load())\n" },
  },
  {
    name: "loads float32 with the keyword that both major versions accept",
    applicability: "safe",
    files: {
      "train.py": `import torch
model = AutoModel.from_pretrained(name«→, torch_dtype=torch.float32»)
¶Trainer(model, TrainingArguments("out", bf16=«True→False»)).train()
`,
    },
  },
  {
    name: "adds no dtype for a float32 checkpoint",
    applicability: "safe",
    files: {
      "base/config.json": '{"dtype": "float32"}\n',
      "train.py": `model = AutoModel.from_pretrained("base")
¶Trainer(model, TrainingArguments("out", bf16=«True→False»)).train()
`,
    },
  },
  {
    name: "overrides a float16 checkpoint in a run without mixed precision",
    applicability: "safe",
    files: {
      "base/config.json": '{"torch_dtype": "float16"}\n',
      "train.py":
        'import torch\nmodel = AutoModel.from_pretrained("base"«→, torch_dtype=torch.float32»)\n¶fit(model)\n',
    },
  },
  {
    name: "casts the weights when it turns autocast off",
    applicability: "safe",
    files: { "train.py": 'model.«half→float»()\nwith torch.autocast("cuda"«→, enabled=False»):\n    ¶model(x)\n' },
  },
  {
    name: "is unsafe while an input is still cast to half precision",
    applicability: "unsafe",
    files: { "train.py": 'with torch.autocast("cuda"«→, enabled=False»):\n    ¶model(x.half())\n' },
  },

  {
    name: "leaves a cast for export after training",
    applicability: "safe",
    files: {
      "train.py":
        '¶Trainer(model, TrainingArguments("out", fp16=«True→False»)).train()\nmodel.half()\nmodel.save_pretrained("final")\n',
    },
  },
  {
    name: "is unsafe while a dtype flag still selects float16",
    applicability: "unsafe",
    command: "sh run.sh",
    files: { "run.sh": "python train.py --torch_dtype float16 --fp16 «True→False»\n", "train.py": PARSER_SCRIPT },
  },
];
