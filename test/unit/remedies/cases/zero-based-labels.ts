const LOSS = "model = nn.Linear(4, 5)\n¶loss = F.cross_entropy(model(x), y)\n";

export default [
  {
    name: "leaves the labels that features are computed from",
    files: {
      "train.py": `import torch
def make_data():
    grades = torch.randint(1, 6, (64,))
    return centers[grades - 1], «grades→grades - 1»
x, y = make_data()
${LOSS}accuracy = (model(x).argmax(1) == y).float().mean()
`,
    },
  },
  {
    name: "does not subtract from a list",
    files: {
      "train.py": `import random, torch
ratings = [random.randint(1, 5) for _ in range(64)]
y = «torch.tensor(ratings)→torch.tensor(ratings) - 1»
${LOSS}`,
    },
  },
  {
    name: "is unsafe for labels from a file",
    request: { label: 5 },
    applicability: "unsafe",
    files: { "train.py": `import torch\ny = «torch.tensor(frame["stars"])→torch.tensor(frame["stars"]) - 1»\n${LOSS}` },
  },
  {
    name: "adds 1 to the classes -1, 0 and 1",
    request: { label: -1 },
    files: {
      "train.py": `import torch
y = «torch.tensor([-1, 0, 1])→torch.tensor([-1, 0, 1]) + 1»
${LOSS.replace("5", "3")}`,
    },
  },
  {
    name: "leaves labels that include 0",
    request: { label: 5 },
    outcome: "nothing",
    files: { "train.py": `import torch\ny = torch.randint(6, (64,))\n${LOSS}` },
  },
  {
    name: "knows that ISO weekdays start at 1",
    request: { label: 7 },
    files: {
      "train.py": `import torch\ny = torch.tensor([day.isoweekday() for day in days])«→ - 1»\n${LOSS.replace("5", "7")}`,
    },
  },
];
