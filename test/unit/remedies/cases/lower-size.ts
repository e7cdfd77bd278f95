import { PARSER_SCRIPT } from "./precision-projects.ts";

const loaders = (size, call) => `from torch.utils.data import DataLoader
N = 32
train_loader = DataLoader(a, batch_size=N, shuffle=True)
val_loader = DataLoader(b, batch_size=${size})
¶${call}
`;

const verl = (
  budget,
  response,
) => `python -m verl.trainer.main_ppo data.train_batch_size=64 data.max_prompt_length=1000 \\
  data.max_response_length=${response} actor_rollout_ref.actor.use_dynamic_bsz=True \\
  actor_rollout_ref.actor.ppo_micro_batch_size_per_gpu=4 actor_rollout_ref.actor.ppo_max_token_len_per_gpu=${budget}
`;

const sampler = (size, count) => `SIZE = ${size}
loader = DataLoader(data, batch_size=SIZE, shuffle=True)
@torch.no_grad()
def draw_samples(count):
    ¶return net(torch.randn(count, 3, 64, 64))
draw_samples(${count})
`;

const overridden = (size, loop) => ({
  "run.yaml": `fit:\n  batch_size: ${size}\n`,
  "train.py": `parser.add_argument("--batch-size", type=int)
args = parser.parse_args()
cfg = yaml.safe_load(open("run.yaml"))
${loop}
    if given is not None:
        cfg["fit"][name] = given
¶step(DataLoader(data, batch_size=cfg["fit"]["batch_size"]))
`,
});
const COPYING_LOOPS = {
  pairs: `for name, given in (("rate", args.rate), ("batch_size", args.batch_size)):`,
  names: `for name in ["rate", "batch_size"]:\n    given = getattr(args, name)`,
};

const cropped = (size, body) => `parser.add_argument("--crop", type=int, default=${size})
args = parser.parse_args()
def fit(crop_size):
    ¶step(DataLoader(${body}, batch_size=1))
fit(crop_size=args.crop)
`;

