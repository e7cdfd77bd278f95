export default [
  {
    name: "gives the loader its own generator where the GPU one has another user",
    files: {
      "train.py": `import torch
rng = torch.Generator("cuda")
¶loader = DataLoader(data, shuffle=True, generator=«rng→torch.Generator().manual_seed(rng.initial_seed())»)
noise = torch.randn(4, generator=rng, device="cuda")
`,
    },
  },
  {
    name: "follows the default device",
    request: { cpuOperand: "generator" },
    files: {
      "train.py": `import torch
torch.set_default_device("cuda")
¶loader = DataLoader(data, shuffle=True«→, generator=torch.Generator(device="cuda")»)
validation_loader = DataLoader(data)
`,
    },
  },
  {
    name: "samples with a CPU generator and moves the result",
    request: { cpuOperand: "generator" },
    files: {
      "train.py": `rng = torch.Generator().manual_seed(0)
¶noise = torch.randn(4, generator=rng«, device=device→»)«→.to(device)»
`,
    },
  },
  {
    name: "leaves a CPU generator",
    outcome: "nothing",
    files: { "train.py": "¶loader = DataLoader(data, shuffle=True, generator=torch.Generator())\n" },
  },
];
