export default [
  {
    name: "replaces the constant in each mask",
    files: {
      "train.py": `import torch
¶scores = scores.masked_fill(mask == 0, «-1e9→torch.finfo(scores.dtype).min»)
logits.masked_fill_(padding, «-1e10→torch.finfo(logits.dtype).min»)
indices.masked_fill_(padding, 1000000)
`,
    },
  },
  {
    name: "evaluates a power in an item assignment",
    files: { "train.py": "import torch\n¶scores[mask] = «-2 ** 32 + 1→torch.finfo(scores.dtype).min»\n" },
  },
  {
    name: "is withheld for a constant that fits",
    outcome: "nothing",
    files: { "train.py": "¶x.masked_fill(mask, -1e4)\n" },
  },
];
