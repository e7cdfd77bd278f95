export default [
  {
    name: "decorates an evaluation function in another module",
    files: {
      "train.py": "from engine import validate\nfor epoch in range(3):\n    ¶validate(model, loader)\n",
      "engine.py": `import os«→
import torch»

«→@torch.no_grad()
»def validate(model, loader):
    outputs = []
    for images, _ in loader:
        ¶outputs.append(model(images))
    return outputs
`,
    },
  },
  {
    name: "wraps an evaluation loop inside the training function",
    files: {
      "train.py": `import torch
def main(model):
    for epoch in range(3):
        for x, y in train_loader:
            loss = criterion(model(x), y)
            loss.backward()
        «→with torch.no_grad():
            »for x, y in val_loader:
            «→    »¶loss = criterion(model(x), y)
            «→    »total += loss
`,
    },
  },
  {
    name: "wraps one statement after model.eval()",
    files: {
      "train.py":
        "import torch\nmodel(x).sum().backward()\nmodel.eval()\n«→with torch.no_grad():\n    »¶scores = model(grid)\n",
    },
  },
  {
    name: "wraps the evaluation call of a function that serves both splits",
    files: {
      "train.py": `import torch
«→with torch.no_grad():
    »¶run_epoch(model, val_loader)
def run_epoch(model, loader, optimizer=None):
    for x in loader:
        ¶loss = model(x).sum()
        if optimizer:
            loss.backward()
`,
    },
  },
  {
    name: "decorates a pass over the data whose result reaches no loss",
    files: {
      "train.py": "from index import build_index\n¶index = build_index(model, batches)\n",
      "index.py":
        "import torch\n«→@torch.no_grad()\n»def build_index(model, batches):\n    ¶return [model(x) for x in batches]\n",
    },
  },
  ...Object.entries({
    "a function that starts a library's trainer":
      "def main():\n    teacher.eval()\n    model(x)\n    ¶trainer.train()\n",
    "a loop that disables gradients": "def evaluate(model):\n    with torch.no_grad():\n        ¶model(x)\n",
    "an evaluation that needs input gradients":
      "def evaluate(model):\n    ¶y = model(x)\n    return torch.autograd.grad(y, x)\n",
    "a prediction that feeds the training loss":
      "def predict(model, x):\n    ¶return model(x)\n¶loss = criterion(predict(model, x), y)\nloss.backward()\n",
    "fine-tuning in evaluation mode": "model.eval()\nfor x in loader:\n    ¶loss = model(x)\n    loss.backward()\n",
    "a training step beside a validation loop":
      "for x in loader:\n    ¶loss = model(x)\n    loss.backward()\nfor x in val_loader:\n    model(x)\n",
    "a Lightning hook":
      "class Net(L.LightningModule):\n    def validation_step(self, batch):\n        ¶return self(batch)\n",
  }).map(([name, source]) => ({
    name: `leaves ${name}`,
    outcome: "nothing",
    files: { "train.py": `import torch\n${source}` },
  })),
];
