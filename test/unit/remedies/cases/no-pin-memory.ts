export default [
  {
    name: "turns the setting off",
    files: {
      "train.py": `from torch.utils.data import DataLoader
PIN = «True→False»
loader = DataLoader(data, pin_memory=PIN)
¶for x in loader: pass
`,
    },
  },
  {
    name: "replaces a computed value",
    files: {
      "train.py": `from torch.utils.data import DataLoader
loader = DataLoader(data, pin_memory=«torch.cuda.is_available()→False»)
¶for x in loader: pass
`,
    },
  },
  {
    name: "says nothing when asked only if found",
    request: { onlyIfFound: true },
    outcome: "nothing",
    files: {
      "train.py": `from torch.utils.data import DataLoader
loader = DataLoader(data)
¶for x in loader: pass
`,
    },
  },
];
