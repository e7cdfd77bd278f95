export default [
  {
    name: "goes below the imports",
    files: {
      "train.py": `import torch
import model«→

torch.autograd.set_detect_anomaly(True)  # For debugging only.»
¶loss.backward()
`,
    },
  },
  {
    name: "is Lightning's own argument",
    files: {
      "train.py": `import lightning as L
¶L.Trainer(max_epochs=1«→, detect_anomaly=True»).fit(m)
`,
    },
  },
  {
    name: "adds no PyTorch to a Keras script",
    outcome: "advice",
    title: "Stop at the first bad value",
    files: { "train.py": "import mmap, keras\n¶model.fit(x, y)\n" },
  },
  {
    name: "adds no PyTorch where JAX failed, even if PyTorch loads the data",
    outcome: "advice",
    title: "Stop at the first bad value",
    library: ["jax/_src/api.py"],
    files: { "train.py": "import jax\nfrom torch.utils.data import DataLoader\n¶step(batch)\n" },
  },
  {
    name: "adds no PyTorch to a script that shows no framework",
    outcome: "advice",
    files: { "train.py": "import numpy\n¶fit(x, y)\n" },
  },
  {
    name: "is not set twice",
    outcome: "nothing",
    files: {
      "train.py": `import torch
with torch.autograd.detect_anomaly():
    ¶loss.backward()
`,
    },
  },
  {
    name: "is unsafe with loss scaling",
    applicability: "unsafe",
    files: {
      "train.py":
        "import torch\ntorch.autograd.set_detect_anomaly(«False→True»)\nscaler = torch.amp.GradScaler()\n¶step()\n",
    },
  },
];
