export default [
  {
    name: "moves the threshold with the loss",
    files: {
      "train.py": `model = nn.Linear(4, 1)
scores = model(x).squeeze(1)
¶loss = F.«binary_cross_entropy→binary_cross_entropy_with_logits»(scores, y)
predictions = scores > «0.5→0»
`,
    },
  },
  {
    name: "imports the other loss",
    files: {
      "train.py": `from torch.nn import BCELoss, Linear«→
from torch.nn import BCEWithLogitsLoss»
model = Linear(4, 1)
¶loss = «BCELoss→BCEWithLogitsLoss»()(model(x), y)
`,
    },
  },
  {
    name: "is unsafe for an unknown model",
    applicability: "unsafe",
    files: { "train.py": "criterion = nn.«BCELoss→BCEWithLogitsLoss»()\n¶loss = criterion(model(x), y)\n" },
  },
  {
    name: "leaves a model that ends in a sigmoid",
    outcome: "nothing",
    files: { "train.py": "model = nn.Sequential(nn.Linear(4, 1), nn.Sigmoid())\n¶loss = nn.BCELoss()(model(x), y)\n" },
  },
];
