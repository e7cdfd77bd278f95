export default [
  {
    name: "adds the argument",
    files: {
      "train.py": `from torch.utils.data import DataLoader
loader = DataLoader(data,
                    batch_size=8«→,
                    drop_last=True»)
¶for x in loader: pass
`,
    },
  },
  {
    name: "is advice with a batch sampler",
    outcome: "advice",
    files: {
      "train.py": `from torch.utils.data import DataLoader
loader = DataLoader(data, batch_sampler=sampler)
¶for x in loader: pass
`,
    },
  },
  {
    name: "is pointless at a batch of 1",
    outcome: "nothing",
    files: {
      "train.py": `from torch.utils.data import DataLoader
loader = DataLoader(data, batch_size=1)
¶for x in loader: pass
`,
    },
  },
  {
    name: "is not set twice",
    outcome: "nothing",
    files: {
      "train.py": `from torch.utils.data import DataLoader
loader = DataLoader(data, 8, drop_last=True)
¶for x in loader: pass
`,
    },
  },

  {
    name: "is safe in the loop of a training loader",
    applicability: "safe",
    files: {
      "train.py": "loader = DataLoader(data, batch_size=8«→, drop_last=True»)\nfor x in loader:\n    ¶model(x)\n",
    },
  },
  {
    name: "is unsafe when the failing batch may not be the loader's",
    applicability: "unsafe",
    files: { "train.py": "loader = DataLoader(data, batch_size=8«→, drop_last=True»)\n¶model(torch.randn(1, 8))\n" },
  },
  {
    name: "is unsafe in a function that builds every loader",
    applicability: "unsafe",
    files: {
      "train.py":
        "def build(data):\n    return DataLoader(data, batch_size=8«→, drop_last=True»)\na, b = build(first), build(second)\nfor x in a:\n    ¶model(x)\n",
    },
  },
];
