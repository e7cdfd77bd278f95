export default [
  { name: "adds both steps", files: { "train.py": "¶log(loss«→.detach().cpu()».numpy())\n" } },
  {
    name: "adds only what is missing",
    files: { "train.py": "¶log(a.cpu()«→.detach()».numpy(), b.detach()«→.cpu()».numpy())\n" },
  },
  { name: "is advice for an implicit conversion", outcome: "advice", files: { "train.py": "¶plt.plot(losses)\n" } },
  {
    name: "is withheld for a term of the loss",
    outcome: "nothing",
    files: {
      "train.py": `¶error = np.mean(out.numpy() - y.numpy())
loss = error + penalty
loss.backward()
`,
    },
  },
  {
    name: "is withheld through a helper and a list",
    outcome: "nothing",
    files: {
      "train.py": `def distance(a):
    ¶return np.abs(a.numpy()).sum()
terms = []
terms.append(distance(out))
accelerator.backward(sum(terms) + penalty)
`,
    },
  },
  {
    name: "is withheld in a loss module",
    outcome: "nothing",
    files: {
      "train.py": `class Dice(nn.Module):
    def forward(self, x):
        ¶return torch.tensor(x.numpy().mean())
`,
    },
  },
  {
    name: "is safe for a logged loss that reuses its name",
    applicability: "safe",
    files: {
      "train.py": `for x in loader:
    loss = model(x)
    loss.backward()
    ¶loss = loss«→.detach().cpu()».numpy()
    history.append(loss)
`,
    },
  },
  {
    name: "is safe for a metric that is returned beside the loss",
    applicability: "safe",
    files: {
      "train.py": `def step(x):
    out = model(x)
    ¶score = f1(out«→.detach().cpu()».numpy())
    return criterion(out), score
loss, score = step(x)
loss.backward()
`,
    },
  },
  {
    name: "is safe for an array that only selects indices",
    applicability: "safe",
    files: {
      "train.py": `¶rows, columns = linear_sum_assignment(cost«→.detach().cpu()».numpy())
cost[rows, columns].sum().backward()
`,
    },
  },
  {
    name: "is unsafe where the callers are unknown",
    applicability: "unsafe",
    files: {
      "train.py": `def convert(x):
    ¶return x«→.detach().cpu()».numpy()
`,
    },
  },
  {
    name: "is withheld where another module runs the backward pass",
    outcome: "nothing",
    files: {
      "train.py": "from steps import descend\n¶descend(penalty + out.numpy().mean())\n",
      "steps.py": "def descend(total):\n    total.backward()\n",
    },
  },
  {
    name: "is withheld for a term that is added to the loss in place",
    outcome: "nothing",
    files: { "train.py": "loss = criterion(out, y)\n¶loss += out.numpy().var()\nloss.backward()\n" },
  },
  {
    name: "is withheld through a method's keyword argument",
    outcome: "nothing",
    files: {
      "train.py":
        "class Runner:\n    def update(self, scale: float, term=None):\n        (term * scale).backward()\n    def step(self, out):\n        ¶self.update(1.0, term=out.numpy())\n",
    },
  },
  {
    name: "is withheld for a term that the next iteration adds",
    outcome: "nothing",
    files: {
      "train.py":
        "previous = 0\nfor x in loader:\n    (model(x) + previous).backward()\n    ¶previous = model(x).numpy()\n",
    },
  },
  {
    name: "converts the arguments of NumPy in a helper",
    files: {
      "train.py": `import numpy as np, torch
def compute_error(estimate, actual):
    ¶return np.abs(np.asarray(estimate«→.detach().cpu()») - np.asarray(actual)).mean()
print(compute_error(model(x), np.zeros(4)))
`,
    },
  },
  {
    name: "converts both CUDA tensors of a scikit-learn metric",
    files: {
      "train.py": `from sklearn.metrics import f1_score
y = y.to(device)
¶print(f1_score(y«→.detach().cpu()», «model(x) > 0→(model(x) > 0).detach().cpu()», average="macro"))
`,
    },
  },
  {
    name: "converts the elements of a plotted list where they are added",
    files: {
      "train.py": `import matplotlib.pyplot as plt
steps, losses = [], []
for step, x in enumerate(loader):
    loss = model(x).mean()
    loss.backward()
    steps.append(step)
    losses.append(loss«→.detach().cpu()»)
figure, axes = plt.subplots()
¶axes.plot(steps, losses)
`,
    },
  },
  {
    name: "is withheld for an implicit conversion in the loss",
    outcome: "nothing",
    files: { "train.py": "import numpy as np\n¶loss = penalty + np.mean(model(x))\nloss.backward()\n" },
  },
];
