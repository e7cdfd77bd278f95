const createProgram = (optimizer) => ({ "train.py": `import torch\noptimizer = torch.optim.${optimizer}\n` });

export default [
  {
    name: "edits the constant",
    files: { "train.py": "import torch\nRATE = «0.5→0.001»\noptimizer = torch.optim.AdamW(parameters, lr=RATE)\n" },
  },
  {
    name: "lowers a common rate if the loss grew",
    request: { hasLossGrown: true },
    files: createProgram("SGD(parameters, «0.1→0.01»)"),
  },
  {
    name: "is unsafe for a low rate",
    request: { hasLossGrown: true },
    applicability: "unsafe",
    files: createProgram("SGD(parameters, lr=«0.01→0.001»)"),
  },
  { name: "leaves a common rate", outcome: "nothing", files: createProgram("SGD(parameters, lr=0.1)") },
  { name: "leaves Adadelta's default", outcome: "nothing", files: createProgram("Adadelta(parameters, lr=1.0)") },
];
