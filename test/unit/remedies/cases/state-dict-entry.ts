export default [
  {
    name: "selects the entries of the model and the optimizer",
    request: { checkpointKeys: ["epoch", "state_dict", "optimizer"] },
    files: {
      "train.py": `state = torch.load(path)
¶net.load_state_dict(state«→["state_dict"]»)
optimizer.load_state_dict(state«→["optimizer"]»)
`,
    },
  },
  {
    name: "selects the entry that a model of the same class was saved under",
    request: { checkpointKeys: ["G", "D"] },
    files: {
      "train.py": `torch.save({"G": Generator().state_dict(), "D": Critic().state_dict()}, path)
model = Critic()
¶model.load_state_dict(torch.load(path)«→["D"]»)
`,
    },
  },
  {
    name: "removes the attribute of a LightningModule",
    request: { checkpointKeys: ["epoch", "pytorch-lightning_version", "state_dict"] },
    files: {
      "train.py": `class Task(L.LightningModule):
    def __init__(self):
        self.net = Net()
model = Net()
¶model.load_state_dict(«state→{key.removeprefix("net."): value for key, value in state["state_dict"].items()}»)
`,
    },
  },
  {
    name: "leaves the state dict of another model",
    request: { checkpointKeys: ["weight", "bias"] },
    outcome: "nothing",
    files: { "train.py": "¶model.load_state_dict(state)\n" },
  },
];
