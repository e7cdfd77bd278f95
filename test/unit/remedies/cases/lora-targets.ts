const createFiles = (checkpoint, targets) => ({
  "train.py": `from transformers import AutoModel
NAME = "${checkpoint}"
model = AutoModel.from_pretrained(NAME)
¶model = get_peft_model(model, LoraConfig(target_modules=${targets}))
`,
});

export default [
  {
    name: "translates each role",
    files: createFiles("distilbert-base-uncased", '«["query", "value"]→["q_lin", "v_lin"]»'),
  },
  {
    name: "splits a fused projection",
    files: createFiles("Qwen/Qwen3-4B", '«["c_attn"]→["q_proj", "k_proj", "v_proj"]»'),
  },
  {
    name: "is unsafe for an unknown architecture",
    applicability: "unsafe",
    files: createFiles("team/encoder", '«["query"]→"all-linear"»'),
  },
  {
    name: "uses the layers of the project's model",
    files: {
      "train.py": `class Net(nn.Module):
    def __init__(self):
        self.to_q = nn.Linear(4, 4)
        self.to_k = nn.Linear(4, 4)
¶model = get_peft_model(Net(), LoraConfig(target_modules=«["q_proj"]→["to_q"]»))
`,
    },
  },
  {
    name: "does not choose between configs that the failing call may not use",
    files: { "train.py": 'LoraConfig(target_modules=["a"])\nLoraConfig(target_modules=["b"])\n¶load_adapter(path)\n' },
    outcome: "nothing",
  },
];
