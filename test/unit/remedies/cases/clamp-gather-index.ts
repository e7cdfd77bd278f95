export default [
  {
    name: "clamps masked labels",
    files: {
      "train.py": `import torch
labels[:, :4] = -100
¶scores = torch.gather(logits, 2, labels«→.clamp(min=0)».unsqueeze(2)).squeeze(2) * labels.ne(-100)
`,
    },
  },
  {
    name: "is unsafe without a mask",
    request: { label: -100 },
    applicability: "unsafe",
    files: { "train.py": "¶scores = logits.gather(1, labels«→.clamp(min=0)»)\n" },
  },
  { name: "leaves other indices", outcome: "nothing", files: { "train.py": "¶values = q.gather(1, actions)\n" } },
];
