const request = { unknownName: "save" };
const NET = `from torch import nn
class Net(nn.Module):
    def __init__(self):
        self.head = nn.Linear(4, 1)
    def save(self):
        pass
    def compute_loss(self, inputs):
        return self.head(inputs).mean()
model = Net()
`;

export default [
  {
    name: "unwraps each read after the wrapper",
    request,
    files: {
      "train.py": `${NET}model.save()\nmodel = nn.DataParallel(model)\nmodel.train()\n¶«model→model.module».save()\nprint(«model→model.module».head)\n`,
    },
  },
  {
    name: "keeps a run without the wrapper working",
    request,
    files: {
      "train.py": `${NET}if parallel:\n    model = nn.DataParallel(model)\n¶«model→getattr(model, "module", model)».save()\n`,
    },
  },
  {
    name: "uses the accelerator",
    request,
    files: {
      "train.py": `${NET}model, loader = accelerator.prepare(model, loader)\n¶«model→accelerator.unwrap_model(model)».save()\n`,
    },
  },
  {
    name: "is unsafe for a training forward pass",
    request: { unknownName: "compute_loss" },
    applicability: "unsafe",
    files: {
      "train.py": `${NET}model = nn.DataParallel(model)\n¶loss = «model→model.module».compute_loss(x)\nloss.backward()\n`,
    },
  },
  {
    name: "leaves a name that the model lacks too",
    request: { unknownName: "export" },
    files: { "train.py": `${NET}model = nn.DataParallel(model)\n¶model.export()\n` },
    outcome: "nothing",
  },
];
