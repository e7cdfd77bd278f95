const LOSS = "¶loss = F.cross_entropy(model(x), y)\n";
const HEADER = "import torch\n";

export default [
  {
    name: "takes the largest label from the source, not the log",
    request: { label: 5 },
    files: { "train.py": `${HEADER}COUNT = «5→8»\ny = torch.randint(8, (64,))\nmodel = nn.Linear(4, COUNT)\n${LOSS}` },
  },
  {
    name: "needs no label from the log",
    files: {
      "train.py": `${HEADER}y = torch.arange(64) % 3\nmodel = nn.Sequential(nn.Linear(4, 9), nn.Linear(9, «2→3»))\n${LOSS}`,
    },
  },
  {
    name: "edits a replaced head",
    files: {
      "train.py": `model = resnet18(num_classes=1000)
model.fc = nn.Linear(512, «10→100»)
for x, y in DataLoader(CIFAR100("data")):
    ${LOSS}`,
    },
  },
  {
    name: "leaves a constant that also determines the labels",
    request: { label: 4 },
    files: { "train.py": `${HEADER}K = 4\ny = torch.randint(K + 1, (64,))\nmodel = nn.Linear(4, «K→K + 1»)\n${LOSS}` },
  },
  {
    name: "is unsafe for labels from a file",
    request: { label: 6 },
    applicability: "unsafe",
    files: { "train.py": `x, y = torch.load("data.pt")\nmodel = nn.Linear(4, «5→7»)\n${LOSS}` },
  },
  {
    name: "reads the labels of a CSV file",
    request: { label: 3 },
    files: {
      "train.py": `${HEADER}y = torch.tensor(pd.read_csv("rows.csv")["kind"].values)\nmodel = nn.Linear(4, «3→7»)\n${LOSS}`,
      "rows.csv": 'text,kind\n"a, b",3\nc,6\nd,0\n',
    },
  },
  {
    name: "corrects a count that is the largest label",
    request: { label: 3 },
    files: {
      "train.py": `${HEADER}y = torch.randint(4, (64,))\nmodel = nn.Linear(4, «int(y.max())→int(y.max()) + 1»)\n${LOSS}`,
    },
  },
  {
    name: "edits the last of a list of sizes",
    files: {
      "train.py": `${HEADER}y = torch.randint(6, (64,))
sizes = [8, 16, «4→6»]
model = nn.Sequential(*[nn.Linear(a, b) for a, b in zip(sizes, sizes[1:])])
${LOSS}`,
    },
  },
  {
    name: "adds num_labels",
    files: {
      "train.py": `${HEADER}from transformers import AutoModelForSequenceClassification
model = AutoModelForSequenceClassification.from_pretrained("bert-base-uncased"«→, num_labels=5»)
¶model(ids, labels=torch.randint(5, (8,)))
`,
    },
  },
  {
    name: "edits num_labels",
    request: { label: 2 },
    files: {
      "train.py": `model = BertForSequenceClassification(BertConfig(num_labels=«2→3»))
data = Dataset.from_dict({"labels": [i % 3 for i in range(24)]})
¶Trainer(model=model, train_dataset=data).train()
`,
    },
  },
  {
    name: "adds no class for a void label",
    request: { label: 255 },
    outcome: "nothing",
    files: { "train.py": `model = nn.Conv2d(3, 21, 1)\n${LOSS}` },
  },
  {
    name: "is unsafe for labels that start at 1",
    request: { label: 5 },
    applicability: "unsafe",
    files: { "train.py": `${HEADER}y = torch.randint(1, 6, (64,))\nmodel = nn.Linear(4, «5→6»)\n${LOSS}` },
  },
];