export default [
  {
    name: "halves the batch",
    title: "Lower BATCH from 64 to 32 in train.py",
    files: {
      "train.py": `BATCH = «64→32»  # per GPU
from torch.utils.data import DataLoader
loader = DataLoader(data, batch_size=BATCH)
¶step(loader)
`,
    },
  },
  {
    name: "changes one of several overrides in an option",
    command: "python train.py --hparams=rate=0.1,batch=48,depth=3",
    rerun: "python train.py --hparams=rate=0.1,batch=24,depth=3",
    files: {
      "train.py": `hp = HParams(batch=64)\nhp.parse(args.hparams)\n¶fit(DataLoader(data, hp.batch))\n`,
    },
  },
  {
    name: "names the flag, not a variable that holds many",
    command: "bash run.sh",
    title: "Lower --batch-size from 8 to 4 in run.sh",
    files: {
      "run.sh": `FLAGS="--lr 1 --batch-size «8→4»"\npython train.py $FLAGS\n`,
      "train.py": `¶fit(DataLoader(data, args.batch_size))\n`,
    },
  },
  {
    name: "only accumulates more where that divides the batch",
    title: "Raise ACCUM_STEPS from 2 to 4 in train.py",
    files: {
      "train.py": `BATCH = 64\nACCUM_STEPS = «2→4»\n¶fit(DataLoader(data, BATCH // ACCUM_STEPS), ACCUM_STEPS)\n`,
    },
  },
  {
    name: "keeps a divided batch on the command line a multiple of its parts",
    command: "python train.py --batch-size 12",
    rerun: "python train.py --batch-size 4",
    files: {
      "train.py": `p.add_argument("--batch-size")
p.add_argument("--accum-steps", default=4)
args = p.parse_args()
args.batch_size //= args.accum_steps
¶fit(DataLoader(data, args.batch_size))
`,
    },
  },
  {
    name: "only accumulates more where a loop slices each batch",
    files: {
      "train.py": `BATCH = 8
ACCUM_STEPS = «1→2»
for rows in DataLoader(data, BATCH):
    for part in range(ACCUM_STEPS):
        ¶step(rows[part::ACCUM_STEPS])
`,
    },
  },
  {
    name: "changes both where that loop draws new batches",
    files: {
      "train.py": `BATCH = «8→4»
ACCUM_STEPS = «1→2»
batches = iter(DataLoader(data, BATCH))
for count in schedule:
    for part in range(ACCUM_STEPS):
        ¶step(next(batches), count)
`,
    },
  },
  {
    name: "changes a variable that the command gives to make",
    command: "make fit SIZE=48",
    rerun: "make fit SIZE=24",
    files: {
      Makefile: "SIZE = 8\nfit:\n\tpython train.py --batch-size=$(SIZE)\n",
      "train.py": `¶fit(DataLoader(data, args.batch_size))\n`,
    },
  },
  {
    name: "adds a flag to a recipe, and not to the variable that ends it",
    command: "make",
    files: {
      Makefile:
        "SIZE = «8→4» # per GPU\nfit:\n\t@python train.py \\\n\t  --per_device_train_batch_size $(SIZE)«→ --gradient_accumulation_steps 2»\n",
      "train.py": `HfArgumentParser(TrainingArguments)\n¶trainer.train()\n`,
    },
  },
  {
    name: "adds a flag to the command, and not to a file of arguments",
    command: "bash run.sh",
    files: {
      "run.sh": "python train.py @big.args«→ --gradient_accumulation_steps 2»\n",
      "big.args": "--per_device_train_batch_size\n«8→4»\n",
      "train.py": `HfArgumentParser(TrainingArguments)\n¶trainer.train()\n`,
    },
  },
  {
    name: "edits the file that a script copies, not the copy that ran",
    command: "bash run.sh",
    files: {
      "run.sh": `RESUME=no
if [ $RESUME = yes ] && [ -d job ]; then echo resuming; else cp -r src job; fi
python job/src/train.py
`,
      "src/train.py": "fit(DataLoader(data, «8→4»))\n",
      "job/src/train.py": "¶fit(DataLoader(data, 8))\n",
    },
  },
  {
    name: "edits a copy that is made only once",
    command: "bash run.sh",
    files: {
      "run.sh": "[ -f my.yaml ] || cp base.yaml my.yaml\ncp -n base.yaml my.yaml\npython train.py --config my.yaml\n",
      "train.py": "¶fit(DataLoader(data, cfg.batch_size))\n",
      "base.yaml": "batch_size: 8\n",
      "my.yaml": "batch_size: «8→4»\n",
    },
  },
  {
    name: "edits neither where the original has changed since it was copied",
    command: "cp base.yaml my.yaml && python train.py --config my.yaml",
    outcome: "advice",
    files: {
      "train.py": "¶fit(DataLoader(data, cfg.batch_size))\n",
      "base.yaml": "rate: 1\nbatch_size: 8\n",
      "my.yaml": "batch_size: 8\n",
    },
  },
  {
    name: "keeps a batch a multiple of the GPUs that other code divides it by",
    command: "torchrun --nproc-per-node 2 train.py --config a.yaml",
    files: {
      "train.py": "cfg.each = cfg.batch_size // world_size\n¶fit(cfg, cfg.gradient_accumulate_every)\n",
      "a.yaml": "batch_size: «6→2»\ngradient_accumulate_every: «1→3»\n",
    },
  },
  {
    name: "goes as far as the memory statistics require",
    request: { shrink: 5.5 },
    files: {
      "train.py": `BATCH = «64→8»
from torch.utils.data import DataLoader
loader = DataLoader(data, batch_size=BATCH)
¶step(loader)
`,
    },
  },
  {
    name: "lowers the evaluation batch",
    request: { phase: "evaluation" },
    files: {
      "train.py": `from torch.utils.data import DataLoader
train_loader = DataLoader(a, batch_size=8, shuffle=True)
val_loader = DataLoader(b, batch_size=«512→256»)
¶score(val_loader)
`,
    },
  },
  {
    name: "lowers the length when the batch is 1",
    files: {
      "train.py": `BATCH = 1
MAX_SEQ_LEN = «4096→2048»
data = tokens[:, :MAX_SEQ_LEN]
from torch.utils.data import DataLoader
loader = DataLoader(data, batch_size=BATCH)
¶step(loader)
`,
    },
  },
  {
    name: "keeps an image's side a multiple of 32",
    files: {
      "train.py": `BATCH = 1
IMAGE_SIZE = «1000→736»
data = Photos(IMAGE_SIZE)
from torch.utils.data import DataLoader
loader = DataLoader(data, batch_size=BATCH)
¶step(loader)
`,
    },
  },
  {
    name: "prefers an unusual number of proposals in attention",
    command: "python train.py --config-file configs/big.yaml",
    cwd: "/det",
    title: "Lower NUM_PROPOSALS from 3000 to 1500 in configs/big.yaml",
    files: {
      "det/train.py": `from detectron2.config import get_cfg
cfg = get_cfg()
cfg.merge_from_file(args.config_file)
¶self_attn(cfg)
`,
      "det/configs/big.yaml": `SOLVER:
  IMS_PER_BATCH: 2
MODEL:
  NUM_PROPOSALS: «3000→1500»
`,
    },
  },
  {
    name: "keeps a total divisible by the GPUs",
    command: "python train.py --num-gpus 4 --config-file a.yaml",
    files: {
      "train.py": `from detectron2.config import get_cfg
cfg = get_cfg()
cfg.merge_from_file(args.config_file)
¶step(cfg)
`,
      "a.yaml": `SOLVER:
  IMS_PER_BATCH: «12→4»
`,
    },
  },
  {
    name: "keeps the effective batch",
    files: {
      "train.py": `from transformers import Trainer, TrainingArguments
args = TrainingArguments(per_device_train_batch_size=«9→3», gradient_accumulation_steps=«2→6»)
¶Trainer(args=args).train()
`,
    },
  },
  {
    name: "adds accumulation where the stack has it",
    files: {
      "train.py": `from transformers import Trainer, TrainingArguments
args = TrainingArguments(«→gradient_accumulation_steps=2, »per_device_train_batch_size=«8→4»)
¶Trainer(args=args).train()
`,
    },
  },
  {
    name: "keeps DeepSpeed's three numbers consistent",
    command: "deepspeed --num_gpus 2 train.py --deepspeed_config ds.json",
    files: {
      "train.py": `import deepspeed
engine = deepspeed.initialize(args=args)
¶engine(x)
`,
      "ds.json": `{
  "train_batch_size": «14→12»,
  "train_micro_batch_size_per_gpu": «7→3»,
  "gradient_accumulation_steps": «1→2»
}
`,
    },
  },
  {
    name: "lets DeepSpeed work out the accumulation",
    command: "deepspeed --num_gpus 2 train.py --deepspeed_config ds.json",
    files: {
      "train.py": `import deepspeed
engine = deepspeed.initialize(args=args, training_data=data)
¶engine(x)
`,
      "ds.json": '{ "train_batch_size": 32, "train_micro_batch_size_per_gpu": «16→8» }\n',
    },
  },
  {
    name: "accumulates more where DeepSpeed has only a total",
    command: "deepspeed --num_gpus 2 train.py --deepspeed_config ds.json",
    files: {
      "train.py": `import deepspeed
engine = deepspeed.initialize(args=args, training_data=data)
¶engine(x)
`,
      "ds.json": '{ "train_batch_size": 32, "gradient_accumulation_steps": «2→4» }\n',
    },
  },
  {
    name: "keeps the Trainer's flags and DeepSpeed's file alike",
    command: "sh run.sh",
    files: {
      "run.sh":
        "deepspeed train.py --deepspeed ds.json --per_device_train_batch_size «4→2» --gradient_accumulation_steps «1→2»\n",
      "ds.json":
        '{ "train_micro_batch_size_per_gpu": «4→2», "gradient_accumulation_steps": «1→2», "train_batch_size": "auto" }\n',
      "train.py": `import transformers
args = transformers.HfArgumentParser(transformers.TrainingArguments).parse_args()
¶train(args)
`,
    },
  },
  {
    name: "leaves a side with no bound as it is written",
    title: "Lower IMAGE_SIZE from 1e999×2048 to 1e999×1536 in train.py",
    files: {
      "train.py": `IMAGE_SIZE = (1e999, «2048→1536»)
loader = DataLoader(Photos(IMAGE_SIZE), batch_size=1)
¶step(loader)
`,
    },
  },
  {
    name: "shrinks both sides of an image",
    title: "Lower IMAGE_SIZE from 1024×2048 to 768×1536 in train.py",
    files: {
      "train.py": `BATCH = 1
IMAGE_SIZE = («1024→768», «2048→1536»)
data = Photos(IMAGE_SIZE)
from torch.utils.data import DataLoader
loader = DataLoader(data, batch_size=BATCH)
¶step(loader)
`,
    },
  },
  {
    name: "changes both flags on the command line",
    command: "python train.py --batch-size=32 --accum-steps 2",
    rerun: "python train.py --batch-size=16 --accum-steps 4",
    title: "Lower --batch-size from 32 to 16 on the command line",
    files: {
      "train.py": `import argparse
from torch.utils.data import DataLoader
p = argparse.ArgumentParser()
p.add_argument("--batch-size", type=int, default=8)
p.add_argument("--accum-steps", type=int, default=2)
args = p.parse_args()
loader = DataLoader(data, args.batch_size)
¶step(loader, args.accum_steps)
`,
    },
  },
  {
    name: "adds a flag after the one that it changes",
    command: "python train.py --per_device_train_batch_size 8",
    rerun: "python train.py --per_device_train_batch_size 4 --gradient_accumulation_steps 2",
    files: {
      "train.py": `import transformers
args = transformers.HfArgumentParser(transformers.TrainingArguments).parse_args()
¶train(args)
`,
    },
  },
  {
    name: "edits no file for a flag on the command line",
    command: "python train.py --batch-size 32",
    rerun: "python train.py --batch-size 16",
    files: {
      "train.py": `import argparse
from torch.utils.data import DataLoader
p = argparse.ArgumentParser()
p.add_argument("--batch-size", type=int, default=8)
p.add_argument("--accum-steps", type=int, default=2)
args = p.parse_args()
loader = DataLoader(data, args.batch_size)
¶step(loader, args.accum_steps)
`,
    },
  },
  {
    name: "edits a cell",
    files: {
      "a.ipynb#cell=1": "BATCH = «64→32»\n",
      "a.ipynb#cell=2": `from torch.utils.data import DataLoader
loader = DataLoader(data, batch_size=BATCH)
¶step(loader)
`,
    },
  },
  {
    name: "is advice at a batch of 1",
    outcome: "advice",
    files: {
      "train.py": `BATCH = 1
from torch.utils.data import DataLoader
loader = DataLoader(data, batch_size=BATCH)
¶step(loader)
`,
    },
  },
  {
    name: "leaves the batch when the optimizer's state is too big",
    request: { phase: "optimizer" },
    outcome: "advice",
    files: {
      "train.py": `BATCH = 64
from torch.utils.data import DataLoader
loader = DataLoader(data, batch_size=BATCH)
¶step(loader)
`,
    },
  },
  {
    name: "knows evaluation by its loop",
    files: {
      "train.py": `from torch.utils.data import DataLoader
one = DataLoader(a, batch_size=8, shuffle=True)
two = DataLoader(b, batch_size=«512→256»)
with torch.no_grad():
    for x in two:
        ¶model(x)
`,
    },
  },
  {
    name: "finds DeepSpeed's file with no command",
    command: null,
    files: {
      "train.py": `import argparse, deepspeed
args = deepspeed.add_config_arguments(argparse.ArgumentParser()).parse_args()
¶deepspeed.initialize(args=args, model=net, training_data=data)
`,
      "zero2.json": `{ "train_micro_batch_size_per_gpu": «8→4» }\n`,
    },
  },
  {
    name: "lowers a multiple of the training batch",
    request: { phase: "evaluation" },
    files: { "train.py": loaders("«N * 16→N * 8»", "score()") },
  },
  {
    name: "splits an evaluation of the whole set",
    request: { phase: "evaluation" },
    files: { "train.py": loaders("«len(b)→32»", "score()") },
  },
  {
    name: "knows evaluation by the only loader that is passed",
    files: { "train.py": loaders("«500→250»", "run_epoch(model, val_loader)") },
  },
  {
    name: "leaves the queries of a model that is not on the stack",
    outcome: "advice",
    files: {
      "train.py": `import heads
¶step(heads.build())
`,
      "heads.py": "class Pooling:\n    n_queries: int = 256\n",
    },
  },
  {
    name: "lowers the part of a batch that the code knows by a short name",
    command: "python train.py --batch_size 256",
    files: {
      "train.py": `parser.add_argument("--batch_size", type=int, default=64)
parser.add_argument("--device_batch_size", type=int, default=«16→8»)
args = parser.parse_args()
B, L = args.device_batch_size, 10
rounds = args.batch_size // (B * ranks)
¶fit(Shards(B, L), rounds)
`,
    },
  },
  {
    name: "lowers the batch that a sampling loop names, not the training batch",
    command: "python train.py --config run.yaml",
    files: {
      "run.yaml": "train:\n  batch_size: 4\nrollout:\n  batch_size: «32→16»\n",
      "train.py": `cfg = load(args.config)
for epoch in range(9):
    for turn in range(4):
        ¶games.append(policy.play(cfg.rollout.batch_size))
    learn(games, cfg.train.batch_size).backward()
`,
    },
  },
  {
    name: "lowers verl's token budget, but not below the longest sample",
    command: "bash run.sh",
    files: { "run.sh": verl("«4000→3000»", 2000) },
  },
  {
    name: "lowers the response where the token budget holds only one sample",
    command: "bash run.sh",
    files: { "run.sh": verl(3000, "«2000→1000»") },
  },
  {
    name: "lowers the completion's length at a batch of 1",
    files: {
      "train.py": `from trl import GRPOConfig
engine = SamplingParams(max_tokens=900)
args = GRPOConfig(per_device_train_batch_size=1, max_completion_length=«800→400»)
¶trainer.train()
`,
    },
  },
  {
    name: "leaves the batch alone for a failure in drawing a fixed number of samples",
    outcome: "advice",
    title: "Draw fewer samples at once",
    files: { "train.py": sampler(32, 100) },
  },
  {
    name: "lowers the batch where it is also the number of samples",
    files: { "train.py": sampler("«32→16»", "loader.batch_size") },
  },
  ...Object.entries(COPYING_LOOPS).flatMap(([kind, loop]) => [
    {
      name: `changes a flag that a loop over ${kind} copies into the configuration`,
      command: "python train.py --batch-size 48",
      rerun: "python train.py --batch-size 24",
      files: overridden(16, loop),
    },
    { name: `changes the file where a loop over ${kind} has no flag to copy`, files: overridden("«16→8»", loop) },
  ]),
  { name: "lowers a crop that a function uses", files: { "train.py": cropped("«256→192»", "Tiles(crop_size)") } },
  {
    name: "leaves a crop that its function ignores",
    outcome: "advice",
    files: { "train.py": cropped(256, "Tiles()") },
  },
  {
    name: "keeps a sampling batch a multiple of the training batch, where the code asserts that",
    command: "python train.py --config run.yaml",
    outcome: "advice",
    files: {
      "run.yaml": "train:\n  batch_size: 4\nrollout:\n  batch_size: 4\n",
      "train.py": `cfg = load(args.config)
assert cfg.rollout.batch_size % cfg.train.batch_size == 0
for turn in range(4):
    ¶games.append(policy.play(cfg.rollout.batch_size))
`,
    },
  },
  {
    name: "with no command, reads a shell script from the root where its path to the program starts there",
    command: null,
    files: {
      "jobs/go.sh": "python fit/main.py --config plans/b.yaml\n",
      "plans/a.yaml": "batch_size: 8\n",
      "plans/b.yaml": "batch_size: «8→4»\n",
      "fit/main.py": `cfg = yaml.safe_load(open(args.config))\n¶step(DataLoader(data, batch_size=cfg["batch_size"]))\n`,
    },
  },
  {
    name: "lowers the micro batch, not a total that the loop counts with",
    command: "python train.py --config run.yaml",
    files: {
      "run.yaml": "batch_size: 64\nmicro_batch_size: «8→4»\n",
      "train.py": `cfg = load(args.config)
for turn in range(4):
    ¶learner.update()
    seen += cfg.batch_size
`,
    },
  },
  {
    name: "lowers a height and a width together",
    title: "Lower --height and --width from 512×384 to 384×288 in train.py",
    files: {
      "train.py": `parser.add_argument("--height", type=int, default=«512→384»)
parser.add_argument("--width", type=int, default=«384→288»)
args = parser.parse_args()
data = Photos(resize_to(args.height), fit(args.width))
¶step(DataLoader(data, batch_size=1))
`,
    },
  },
  {
    name: "leaves the height and width of a figure",
    outcome: "advice",
    files: {
      "train.py": `figure.update_layout(height=600, width=800)
¶step(DataLoader(Photos(resize_all(files)), batch_size=1))
`,
    },
  },
  {
    name: "leaves a height and a width that nothing resizes to",
    outcome: "advice",
    files: {
      "train.py": `IMG_HEIGHT = 512
IMG_WIDTH = 512
net = Net(IMG_HEIGHT, IMG_WIDTH)
¶step(DataLoader(data, batch_size=1))
`,
    },
  },
  {
    name: "leaves the training length where evaluation fails",
    command: "bash go.sh",
    outcome: "advice",
    files: {
      "go.sh": "python train.py --train_max_seq_length 256\n",
      "train.py": `val_loader = DataLoader(data, batch_size=1)
for batch in val_loader:
    ¶net(batch)
`,
    },
  },
  {
    name: "lowers the size of the parts that the failing function splits a batch into",
    files: {
      "train.py": `parser.add_argument("--batch", type=int, default=64)
parser.add_argument("--batch-gpu", type=int, default=«16→8»)
args = parser.parse_args()
for images in DataLoader(data, batch_size=args.batch):
    for part in images.split(args.batch_gpu):
        ¶net(part).backward()
`,
    },
  },
  {
    name: "halves a limit on pixels at the first factor of a shell's product",
    command: "bash go.sh",
    files: {
      "go.sh":
        "python train.py --batch_size 1 --max_length 8192 --min_pixels $((64 * 32 * 32)) --max_pixels=$((«800→400» * 32 * 32))\n",
      "train.py": "¶trainer.train()\n",
    },
  },
  {
    name: "halves a limit on pixels that is a product in the code",
    files: { "train.py": "reader = Processor(name, max_pixels=«100 * 32 * 32→51200»)\n¶trainer.train()\n" },
  },
  {
    name: "keeps the limit on pixels above their minimum",
    outcome: "advice",
    files: { "train.py": "reader = Processor(name, min_pixels=60000, max_pixels=100000)\n¶trainer.train()\n" },
  },
  {
    name: "adds no flag by rewriting a product that it changes",
    command: "python train.py --per_device_train_batch_size $((4 * 8))",
    rerun: "python train.py --per_device_train_batch_size $((2 * 8))",
    files: { "train.py": "HfArgumentParser(TrainingArguments)\n¶trainer.train()\n" },
  },
  {
    name: "lowers the first factor of a product on the command line",
    command: "python train.py --batch_size $((4 * 8))",
    rerun: "python train.py --batch_size $((2 * 8))",
    files: { "train.py": "¶trainer.train()\n" },
  },

  ...["nn.BatchNorm1d(8)", "Block(norm=nn.BatchNorm2d)"].map((layer) => ({
    name: `offers no batch of 1 to ${layer}`,
    outcome: "advice",
    title: "Lower the input size, not the batch size",
    files: {
      "train.py": "import layers\nloader = DataLoader(data, batch_size=2)\n¶step()\n",
      "layers.py": `norm = ${layer}\n`,
    },
  })),
  {
    name: "stops at 2 for BatchNorm, however large the shortage",
    applicability: "safe",
    request: { shrink: 16 },
    files: { "train.py": "norm = nn.BatchNorm2d(8)\nloader = DataLoader(data, batch_size=«8→2»)\n¶step()\n" },
  },
  {
    name: "offers a batch of 1 where BatchNorm is only tested for",
    applicability: "safe",
    files: {
      "train.py": "skip = isinstance(m, nn.BatchNorm2d)\nloader = DataLoader(data, batch_size=«2→1»)\n¶step()\n",
    },
  },
  {
    name: "is unsafe at a batch of 1 for a library's BatchNorm architecture",
    applicability: "unsafe",
    files: { "train.py": "model = models.resnet50()\nloader = DataLoader(data, batch_size=«2→1»)\n¶step()\n" },
  },
  {
    name: "drops a last batch that BatchNorm1d could reject",
    applicability: "safe",
    files: {
      "train.py":
        "norm = nn.BatchNorm1d(8)\nloader = DataLoader(data, batch_size=«64→32», shuffle=True«→, drop_last=True»)\n¶step()\n",
    },
  },
  {
    name: "is unsafe where a flag leaves BatchNorm1d's last batch unprotected",
    applicability: "unsafe",
    command: "python train.py --batch-size 64",
    rerun: "python train.py --batch-size 32",
    files: {
      "train.py": `p.add_argument("--batch-size", type=int)
args = p.parse_args()
norm = nn.BatchNorm1d(8)
loader = DataLoader(data, batch_size=args.batch_size)
¶step()
`,
    },
  },
  {
    name: "raises the accumulation in Accelerate's YAML too",
    applicability: "safe",
    command: "accelerate launch --config_file a.yaml train.py",
    files: {
      "train.py":
        'options = TrainingArguments("out", per_device_train_batch_size=«8→4», gradient_accumulation_steps=«2→4»)\n¶fit(options)\n',
      "a.yaml": "deepspeed_config:\n  gradient_accumulation_steps: «2→4»\n",
    },
  },
  {
    name: "raises the Trainer's default accumulation together with DeepSpeed's",
    applicability: "safe",
    files: {
      "train.py":
        'options = TrainingArguments("out", «→gradient_accumulation_steps=2, »per_device_train_batch_size=«8→4», deepspeed="ds.json")\n¶fit(options)\n',
      "ds.json": '{"gradient_accumulation_steps": «1→2», "zero_optimization": {"stage": 2}}\n',
    },
  },
  {
    name: "raises the accumulation in a DeepSpeed dictionary too",
    applicability: "safe",
    files: {
      "train.py": `engine = {"gradient_accumulation_steps": «2→4», "zero_optimization": {"stage": 2}}
options = TrainingArguments("out", per_device_train_batch_size=«8→4», gradient_accumulation_steps=«2→4», deepspeed=engine)
¶fit(options)
`,
    },
  },
  {
    name: "changes DeepSpeed's copies of flags on the command line",
    applicability: "safe",
    command: "deepspeed train.py --per_device_train_batch_size 8 --gradient_accumulation_steps 2 --deepspeed ds.json",
    rerun: "deepspeed train.py --per_device_train_batch_size 4 --gradient_accumulation_steps 4 --deepspeed ds.json",
    files: {
      "train.py": PARSER_SCRIPT,
      "ds.json": '{"train_micro_batch_size_per_gpu": «8→4», "gradient_accumulation_steps": «2→4»}\n',
    },
  },
  {
    name: "is unsafe when it truncates sequences",
    applicability: "unsafe",
    files: {
      "train.py": "MAX_LENGTH = «512→256»\nloader = DataLoader(encode(data, MAX_LENGTH), batch_size=1)\n¶step()\n",
    },
  },

  {
    name: "adds the accumulation flag that DeepSpeed's copy must match",
    applicability: "safe",
    command: "sh run.sh",
    files: {
      "run.sh":
        "deepspeed train.py --deepspeed ds.json --per_device_train_batch_size «8→4» --seed 1«→ --gradient_accumulation_steps 2»\n",
      "train.py": PARSER_SCRIPT,
      "ds.json": '{"gradient_accumulation_steps": «1→2», "zero_optimization": {"stage": 2}}\n',
    },
  },
  {
    name: "raises the accumulation flags of both the launcher and the script",
    applicability: "safe",
    command: "sh run.sh",
    files: {
      "run.sh":
        "accelerate launch --use_deepspeed --gradient_accumulation_steps «2→4» train.py --per_device_train_batch_size «8→4» --gradient_accumulation_steps «2→4»\n",
      "train.py": PARSER_SCRIPT,
    },
  },
  {
    name: "states the provenance of a value that passes through a flag",
    applicability: "safe",
    command: "bash run.sh",
    provenance: "run.sh:1 BS=128 → --batch-size → DataLoader at train.py:5",
    files: {
      "run.sh": "BS=«128→64»\npython train.py --batch-size $BS\n",
      "train.py": `import argparse
parser = argparse.ArgumentParser()
parser.add_argument("--batch-size", type=int, default=8)
args = parser.parse_args()
loader = DataLoader(data, batch_size=args.batch_size)
¶fit(loader)
`,
    },
  },
  {
    name: "states that no batch size is defined",
    outcome: "advice",
    unknownReason: "not-found",
    files: { "train.py": "¶fit(model)\n" },
  },
  {
    name: "states that the batch size cannot be traced",
    outcome: "advice",
    unknownReason: "unsupported-syntax",
    files: { "train.py": "from tuner import probe\nloader = DataLoader(data, batch_size=probe())\n¶fit(loader)\n" },
  },
  ...[
    [{ phase: "backward", demandRatio: 1.05 }, 32],
    [{ phase: "backward", demandRatio: 1.5 }, 16],
    [{ phase: "forward", demandRatio: 1.05 }, 16],
    [{ phase: "forward", demandRatio: 3 }, 8],
  ].map(([request, batchSize]) => ({
    name: `lowers 64 to ${batchSize} for a ${request.phase} failure at ${request.demandRatio} times the memory`,
    request,
    files: { "train.py": `loader = DataLoader(data, batch_size=«64→${batchSize}»)\n¶step()\n` },
  })),
  ...[
    ["below the free memory", { vllmReservation: "too-large", freeFraction: 0.4 }, "0.9→0.35"],
    ["upwards for a cache that is too small", { vllmReservation: "too-small" }, "0.3→0.45"],
  ].map(([name, request, change]) => ({
    name: `changes vLLM's reservation ${name}`,
    request,
    files: { "train.py": `FRACTION = «${change}»\n¶engine = LLM(name, gpu_memory_utilization=FRACTION)\n` },
  })),
];
