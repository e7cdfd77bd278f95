export default [
  {
    name: "changes the call",
    files: {
      "train.py": `¶y = x.t().«view→reshape»(
    -1)
`,
    },
  },
  { name: "leaves a view that is written to", outcome: "advice", files: { "train.py": "¶x.t().view(-1)[0] = 1\n" } },
  {
    name: "leaves a view that is changed in place",
    outcome: "advice",
    files: { "train.py": "¶x.t().view(-1).add_(1)\n" },
  },
  { name: "leaves a change of type", outcome: "advice", files: { "train.py": "¶y = x.view(torch.int32)\n" } },
  {
    name: "leaves the user's view when a library's failed",
    library: ["losses/focal.py"],
    outcome: "advice",
    files: { "train.py": "¶loss(x.view(-1))\n" },
  },
  {
    name: "leaves a view that is written to by another name",
    outcome: "advice",
    files: {
      "train.py": `¶flat = weight.t().view(-1)
flat[mask] = 0
`,
    },
  },
];
