const FLOAT64 = { actualDtype: "float64", expectedDtype: "float32" };
const UINT8 = { actualDtype: "uint8", expectedDtype: "float32" };
const HEADER = "import torch\nfrom torch import nn\nmodel = nn.Linear(4, 2)\n";

export default [
  {
    name: "converts the training and the test tensor",
    request: FLOAT64,
    files: {
      "train.py": `${HEADER}train_x = torch.from_numpy(a)«→.float()»
test_x = torch.tensor(b«→, dtype=torch.float32»)
¶model(train_x)
model(test_x)
`,
    },
  },
  {
    name: "leaves a helper that also converts the labels",
    request: FLOAT64,
    files: {
      "train.py": `${HEADER}def convert(array):
    return torch.from_numpy(array)
x, y = convert(a), convert(b)
¶loss = nn.functional.cross_entropy(model(x«→.float()»), y)
`,
    },
  },
  {
    name: "converts the parameter of forward when the data cannot be traced",
    request: FLOAT64,
    files: {
      "train.py": `from torch import nn
class Net(nn.Module):
    def __init__(self):
        self.layer = nn.Linear(4, 4)
    def forward(self, x):
«→        x = x.float()
»        ¶return x + self.layer(x)
`,
    },
  },
  {
    name: "also converts another layer's input and integer BCE targets",
    request: FLOAT64,
    files: {
      "train.py": `${HEADER}critic = nn.Sequential(nn.Linear(4, 1))
¶output = model(torch.from_numpy(a)«→.float()»)
critic(torch.from_numpy(b)«→.float()»)
nn.BCELoss()(output, torch.tensor(c).«long→float»())
`,
    },
  },
  {
    name: "converts an operand of a matrix product",
    request: FLOAT64,
    files: { "train.py": "import torch\nx = torch.from_numpy(a)«→.float()»\nw = torch.zeros(4, 1)\n¶y = x @ w\n" },
  },
  {
    name: "is unsafe for a model that creates float64 tensors",
    request: FLOAT64,
    applicability: "unsafe",
    files: {
      "train.py": `${HEADER}def forward(x):
«→    x = x.float()
»    ¶return model(x) + torch.zeros(2, dtype=torch.double)
`,
    },
  },
  {
    name: "computes a regression loss on a bfloat16 prediction in float32",
    request: { actualDtype: "float32" },
    files: {
      "train.py": `${HEADER}model.bfloat16()
¶output = model(x«→.to(torch.bfloat16)»)
nn.MSELoss()(output«→.float()», torch.randn(8, 2))
`,
    },
  },
  {
    name: "uses the model's configured dtype",
    request: { actualDtype: "float32", expectedDtype: "bfloat16" },
    files: { "train.py": `${HEADER}model.to(device, args.dtype)\n¶model(x.to(device«→, dtype=args.dtype»))\n` },
  },
  {
    name: "is unsafe for float16 weights that are trained",
    request: { actualDtype: "float32", expectedDtype: "float16" },
    applicability: "unsafe",
    files: { "train.py": `${HEADER}model.half()\n¶model(x«→.to(torch.float16)»).sum().backward()\n` },
  },
  {
    name: "does not scale binary uint8 inputs",
    request: UINT8,
    files: { "train.py": `${HEADER}x = torch.tensor(counts > 0, dtype=torch.«uint8→float32»)\n¶model(x)\n` },
  },
  {
    name: "is unsafe for uint8 inputs of unknown range",
    request: UINT8,
    applicability: "unsafe",
    files: { "train.py": `${HEADER}¶model(x«→.float()»)\n` },
  },
  {
    name: "converts an embedding's indices",
    request: { actualDtype: "float32", expectedDtype: "int64" },
    files: {
      "train.py":
        "import torch\nembedding = torch.nn.Embedding(9, 2)\nids = torch.randint(9, (4,)).«float→long»()\n¶embedding(ids)\n",
    },
  },
  {
    name: "is withheld for fractional indices",
    request: { actualDtype: "float32", expectedDtype: "int64" },
    outcome: "nothing",
    files: { "train.py": "import torch\nembedding = torch.nn.Embedding(9, 2)\n¶embedding(torch.randn(4))\n" },
  },
];
