const request = { sequenceLength: 600, positionCount: 512 };
const MODEL = 'from transformers import AutoModel\nmodel = AutoModel.from_pretrained("bert-base-uncased")\n';

export default [
  {
    name: "enlarges a sinusoidal table",
    request,
    files: {
      "train.py": `class Encoding(nn.Module):
    def __init__(self, width, max_len=«512→600»):
        position = torch.arange(max_len).unsqueeze(1)
        pe = torch.zeros(max_len, width)
        self.register_buffer("pe", pe)
    def forward(self, x):
        ¶return x + self.pe[: x.size(1)]
model = Encoding(32)
`,
    },
  },
  {
    name: "truncates the inputs of a pretrained model",
    library: ["transformers/models/bert/modeling_bert.py"],
    request,
    files: {
      "train.py":
        MODEL + "batch = tokenizer(texts, padding=True«→, truncation=True, max_length=512»)\n¶model(**batch)\n",
    },
  },
  {
    name: "lowers the length for a pretrained model",
    library: ["transformers/models/bert/modeling_bert.py"],
    request,
    files: {
      "train.py":
        MODEL + "LENGTH = «1024→512»\nbatch = tokenizer(texts, truncation=True, max_length=LENGTH)\n¶model(**batch)\n",
    },
  },
  {
    name: "leaves a table that fits the sequences",
    outcome: "nothing",
    files: { "train.py": "SEQ_LEN = 64\npos_emb = nn.Embedding(64, 8)\n¶pos_emb(torch.arange(SEQ_LEN))\n" },
  },
  {
    name: "enlarges a table that a configuration file defines",
    files: {
      "train.py": `import torch
from transformers import GPT2Config, GPT2LMHeadModel
model = GPT2LMHeadModel(GPT2Config.from_json_file("small.json"))
ids = (torch.arange(100).unsqueeze(1) + torch.arange(48)) % 10
¶model(input_ids=ids)
`,
      "small.json": '{"vocab_size": 10, "n_positions": «32→48»}\n',
    },
  },
];
