export default [
  {
    name: "leaves definitions and their globals outside",
    files: {
      "train.py": `from torch.utils.data import DataLoader
class Data:
    def __len__(self): return size
size = 8
«→if __name__ == "__main__":
    »loader = DataLoader(Data(), num_workers=2)

«→    »¶for x in loader:
«→    »    print("""a
  b""")  # shown
`,
    },
  },
  {
    name: "leaves a later definition outside",
    files: {
      "train.py": `«→if __name__ == "__main__":
    »¶train()
def score(): pass
«→if __name__ == "__main__":
    »score()
`,
    },
  },
  {
    name: "is advice when the work is guarded already",
    outcome: "advice",
    files: {
      "train.py": `if __name__ == "__main__":
    ¶train()
`,
    },
  },
  {
    name: "is advice when an imported module does the work",
    outcome: "advice",
    files: { "train.py": "¶import job\n", "job.py": "¶train()\n" },
  },
];
