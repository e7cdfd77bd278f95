export default [
  {
    name: "changes both training loaders that one step reads",
    files: {
      "train.py": `train_a = DataLoader(a, num_workers=«2→0»)
train_b = DataLoader(b, num_workers=«3→0»)
¶for x, y in zip(train_a, train_b):
    step(x, y)
`,
    },
  },
  {
    name: "handles the arguments that need workers",
    title: "Set num_workers=0 in train.py",
    files: {
      "train.py": `from torch.utils.data import DataLoader
loader = DataLoader(
    data,
    num_workers=«8→0»,
«    prefetch_factor=4,
→»    persistent_workers=«True→False»,
    «timeout=5,  →»# a slow disk
)
¶for x in loader: pass
`,
    },
  },
  {
    name: "removes neighbours on one line",
    files: {
      "train.py": `from torch.utils.data import DataLoader
N = «4→0»
loader = DataLoader(data, num_workers=N«, prefetch_factor=2, multiprocessing_context="spawn"→»)
¶for x in loader: pass
`,
    },
  },
  {
    name: "leaves arguments that follow the count",
    files: {
      "train.py": `from torch.utils.data import DataLoader
N = «4→0»
loader = DataLoader(data, num_workers=N, persistent_workers=N > 0)
¶for x in loader: pass
`,
    },
  },
  {
    name: "repairs every loader that shares the count",
    files: {
      "train.py": `from torch.utils.data import DataLoader
N = «4→0»
loader = DataLoader(data, shuffle=True, num_workers=N)
val_loader = DataLoader(val, num_workers=N«, prefetch_factor=2→»)
¶for x in loader: pass
`,
    },
  },
  {
    name: "replaces a computed count",
    files: {
      "train.py": `from torch.utils.data import DataLoader
loader = DataLoader(data, num_workers=«os.cpu_count() // 2→0»)
¶for x in loader: pass
`,
    },
  },
  {
    name: "replaces a count that cannot reach 0",
    files: {
      "train.py": `from torch.utils.data import DataLoader
N = 4
loader = DataLoader(data, num_workers=«max(1, N)→0»)
¶for x in loader: pass
`,
    },
  },
  {
    name: "takes out a flag that needs workers",
    command: "sh run.sh",
    files: {
      "run.sh": `python train.py --dataloader_num_workers «4→0»« \\
  --dataloader_prefetch_factor 2→» \\
  --seed 1
`,
      "train.py": `import transformers
args = transformers.HfArgumentParser(transformers.TrainingArguments).parse_args()
¶train(args)
`,
    },
  },
  {
    name: "edits unpacked options",
    files: {
      "train.py": `from torch.utils.data import DataLoader
options = {"num_workers": «4→0»«, "prefetch_factor": 2→»}
loader = DataLoader(data, **options)
¶for x in loader: pass
`,
    },
  },
  {
    name: "edits the loader that was being read",
    files: {
      "train.py": `from torch.utils.data import DataLoader
loader = DataLoader(data, shuffle=True, num_workers=4)
val_loader = DataLoader(val, num_workers=«2→0»)
¶for x in val_loader: pass
`,
    },
  },
  {
    name: "removes a choice that ignores the count",
    files: {
      "train.py": `from torch.utils.data import DataLoader
loader = DataLoader(data, num_workers=«2→0»«, multiprocessing_context="fork" if mac else None→»)
¶for x in loader: pass
`,
    },
  },
  {
    name: "changes the options where the count is",
    files: {
      "train.py": `from torch.utils.data import DataLoader
import yaml
cfg = yaml.safe_load(open("a.yaml"))
loader = DataLoader(data, num_workers=cfg["jobs"], persistent_workers=cfg["keep"], timeout=cfg["wait"])
¶for x in loader: pass
`,
      "a.yaml": `jobs: «8→0»
keep: «yes→no»
wait: 0
`,
    },
  },
  {
    name: "edits a configuration",
    files: {
      "train.py": `from torch.utils.data import DataLoader
import yaml
cfg = yaml.safe_load(open("a.yaml"))
loader = DataLoader(data, **cfg["loader"])
¶for x in loader: pass
`,
      "a.yaml": `loader:
  num_workers: «8→0»
  persistent_workers: «true→false»
  prefetch_factor: «4→null»
`,
    },
  },
  {
    name: "reruns a flag",
    command: "python train.py -j 4",
    rerun: "python train.py -j 0",
    files: {
      "train.py": `import argparse
from torch.utils.data import DataLoader
p = argparse.ArgumentParser()
p.add_argument("-j", "--workers", type=int)
args = p.parse_args()
loader = DataLoader(data, num_workers=args.workers)
¶for x in loader: pass
`,
    },
  },
  {
    name: "edits the loader when a flag of 0 would raise",
    command: "python train.py -j 4",
    files: {
      "train.py": `import argparse
from torch.utils.data import DataLoader
p = argparse.ArgumentParser()
p.add_argument("-j", "--workers", type=int)
args = p.parse_args()
loader = DataLoader(data, num_workers=«args.workers, prefetch_factor=2→0»)
¶for x in loader: pass
`,
    },
  },
  {
    name: "is pointless without workers",
    outcome: "nothing",
    files: {
      "train.py": `from torch.utils.data import DataLoader
loader = DataLoader(data, num_workers=0)
¶for x in loader: pass
`,
    },
  },
  {
    name: "repairs a dictionary of options that is unpacked into the loader",
    files: {
      "train.py": `from torch.utils.data import DataLoader
N = «4→0»
options = dict(num_workers=N, persistent_workers=«True→False»«, prefetch_factor=3→»)
loader = DataLoader(data, shuffle=True, **options)
¶for x in loader: pass
`,
    },
  },
  {
    name: "finds the program where no command or frame shows it",
    applicability: "unsafe",
    command: null,
    files: {
      "train.py": `from torch.utils.data import DataLoader
if __name__ == "__main__":
    fit(DataLoader(data, num_workers=«4→0»))
`,
    },
  },
  {
    name: "replaces a count that is computed from an unknown batch size",
    files: {
      "train.py": `batch = read_size()
count = min([os.cpu_count(), batch if batch > 1 else 0, 8])
loader = DataLoader(data, batch_size=batch, num_workers=«count→0»)
¶step(loader)
`,
    },
  },
  {
    name: "replaces a count that is computed from the batch size",
    files: {
      "train.py": `batch = 16
count = min([os.cpu_count(), batch if batch > 1 else 0, 8])
loader = DataLoader(data, batch_size=batch, num_workers=«count→0»)
¶step(loader)
`,
    },
  },
  ...["dl_valid", "loader_test"].map((name) => ({
    name: `changes the evaluation loader that the failing loop reads as ${name}`,
    files: {
      "train.py": `dl_train = DataLoader(a, shuffle=True, num_workers=4)
dl_eval = DataLoader(b, num_workers=3)
${name} = DataLoader(c, num_workers=«2→0»)
¶for batch in ${name}:
    words.append(train_set.decode(net(batch)))
`,
    },
  })),
  {
    name: "removes Transformers' multiprocessing context",
    command: "sh run.sh",
    library: ["transformers/trainer.py"],
    applicability: "safe",
    files: {
      "run.sh": "python train.py --dataloader_num_workers «2 --dataloader_multiprocessing_context fork→0»\n",
      "train.py": `import transformers
args = transformers.HfArgumentParser(transformers.TrainingArguments).parse_args()
¶train(args)
`,
    },
  },
  {
    name: "is unsafe where workers initialize the dataset",
    applicability: "unsafe",
    files: {
      "train.py": `loader = DataLoader(data, num_workers=«4→0», worker_init_fn=open_shards)
¶step(loader)
`,
    },
  },
];
