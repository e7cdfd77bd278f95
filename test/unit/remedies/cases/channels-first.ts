const NN = "from torch import nn\n";
const askConvolution = (expected, inputShape) => ({
  layer: { type: "convolution", expected, actual: inputShape[1], outputSize: 8, inputShape },
});

export default [
  {
    name: "converts the input of every call of the model",
    request: askConvolution(3, [32, 28, 28, 3]),
    files: {
      "train.py": `${NN}model = nn.Sequential(nn.Conv2d(3, 8, 3))
¶model(x«→.permute(0, 3, 1, 2)»)
model(«→(»images / 255«→).permute(0, 3, 1, 2)»)
`,
    },
  },
  {
    name: "converts the input outside a block that is constructed twice",
    request: askConvolution(3, [32, 28, 28, 3]),
    files: {
      "train.py": `${NN}from block import Block
model = nn.Sequential(Block(3, 8), Block(8, 4))
¶model(x«→.permute(0, 3, 1, 2)»)
`,
      "block.py": `${NN}class Block(nn.Module):
    def __init__(self, inputs, outputs):
        self.conv = nn.Conv2d(inputs, outputs, 3)
    def forward(self, x):
¶        return self.conv(x)
`,
    },
  },
  {
    name: "converts a tensor that two branches read",
    request: askConvolution(4, [32, 50, 4]),
    files: {
      "train.py": `${NN}class Net(nn.Module):
    def __init__(self):
        self.first = nn.Conv1d(4, 8, 3)
        self.second = nn.Conv1d(4, 8, 5)
    def forward(self, x):
«→        x = x.transpose(1, 2)
»¶        first = self.first(x)
        return first, self.second(x)
`,
    },
  },
  {
    name: "converts the target of an autoencoder too",
    request: askConvolution(3, [32, 28, 28, 3]),
    files: {
      "train.py": `${NN}from autoencoder import Autoencoder
model = Autoencoder()
for x in loader:
«→    x = x.permute(0, 3, 1, 2)
»¶    loss = criterion(model(x), x)
`,
      "autoencoder.py": `${NN}class Autoencoder(nn.Module):
    def __init__(self):
        self.encoder = nn.Conv2d(3, 8, 3)
    def forward(self, x):
¶        return self.decoder(self.encoder(x))
`,
    },
  },
  {
    name: "adds the channel dimension",
    request: askConvolution(1, [1, 32, 28, 28]),
    files: { "train.py": `${NN}model = nn.Conv2d(1, 8, 3)\n¶model(x«→.unsqueeze(1)»)\n` },
  },
  {
    name: "leaves the output of a convolution whose width equals the channel count",
    request: askConvolution(16, [32, 4, 16, 16]),
    outcome: "nothing",
    files: {
      "train.py": `${NN}first = nn.Conv2d(3, 4, 3)\nsecond = nn.Conv2d(16, 8, 3)\nx = first(images)\n¶second(x)\n`,
    },
  },
];
