export default [
  {
    name: "wraps consecutive updates",
    files: {
      "train.py": `import torch
for x in loader:
    loss.backward()
    «→with torch.no_grad():\n        »¶w -= 0.1 * w.grad
    «→    »w.grad.zero_()
    print(loss)
`,
    },
  },
  {
    name: "is withheld in a forward pass",
    outcome: "nothing",
    files: { "train.py": "class Net(nn.Module):\n    def forward(self, x):\n        ¶self.weight *= x\n" },
  },
];
