export default [
  {
    name: "turns it off",
    files: {
      "train.py": `import torch
torch.backends.cudnn.benchmark = «True→False»
¶step()
`,
    },
  },
  {
    name: "says nothing where it is off by default",
    outcome: "nothing",
    files: {
      "train.py": `# cudnn.benchmark = True
¶step()
`,
    },
  },
];
