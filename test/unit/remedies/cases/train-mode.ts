const HEADER = "from torch import nn\nmodel = nn.LSTM(8, 8)\n";

export default [
  {
    name: "edits the training function",
    files: {
      "train.py": `${HEADER}def train(net):
    «→net.train()\n    »for x in loader:
        ¶net(x)[0].sum().backward()
        optimizer.step()
def validate(net):
    net.eval()
for epoch in range(3):
    train(model)
    validate(model)
`,
    },
  },
  {
    name: "restores the mode within an epoch",
    files: {
      "train.py": `${HEADER}model.train()
for step, x in enumerate(loader):
    «→model.train()\n    »loss = model(x)[0].sum()
    ¶loss.backward()
    optimizer.step()
    if step % 10 == 0:
        model.eval()
`,
    },
  },
  {
    name: "is withheld for a saliency map",
    outcome: "nothing",
    files: { "train.py": `${HEADER}model.eval()\n¶model(x)[0].sum().backward()\nplot(x.grad)\n` },
  },
];
