export default [
  {
    name: "converts the target",
    applicability: "unsafe",
    files: { "train.py": '¶loss = criterion(model(x), batch["y"]«→.long()»)\n' },
  },
  {
    name: "replaces a wrong cast",
    applicability: "unsafe",
    files: { "train.py": "¶loss = F.cross_entropy(out, target=y.«float→long»())\n" },
  },
  {
    name: "brackets an expression",
    applicability: "unsafe",
    files: { "train.py": "¶loss = nn.NLLLoss()(out, «y - 1→(y - 1).long()»)\n" },
  },
  {
    name: "does not guess between two losses",
    outcome: "advice",
    files: { "train.py": "¶loss = box_loss(a, boxes) + class_loss(b, labels)\n" },
  },
  {
    name: "is safe for labels from a comparison",
    applicability: "safe",
    files: {
      "train.py": `labels = (x[:, 0] > 0).«float→long»()
¶loss = F.cross_entropy(model(x), labels)
`,
    },
  },
  {
    name: "is safe for a narrow integer dtype",
    error: "expected scalar type Long but found Int",
    applicability: "safe",
    files: { "train.py": "¶loss = criterion(out, batch.y«→.long()»)\n" },
  },
  {
    name: "traces labels through a loader and a parameter",
    applicability: "safe",
    files: {
      "train.py": `labels = torch.randint(0, 3, (64,)).«float→long»()
def train(loader):
    for step, (x, y) in enumerate(loader):
        x, y = x.to(device), y.to(device)
        ¶loss = criterion(model(x), y)
train(DataLoader(TensorDataset(torch.randn(64, 8), labels), batch_size=8))
`,
    },
  },
  {
    name: "is withheld for smoothed labels",
    outcome: "nothing",
    files: {
      "train.py": `labels = (x > 0).float()
targets = labels * 0.9 + 0.05
¶loss = F.cross_entropy(out, targets)
`,
    },
  },
  {
    name: "is withheld for smoothing by a parameter",
    outcome: "nothing",
    files: {
      "train.py": `def step(y, eps=0.1):
    y = y * (1 - eps) + eps / 2
    ¶return criterion(out, y)
step(labels)
`,
    },
  },
  {
    name: "is withheld for mixed labels",
    outcome: "nothing",
    files: {
      "train.py": `weight = np.random.beta(1, 1)
¶criterion(out, weight * a + (1 - weight) * b)
`,
    },
  },
  {
    name: "is withheld for labels that are smoothed in place",
    outcome: "nothing",
    files: {
      "train.py": `y = torch.randint(0, 2, (8,)).float()
y.mul_(0.9)
¶criterion(out, y)
`,
    },
  },
  {
    name: "is withheld for a dataset of soft labels",
    outcome: "nothing",
    files: {
      "train.py": `class Samples(Dataset):
    def __init__(self):
        self.targets = torch.sigmoid(teacher)
    def __getitem__(self, index):
        return self.inputs[index], self.targets[index]
for x, y in DataLoader(Samples()):
    ¶criterion(model(x), y)
`,
    },
  },
  {
    name: "is withheld for labels that another module smooths",
    outcome: "nothing",
    files: {
      "train.py": "from data import load\nx, y = load()\n¶criterion(model(x), y)\n",
      "data.py": "def load():\n    return inputs, labels.clamp(0.05, 0.95)\n",
    },
  },
  {
    name: "traces labels into a dataset of another module",
    files: {
      "train.py": `from data import Samples
for x, y in DataLoader(Samples(inputs, rng.integers(0, 3, 64))):
    ¶criterion(model(x), y)
`,
      "data.py": `class Samples:
    def __init__(self, x, y):
        self.x, self.y = x, torch.tensor(y).«float→long»()
    def __getitem__(self, index):
        return self.x[index], self.y[index]
`,
    },
  },
  {
    name: "is safe for random values that were cast to integers",
    applicability: "safe",
    files: { "train.py": "y = (torch.rand(8) * 3).long()«.float()→»\n¶criterion(out, y)\n" },
  },
  {
    name: "is withheld for labels that an augmented assignment smooths",
    outcome: "nothing",
    files: { "train.py": "y = torch.randint(0, 2, (8,)).float()\ny *= 0.9\n¶criterion(out, y)\n" },
  },
  {
    name: "converts at each loss when the features share the labels' tensor",
    files: {
      "train.py": `import torch
table = torch.randint(3, (8, 5)).float()
x, y = table[:, :-1], table[:, -1]
¶F.cross_entropy(model(x), y«→.long()»)
F.cross_entropy(model(x[:2]), y[:2]«→.long()»)
F.cross_entropy(model(x), F.one_hot(classes).float())
`,
    },
  },
  {
    name: "is safe for the output of a label encoder",
    files: {
      "train.py": `import torch
y = torch.tensor(LabelEncoder().fit_transform(names), dtype=torch.«float32→long»)
¶criterion(out, y)
`,
    },
  },
  {
    name: "traces mapped labels through train_test_split",
    files: {
      "train.py": `import torch
x_train, x_test, y_train, y_test = train_test_split(x, frame["kind"].map({"a": 0, "b": 1}).values)
y = torch.tensor(y_train).«float→long»()
objective = torch.nn.NLLLoss()
¶objective(out, y)
`,
    },
  },
  {
    name: "is safe for a torchvision dataset",
    applicability: "safe",
    files: {
      "train.py":
        "for i, (x, y) in enumerate(DataLoader(datasets.MNIST(root))):\n    y = y.«float→long»()\n    ¶criterion(model(x), y)\n",
    },
  },
];
