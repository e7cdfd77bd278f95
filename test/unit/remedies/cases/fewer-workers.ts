export default [
  {
    name: "halves them",
    files: {
      "train.py": `from torch.utils.data import DataLoader
loader = DataLoader(data, num_workers=«16→8»)
¶for x in loader: pass
`,
    },
  },
  {
    name: "is pointless with one",
    outcome: "nothing",
    files: {
      "train.py": `from torch.utils.data import DataLoader
loader = DataLoader(data, num_workers=1)
¶for x in loader: pass
`,
    },
  },
];
