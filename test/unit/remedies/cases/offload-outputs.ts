const createFiles = ({ output = "4096", stored = "«out→out.cpu()»", label = "«y→y.cpu()»", use = "" }) => ({
  "train.py": `import torch
from torch import nn
model = nn.Sequential(nn.Linear(8, 8), nn.Linear(8, ${output})).cuda()
@torch.no_grad()
def embed(loader):
    features, labels = [], []
    for x, y in loader:
        x, y = x.cuda(), y.cuda()
        ¶out = model(x)
        features.append(${stored})
        labels.append(${label})
    return torch.cat(features), torch.cat(labels)
bank, classes = embed(loader)
print((bank.argmax(1) == classes).float().mean())
${use}`,
});

export default [
  { name: "moves the outputs and their labels", files: createFiles({}) },
  {
    name: "covers a failure in the concatenation",
    request: { demandRatio: 1.9 },
    files: {
      "train.py": `import torch
outputs = []
with torch.no_grad():
    for batch in loader:
        outputs.append(«model(**batch).logits→model(**batch).logits.cpu()»)
¶logits = torch.cat(outputs)
`,
    },
  },
  {
    name: "is unsafe for a large allocation",
    request: { demandRatio: 2 },
    applicability: "unsafe",
    files: createFiles({}),
  },
  {
    name: "is unsafe where another tensor meets the outputs",
    applicability: "unsafe",
    files: createFiles({ use: 'query = torch.randn(4096, device="cuda")\nscores = bank @ query\n' }),
  },
  ...Object.entries({
    "class scores": { output: "10", stored: "out" },
    "class indices": { stored: "out.argmax(1)" },
    "outputs on the CPU": { stored: "out.cpu()" },
  }).map(([name, options]) => ({
    name: `leaves ${name}`,
    outcome: "nothing",
    files: createFiles({ ...options, label: "y" }),
  })),
];
