const request = { requestedBytes: 2 ** 33 };
const MODEL = "import torch\nfrom torch import nn\nmodel = nn.Sequential(nn.Linear(8, 1), nn.Sigmoid())\n";

export default [
  {
    name: "squeezes the prediction in training and in evaluation",
    request,
    files: {
      "train.py": `${MODEL}y = table[:, 0]
loss = nn.functional.l1_loss(model(x)«→.squeeze(-1)», y)
¶loss.backward()
print(nn.functional.mse_loss(model(x)«→.squeeze(-1)», y))
`,
    },
  },
  {
    name: "takes the shape of a target that the source does not show",
    request,
    files: { "train.py": `${MODEL}y = load()\nout = model(x)\n¶loss = ((out«→.reshape_as(y)» - y) ** 2).mean()\n` },
  },
  {
    name: "is unsafe for a small allocation",
    applicability: "unsafe",
    files: { "train.py": `${MODEL}¶loss = model(x)«→.squeeze(-1)» - torch.rand(64)\n` },
  },
  {
    name: "reads the last layer from a list",
    request,
    files: {
      "train.py": `from torch import nn
layers = [nn.Linear(8, 64), nn.ReLU()]
layers.append(nn.Linear(64, 1))
model = nn.Sequential(*layers)
¶loss = nn.MSELoss()(model(x)«→.squeeze(-1)», table[:, 0])
`,
    },
  },
  ...Object.entries({
    "two columns": "y = torch.rand(n, 1)\n¶loss = model(x) - y\n",
    "pairwise differences": "t = torch.rand(n)\n¶distances = t[:, None] - t\n",
    "a row mean": "h = model(x)\nmean = h.mean(1, keepdim=True)\n¶h = features - mean\n",
    "a failure in the model": "y = load()\n¶out = model(x)\nloss = out - y\n",
  }).map(([name, source]) => ({
    name: `leaves ${name}`,
    request,
    outcome: "nothing",
    files: { "train.py": MODEL + source },
  })),
];
