const HEADER = `import torch
from torch import nn
loader = torch.utils.data.DataLoader(dataset, batch_size=32)
`;
const askLinear = (expected, inputShape) => ({
  layer: { type: "linear", expected, actual: inputShape[1], inputShape },
});

export default [
  {
    name: "replaces a hard-coded view and resizes the layer",
    request: { view: { shape: [-1, 196], elementCount: 3200 } },
    files: {
      "train.py": `${HEADER}conv = nn.Conv2d(1, 4, 3)
head = nn.Linear(4 * «7→5» * «7→5», 3)
¶head(conv(x).«view(-1, 4 * 7 * 7)→flatten(1)»)
`,
    },
  },
  {
    name: "finds a view that multiplied the rows",
    request: { rowCounts: { output: 128, target: 32 } },
    files: {
      "train.py": `${HEADER}conv = nn.Conv2d(1, 4, 3)
head = nn.Linear(«64→256», 3)
logits = head(conv(x).«view(-1, 64)→flatten(1)»)
¶criterion(logits, labels)
`,
    },
  },
  {
    name: "uses a lazy layer where the batch size is unknown",
    request: { view: { shape: [-1, 196], elementCount: 3200 } },
    files: {
      "train.py": "from torch import nn\nhead = nn.«Linear(196, →LazyLinear(»3)\n¶head(x.«view(-1, 196)→flatten(1)»)\n",
    },
  },
  {
    name: "replaces a view for a full batch",
    request: askLinear(64, [32, 32]),
    files: { "train.py": `${HEADER}model = nn.Linear(64, 3)\n¶model(x.«view(32, -1)→flatten(1)»)\n` },
  },
  {
    name: "keeps the batch dimension in torch.flatten",
    request: askLinear(64, [1, 2048]),
    files: { "train.py": `${HEADER}model = nn.Linear(64, 3)\n¶model(torch.flatten(x«→, 1»))\n` },
  },
  {
    name: "adds a module to a Sequential",
    request: askLinear(16, [512, 1]),
    files: {
      "train.py": `${HEADER}model = nn.Sequential(nn.AdaptiveAvgPool2d(1), «→nn.Flatten(), »nn.Linear(16, 3))\n¶model(x)\n`,
    },
  },
  {
    name: "leaves a view that merges the steps of a sequence",
    request: { rowCounts: { output: 320, target: 32 } },
    outcome: "nothing",
    files: {
      "train.py": `${HEADER}rnn = nn.GRU(4, 8)
head = nn.Linear(8, 3)
states, _ = rnn(x)
logits = head(states.view(-1, 8))
¶criterion(logits, labels)
`,
    },
  },
];
