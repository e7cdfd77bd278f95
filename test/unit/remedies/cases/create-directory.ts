export default [
  {
    name: "creates each further directory that is missing",
    files: {
      "train.py": `import os
«→os.makedirs("logs", exist_ok=True)
»¶log = open("logs/run.txt", "w")
cache = open("data/cache.txt", "w")
«→os.makedirs("weights", exist_ok=True)
»if best: torch.save(state, "weights/best.pt")
`,
      "data/load.py": "pass\n",
    },
  },
  {
    name: "creates a literal directory",
    files: {
      "train.py":
        'import os\nif best:\n«→    os.makedirs("runs/a", exist_ok=True)\n»    ¶torch.save(state, "runs/a/best.pt")\n',
    },
  },
  {
    name: "creates the parent of a Path",
    files: {
      "train.py": 'path = root / name\n«→path.parent.mkdir(parents=True, exist_ok=True)\n»¶file = path.open("w")\n',
    },
  },
  {
    name: "is unsafe outside the workspace",
    request: { unknownName: "/mnt/runs" },
    applicability: "unsafe",
    files: { "train.py": '¶«os.mkdir→os.makedirs»("/mnt/runs")\n' },
  },
  { name: "leaves a read", files: { "train.py": '¶file = open("data/train.csv")\n' }, outcome: "nothing" },
];
