const HEADER = "from torch import nn\n";

export default [
  {
    name: "detaches after the time steps, and drops retain_graph",
    files: {
      "train.py": `${HEADER}cell = nn.LSTMCell(1, 8)
h, c = start()
for chunk in chunks:
    for x in chunk:
        h, c = cell(x, (h, c))
    ¶h.sum().backward(«retain_graph=True)→)\n    h = h.detach()\n    c = c.detach()»
`,
    },
  },
  {
    name: "detaches an attribute before the step reads it",
    files: {
      "train.py": `${HEADER}class Net(nn.Module):
    def __init__(self):
        self.rnn = nn.GRU(1, 8)
        self.state = None
    def forward(self, x):
        «→if self.state is not None:\n            self.state = self.state.detach()\n        »_, self.state = self.rnn(x, self.state)
        return self.state
model = Net()
for x in loader:
    ¶model(x).sum().backward()
`,
    },
  },
  {
    name: "is withheld for a state that each step resets",
    outcome: "nothing",
    files: {
      "train.py": `${HEADER}rnn = nn.GRU(1, 8)
for chunk in chunks:
    state = None
    for x in chunk:
        out, state = rnn(x, state)
    ¶(out + penalty).sum().backward()
`,
    },
  },
  {
    name: "is withheld for a batch that is transformed in the loop",
    outcome: "nothing",
    files: {
      "train.py": `${HEADER}layer = nn.Linear(8, 8)
x = None
for x in loader:
    x = layer(x)
    ¶(x + penalty).sum().backward()
`,
    },
  },
  {
    name: "handles a layer that is selected at run time",
    files: {
      "train.py": `${HEADER}rnn = getattr(nn, kind)(1, 8)
state = None
for x in chunks:
    out, state = rnn(x, state)
    ¶out.sum().backward()«→\n    state = tuple(tensor.detach() for tensor in state) if isinstance(state, tuple) else state.detach()»
`,
    },
  },
  {
    name: "stays inside the branch that has a state",
    files: {
      "train.py": `${HEADER}rnn = nn.GRU(1, 8)
if is_recurrent:
    state = start()
for x in chunks:
    if is_recurrent:
        «→state = state.detach()\n        »x, state = rnn(x, state)
    ¶head(x).sum().backward()
`,
    },
  },
];
