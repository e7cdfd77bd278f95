export default [
  {
    name: "converts the target at the loss when it also indexes an embedding",
    request: { actualDtype: "int64" },
    files: {
      "train.py": `import torch
y = torch.tensor(labels)
condition = embedding(y)
¶loss = F.binary_cross_entropy(output, y«→.float()»)
`,
    },
  },
  {
    name: "finds the loss of an error in backward",
    request: { actualDtype: "float64", expectedDtype: "float32" },
    files: {
      "train.py": `import torch
y = torch.tensor(prices, dtype=torch.«float64→float32»)
criterion = torch.nn.HuberLoss()
loss = criterion(output, y)
¶loss.backward()
`,
    },
  },
  {
    name: "converts a half-precision prediction",
    request: { actualDtype: "float32", expectedDtype: "bfloat16" },
    files: { "train.py": "loss = F.mse_loss(output«→.float()», y)\n¶loss.backward()\n" },
  },
  {
    name: "converts class weights",
    request: { actualDtype: "float64" },
    files: {
      "train.py": `import torch
criterion = torch.nn.CrossEntropyLoss(weight=torch.tensor(weights«→, dtype=torch.float32»))
¶criterion(output, y)
`,
    },
  },
  {
    name: "converts one-hot targets",
    request: { actualDtype: "int64" },
    error: "Expected floating point type for target with class probabilities, got Long",
    files: { "train.py": "import torch.nn.functional as F\n¶F.cross_entropy(output, F.one_hot(y, 3)«→.float()»)\n" },
  },
];
