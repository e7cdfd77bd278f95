const askHead = (head) => ({ sizeMismatches: [{ key: `${head}.weight`, saved: [10, 6], built: [3, 6] }] });

export default [
  {
    name: "keeps the initial weights of the head",
    request: askHead("fc"),
    files: {
      "train.py": '¶model.load_state_dict(«state→{**state, **model.fc.state_dict(prefix="fc.")}»)\nloss.backward()\n',
    },
  },
  {
    name: "lets from_pretrained initialize the head",
    request: askHead("classifier"),
    files: {
      "train.py": "¶model = AutoModel.from_pretrained(name«→, ignore_mismatched_sizes=True»)\ntrainer.train()\n",
    },
  },
  {
    name: "finds the training in the statement that loads",
    request: askHead("fc"),
    files: {
      "train.py": `from steps import load_model, train
¶train(load_model())
`,
      "steps.py": `def load_model():
¶    model.load_state_dict(«state→{**state, **model.fc.state_dict(prefix="fc.")}»)
def train(model):
    loss.backward()
`,
    },
  },
  {
    name: "evaluates no untrained head",
    request: askHead("fc"),
    outcome: "nothing",
    files: { "train.py": "loss.backward()\n¶model.load_state_dict(state)\nprint(model(x))\n" },
  },
  {
    name: "leaves a run that restores its optimizer",
    request: askHead("fc"),
    outcome: "nothing",
    files: { "train.py": "¶model.load_state_dict(state)\noptimizer.load_state_dict(other)\nloss.backward()\n" },
  },
];
