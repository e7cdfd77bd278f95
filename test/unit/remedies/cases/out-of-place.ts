const createModule = (layers, body) => `import torch
import torch.nn.functional as F
from torch import nn
class Net(nn.Module):
    def __init__(self):
        self.linear = nn.Linear(4, 4)
        ${layers}
    def forward(self, x):
        ${body.join("\n        ")}
¶Net()(x).sum().backward()
`;
const createExample = (name, gradFunction, body, { layers = "pass", ...rest } = {}) => ({
  name,
  request: { gradFunction },
  files: { "train.py": createModule(layers, body) },
  ...rest,
});

export default [
  createExample("keeps precedence, and leaves a harmless addition", "Sigmoid", [
    "h = self.linear(x)",
    "h += x",
    "gate = h.sigmoid()",
    "gate «*= 1 + x→= gate * (1 + x)»",
    "return gate",
  ]),
  createExample("finds a saved input", "Div", ["h = self.linear(x)", "h «/=→= h /» h.norm()", "return h"]),
  createExample("assigns the result of a method", "Softmax", [
    "weights = F.softmax(x, -1)",
    "«weights.masked_fill_→weights = weights.masked_fill»(mask, 0)",
    "return weights",
  ]),
  createExample("clones before a slice assignment", "Tanh", [
    "h = torch.tanh(x)",
    "«→h = h.clone()\n        »h[:, 0] = 0",
    "return h",
  ]),
  createExample("changes the layer after an activation", "Relu", ["return self.body(x)"], {
    layers: "self.body = nn.Sequential(nn.Linear(4, 4), nn.ReLU(True), nn.Dropout(0.1, inplace=«True→False»))",
  }),
  createExample(
    "is unsafe where later code reads the tensor",
    "Tanh",
    ["h = x.tanh()", "y = F.relu(h, inplace=«True→False»)", "return h + y"],
    {
      applicability: "unsafe",
    },
  ),
  createExample(
    "is withheld for a counter and a dictionary",
    "Add",
    ["count = 0", "print(count)", "count += 1", "out = {}", "out[count] = x", "return out"],
    {
      outcome: "nothing",
    },
  ),
  createExample(
    "is withheld where only an alias sees the change",
    "Tanh",
    ["h = x.tanh()", "part = h[:, 0]", "part += 1", "return h"],
    {
      outcome: "nothing",
    },
  ),
];
