export default [
  {
    name: "edits each call",
    files: {
      "train.py": `import torch.utils.checkpoint as cp
x = cp.checkpoint(a, x«→, use_reentrant=False»)
x = cp.checkpoint(a, x, use_reentrant=«True→False»)
¶x.backward()
`,
    },
  },
  {
    name: "passes Transformers' options",
    applicability: "unsafe",
    files: {
      "train.py": `model.gradient_checkpointing_enable(«→gradient_checkpointing_kwargs={"use_reentrant": False}»)
¶step()
`,
    },
  },
  {
    name: "leaves a function of the same name",
    outcome: "advice",
    files: {
      "train.py": `def checkpoint(model): pass
checkpoint(model)
¶step()
`,
    },
  },
];
