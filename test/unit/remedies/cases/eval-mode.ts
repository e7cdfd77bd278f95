const HEADER = "from torch import nn\nmodel = nn.Sequential(nn.BatchNorm1d(8))\n";

export default [
  {
    name: "restores training mode for the next epoch",
    files: {
      "train.py": `${HEADER}for epoch in range(3):
    «→model.train()\n    »for x in train_loader:
        model(x).sum().backward()
    «→model.eval()\n    »with torch.no_grad():
        for x in val_loader:
            ¶print(model(x))
`,
    },
  },
  {
    name: "adds no second train() call",
    files: {
      "train.py": `${HEADER}for epoch in range(3):
    model.train()
    for x in train_loader:
        model(x).sum().backward()
    «→model.eval()\n    »for x in val_loader:
        ¶print(model(x))
`,
    },
  },
  {
    name: "restores training mode after a baseline evaluation",
    files: {
      "train.py": `${HEADER}«→model.eval()\n»with torch.no_grad():
    ¶print(model(sample))
«→model.train()\n»for x in train_loader:
    model(x).sum().backward()
`,
    },
  },
  {
    name: "is withheld for a teacher in the training step",
    outcome: "nothing",
    files: {
      "train.py": `${HEADER}for x in train_loader:
    with torch.no_grad():
        ¶target = model(x)
    (student(x) - target).sum().backward()
`,
    },
  },
  {
    name: "is withheld in Lightning's training step",
    outcome: "nothing",
    files: {
      "train.py": `${HEADER}class Task(LightningModule):\n    def training_step(self, batch):\n        ¶return model(batch).sum()\n`,
    },
  },
];
