const createLoop = (statement, after = "") => `total, history = 0, []
for x, y in loader:
    ¶logits = model(x)
    loss = criterion(logits, y)
    loss.backward()
    ${statement}
${after}`;

export default [
  {
    name: "detaches a metric of a second forward pass",
    files: {
      "train.py": createLoop("total += «criterion(model(probe), y)→criterion(model(probe), y).detach()» * len(x)"),
    },
  },
  {
    name: "detaches a loss whose graph is retained",
    files: {
      "train.py": createLoop("total = total + loss«→.detach()»").replace("backward()", "backward(retain_graph=True)"),
    },
  },
  {
    name: "is unsafe for a loss whose graph is freed",
    applicability: "unsafe",
    files: { "train.py": createLoop("total += loss«→.detach()» * x.size(0)") },
  },
  {
    name: "moves stored outputs to the CPU after steps have completed",
    progress: { hasTrained: true, saves: [] },
    files: {
      "train.py": createLoop(
        'history.append({"logits": logits«→.detach().cpu()», "labels": y«→.cpu()», "step": step})',
      ),
    },
  },
  {
    name: "detaches what a Lightning module stores",
    files: {
      "train.py": `class Net(L.LightningModule):
    def training_step(self, batch):
        self.embeddings.append(self.model(batch.probe)«→.detach()»)
        ¶return self.model(batch.x).mean()
`,
    },
  },
  {
    name: "detaches what is stored by key",
    files: { "train.py": createLoop("history[step] = model(noise)«→.detach()»") },
  },
  {
    name: "detaches in the method that runs the step",
    files: {
      "train.py": `class Loop:
    def fit(self):
        for x in data:
            ¶self.train_step(x)
    def train_step(self, x):
        ¶self.model(x).mean().backward()
        self.running += self.model(x.flip(0)).mean()«→.detach()»
`,
    },
  },
  {
    name: "detaches a second call of the loss function",
    files: {
      "train.py": `def criterion(a, b):\n    return (a - b).abs().sum()\n${createLoop("total += criterion(model(probe), y)«→.detach()»")}`,
    },
  },
  ...Object.entries({
    "log probabilities that an agent differentiates": `class Agent:
    def update(self):
        torch.stack(self.log_probs).sum().backward()
agent = Agent()
for state in episodes:
    ¶agent.log_probs.append(model(state))
    agent.update()
`,
    "a buffer that differentiates its items": `class Buffer:
    def add(self, item):
        self.items.append(item)
    def learn(self):
        torch.stack(self.items).sum().backward()
buffer = Buffer()
for state in episodes:
    ¶buffer.add(model(state))
    buffer.learn()
`,
    "a number": createLoop("total += loss.item()"),
    "class indices": createLoop("history.append(logits.argmax(1))"),
    "a sum that is differentiated": createLoop("total += model(y).sum()", "total.backward()\n"),
    "a list that is differentiated": createLoop("history.append(model(y))", "torch.stack(history).sum().backward()\n"),
    "a term of the loss": "for x in loader:\n    ¶loss = model(x)\n    loss += model(x.flip(0))\n    loss.backward()\n",
  }).map(([name, source]) => ({ name: `leaves ${name}`, outcome: "nothing", files: { "train.py": source } })),
];
