const NN = "from torch import nn\n";
const askLinear = (expected, actual, outputSize) => ({
  layer: { type: "linear", expected, actual, outputSize, inputShape: [32, actual] },
});
const askConvolution = (expected, inputShape, outputSize = 8, kernelSize = 3) => ({
  layer: { type: "convolution", expected, actual: inputShape[1], outputSize, inputShape, kernelSize },
});

export default [
  {
    name: "keeps the form of a product",
    request: askLinear(400, 256, 10),
    files: {
      "train.py": `${NN}model = nn.Sequential(nn.Conv2d(3, 16, 5), nn.Flatten(), nn.Linear(16 * «5→4» * «5→4», 10))
¶model(x)
`,
    },
  },
  {
    name: "changes a flag's default",
    request: askLinear(12, 10, 2),
    files: {
      "train.py": `import argparse
${NN}parser = argparse.ArgumentParser()
parser.add_argument("--input-dim", type=int, default=«12→10»)
args = parser.parse_args()
model = nn.Linear(args.input_dim, 2)
¶model(x)
`,
    },
  },
  {
    name: "changes the first of a list of sizes",
    request: askLinear(14, 10, 16),
    files: {
      "train.py": `${NN}sizes = [«14→10»] + [16, 3]
model = nn.Sequential(*[nn.Linear(a, b) for a, b in zip(sizes[:-1], sizes[1:])])
¶model(x)
`,
    },
  },
  {
    name: "leaves a hidden size that the preceding layer reads",
    request: askLinear(8, 16, 3),
    files: {
      "train.py": `${NN}HIDDEN = 8
rnn = nn.LSTM(5, HIDDEN, bidirectional=True)
head = nn.Linear(«HIDDEN→2 * HIDDEN», 3)
states, _ = rnn(x)
¶head(states[-1])
`,
    },
  },
  {
    name: "leaves a constant that sizes the data",
    request: askLinear(10, 12, 3),
    files: {
      "train.py": `import torch
${NN}FEATURE_COUNT = 10
x = torch.cat([torch.randn(32, FEATURE_COUNT), extra], 1)
model = nn.Linear(«FEATURE_COUNT→12», 3)
¶model(x)
`,
    },
  },
  {
    name: "changes one call of a block that is constructed twice",
    request: askConvolution(6, [32, 8, 6, 6], 4),
    files: {
      "train.py": `${NN}def create_block(inputs, outputs):
    return nn.Sequential(nn.Conv2d(inputs, outputs, 3), nn.ReLU())
model = nn.Sequential(create_block(1, 8), create_block(«6→8», 4))
¶model(x)
`,
    },
  },
  {
    name: "changes the head of a torchvision model",
    request: askLinear(2048, 512, 3),
    files: {
      "train.py": `${NN}from torchvision import models
model = models.resnet18()
model.fc = nn.Linear(«2048→512», 3)
¶model(x)
`,
    },
  },
  {
    name: "replaces the stem of an untrained torchvision model",
    request: askConvolution(3, [32, 1, 28, 28], 64, 7),
    files: {
      "train.py": `${NN}from torchvision import models
model = models.resnet18()«→
model.conv1 = nn.Conv2d(1, 64, kernel_size=7, stride=2, padding=3, bias=False)»
¶model(x)
`,
    },
  },
  {
    name: "keeps the stem of a pretrained model",
    request: askConvolution(3, [32, 1, 28, 28], 64, 7),
    files: {
      "train.py": `from torchvision import models
model = models.resnet18(weights="DEFAULT")
¶model(x«→.expand(-1, 3, -1, -1)»)
`,
    },
  },
  {
    name: "is unsafe where the extra column may be the label",
    request: askLinear(10, 11, 2),
    applicability: "unsafe",
    files: { "train.py": `${NN}x = pd.read_csv(path).values\nmodel = nn.Linear(«10→11», 2)\n¶model(x)\n` },
  },
  {
    name: "sizes the layer by the feature dimension",
    request: askLinear(128, 10, 3),
    files: { "train.py": `${NN}model = nn.Linear(features.shape[«0→1»], 3)\n¶model(x)\n` },
  },
  {
    name: "resizes no layer whose input was pooled over the wrong dimension",
    request: askLinear(16, 50, 3),
    outcome: "nothing",
    files: { "train.py": `${NN}embed = nn.Embedding(99, 16)\nhead = nn.Linear(16, 3)\n¶head(embed(x).mean(2))\n` },
  },
  ...Object.entries({
    "channels-last input": [askConvolution(3, [32, 28, 28, 3]), "nn.Conv2d(3, 8, 3)"],
    "input without a channel dimension": [askConvolution(1, [1, 32, 28, 28]), "nn.Conv2d(1, 8, 3)"],
    "images that are not flattened": [
      { layer: { ...askLinear(784, 28, 10).layer, inputShape: [896, 28] } },
      "nn.Linear(784, 10)",
    ],
  }).map(([input, [request, layer]]) => ({
    name: `resizes no layer for ${input}`,
    request,
    outcome: "nothing",
    files: { "train.py": `${NN}model = ${layer}\n¶model(x)\n` },
  })),
];
