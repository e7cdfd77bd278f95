const MODEL = (output) => `import torch
from torch import nn
class Net(nn.Module):
    def forward(self, x):
        return ${output}
model = Net()
`;

export default [
  {
    name: "moves the sigmoid into the loss",
    files: {
      "train.py": `${MODEL("«torch.sigmoid(self.head(x))→self.head(x)»")}criterion = nn.«BCELoss→BCEWithLogitsLoss»()
output = model(x)
¶loss = criterion(output, y)
`,
    },
  },
  {
    name: "keeps probabilities that a metric reads",
    files: {
      "train.py": `${MODEL("torch.sigmoid(self.head(x))")}output = model(x)
¶«loss = nn.BCELoss()(output, y)→with torch.autocast(output.device.type, enabled=False):
    loss = nn.BCELoss()(output.float(), y.float())»
if report:
    print(output > 0.5)
`,
    },
  },
  {
    name: "keeps probabilities that another call of the model returns",
    files: {
      "train.py": `${MODEL("self.head(x).sigmoid()")}¶«loss = nn.BCELoss()(model(x), y)→probabilities = model(x)
with torch.autocast(probabilities.device.type, enabled=False):
    loss = nn.BCELoss()(probabilities.float(), y.float())»
print(model(test_x) > 0.5)
`,
    },
  },
  {
    name: "is withheld for a loss inside a library",
    outcome: "nothing",
    files: { "train.py": "¶detector(images, boxes)\n" },
  },
];
