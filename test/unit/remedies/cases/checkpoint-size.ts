const createProgram = (hiddenSize, classCount, rest = "") => `from torch import nn
HIDDEN_SIZE = ${hiddenSize}
CLASS_COUNT = ${classCount}
model = nn.Sequential(nn.Linear(4, HIDDEN_SIZE), nn.Linear(HIDDEN_SIZE, CLASS_COUNT))
¶model.load_state_dict(state)
${rest}`;
const HEAD = { sizeMismatches: [{ key: "1.weight", saved: [3, 32], built: [5, 32] }] };

export default [
  {
    name: "restores the hidden size",
    request: {
      sizeMismatches: [
        { key: "0.weight", saved: [16, 4], built: [32, 4] },
        { key: "1.weight", saved: [5, 16], built: [5, 32] },
      ],
    },
    files: { "train.py": createProgram("«32→16»", 5, "loss.backward()\n") },
  },
  { name: "restores the class count for evaluation", request: HEAD, files: { "train.py": createProgram(32, "«5→3»") } },
  {
    name: "is unsafe where training may need the new class count",
    request: HEAD,
    applicability: "unsafe",
    files: { "train.py": createProgram(32, "«5→3»", "loss.backward()\n") },
  },
  {
    name: "restores an option of a Transformers configuration",
    request: { sizeMismatches: [{ key: "bert.embeddings.word_embeddings.weight", saved: [99, 16], built: [99, 32] }] },
    files: {
      "train.py": "config = BertConfig(hidden_size=«32→16»)\n¶model = BertModel.from_pretrained(path, config=config)\n",
    },
  },
  {
    name: "leaves the empty tensors of a sharded checkpoint",
    request: { sizeMismatches: [{ key: "0.bias", saved: [0], built: [32] }] },
    outcome: "nothing",
    files: { "train.py": createProgram(32, 5) },
  },
];
