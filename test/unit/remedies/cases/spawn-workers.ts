export default [
  {
    name: "sets the loader's context",
    files: {
      "train.py": `from torch.utils.data import DataLoader
if __name__ == "__main__":
    loader = DataLoader(data, num_workers=2«→, multiprocessing_context="spawn"»)
    ¶for x in loader: pass
`,
    },
  },
  {
    name: "sets the start method for a pool",
    library: ["multiprocessing/pool.py"],
    files: {
      "train.py": `from multiprocessing import Pool«→
import multiprocessing»
if __name__ == "__main__":
«→    multiprocessing.set_start_method("spawn", force=True)
»    ¶Pool(2).map(work, items)
`,
    },
  },
  {
    name: "adds a main guard where there is none",
    files: {
      "train.py": `from torch.utils.data import DataLoader«→
import multiprocessing»
«→if __name__ == "__main__":
    multiprocessing.set_start_method("spawn", force=True)
    »loader = DataLoader(data, num_workers=2)
«→    »¶for x in loader: pass
`,
    },
  },
  {
    name: "is advice where a lambda would have to be pickled",
    outcome: "advice",
    files: {
      "train.py": `from torch.utils.data import DataLoader
loader = DataLoader(data, num_workers=2, collate_fn=lambda rows: rows)
¶for x in loader: pass
`,
    },
  },
  {
    name: "cannot work in a notebook",
    outcome: "nothing",
    files: {
      "a.ipynb#cell=1": `from torch.utils.data import DataLoader
loader = DataLoader(data, num_workers=2)
¶for x in loader: pass
`,
    },
  },
  {
    name: "is unsafe with a lambda",
    applicability: "unsafe",
    files: {
      "train.py": `if __name__ == "__main__":
    data = Photos(transform=lambda image: image)
    loader = DataLoader(data, num_workers=2«→, multiprocessing_context="spawn"»)
    ¶step(loader)
`,
    },
  },
];
