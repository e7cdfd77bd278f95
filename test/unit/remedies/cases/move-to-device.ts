const HEADER = `import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader, TensorDataset
device = torch.device("cuda")
`;
const TRAINING = `${HEADER}loader = DataLoader(TensorDataset(torch.randn(64, 4), torch.randint(2, (64,))))
model = nn.Linear(4, 2).to(device)
`;
const createExample = (name, source, rest = {}) => ({ name, files: { "train.py": source }, ...rest });
/** The failing line is in `forward`, which the script calls with a GPU tensor. */
const createModelExample = (name, initializer, forward, rest = {}) => ({
  name,
  files: {
    "train.py": `${HEADER}from model import Net
model = Net().to(device)
¶model(torch.randn(8, 4).to(device))
`,
    "model.py": `import torch
from torch import nn
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc = nn.Linear(4, 4)
        ${initializer}
    def forward(self, x):
        ${forward}
`,
  },
  ...rest,
});

export { createModelExample };

export default [
  createExample(
    "moves the inputs and the labels, in the evaluation loop too",
    `${TRAINING}for x, y in loader:
«→    x = x.to(device)
    y = y.to(device)
»    ¶logits = model(x)
    F.cross_entropy(logits, y).backward()
for step, (x, y) in enumerate(loader):
«→    x = x.to(device)
    y = y.to(device)
»    correct = (model(x).argmax(1) == y).sum()
`,
  ),
  createExample(
    "leaves labels on the CPU where NumPy reads them",
    `${TRAINING}for x, y in loader:
    ¶loss = F.cross_entropy(model(x.to(device)), y«→.to(device)»)
    history.append(y.numpy())
`,
  ),
  createExample(
    "assigns a discarded move",
    `${TRAINING}for x, y in loader:
    «→x = »x.to(device)
    «→y = »y.to(device)
    ¶loss = F.cross_entropy(model(x), y)
`,
  ),
  createExample(
    "accepts a conditional move",
    `${TRAINING}for x, y in loader:
«→    y = y.to(device)
»    if use_cuda:
        x = x.cuda()
    ¶loss = F.cross_entropy(model(x), y)
`,
  ),
  createExample(
    "moves an item of a dict batch in a trainer class",
    `${HEADER}class Trainer:
    def __init__(self, model, dataset, device):
        self.device = device
        self.model = model.to(device)
        self.loader = DataLoader(dataset)
        self.criterion = nn.MSELoss()
    def fit(self):
        for batch in self.loader:
            output = self.model(batch["image"].to(self.device))
            ¶loss = self.criterion(output, batch["mask"]«→.to(self.device)»)
Trainer(nn.Linear(4, 4), load_dataset(), device).fit()
`,
  ),
  createExample(
    "moves an unpacked dict batch",
    `${HEADER}from transformers import AutoModelForMaskedLM
model = AutoModelForMaskedLM.from_pretrained(name)
model.to(device)
for batch in DataLoader(dataset):
«→    batch = {key: value.to(device) for key, value in batch.items()}
»    ¶loss = model(**batch).loss
`,
    { request: { cpuOperand: "input" } },
  ),
  createExample(
    "moves the one model of two that a helper creates",
    `${HEADER}def build():
    return nn.Linear(4, 2)
student = build()
student.to(device)
teacher = build()«→.to(device)»
x = torch.randn(8, 4, device=device)
¶loss = F.mse_loss(student(x), teacher(x))
`,
  ),
  createExample(
    "moves a loss with class weights",
    `${TRAINING}criterion = nn.CrossEntropyLoss(weight=torch.tensor([1.0, 3.0]))«→.to(device)»
for x, y in loader:
    ¶loss = criterion(model(x.to(device)), y.to(device))
`,
  ),
  createExample(
    "moves class weights where they are used",
    `${TRAINING}weights = 1 / torch.tensor([1.0, 3.0])
for x, y in loader:
    ¶loss = F.cross_entropy(model(x.to(device)), y.to(device), weight=weights«→.to(device)»)
`,
  ),
  createExample(
    "moves a model that only the error shows to be on the CPU",
    `from network import build, load
reference = build()«→.to("cuda:1")»
¶logits = reference(load().to("cuda:1"))
`,
    { request: { cpuOperand: "weights" } },
  ),
  createExample(
    "compares on the CPU where one side was moved there",
    `${TRAINING}for x, y in loader:
    x, y = x.to(device), y.to(device)
    ¶correct = model(x).argmax(1).cpu() == y«→.cpu()»
`,
  ),
  createExample(
    "creates an indexed tensor on the device",
    `${TRAINING}def select(x):
    keep = model(x).argmax(1)
    ¶return torch.arange(8«→, device=device»)[keep]
select(torch.randn(8, 4).to(device))
`,
    { request: { cpuOperand: "indexed" } },
  ),
  createModelExample(
    "creates a mask and positions on the input's device",
    "self.positions = nn.Embedding(8, 4)",
    `mask = torch.triu(torch.ones(8, 4«→, device=x.device»), 1).bool()
        ¶x = self.fc(x).masked_fill(mask, 0)
        return x + self.positions(torch.arange(x.size(0)«→, device=x.device»))`,
  ),
  createModelExample(
    "creates a hidden state on the input's device",
    "self.lstm = nn.LSTM(4, 4)",
    `h = torch.zeros(1, 4«→, device=x.device»)
        c = torch.zeros(1, 4«→, device=x.device»)
        ¶return self.lstm(x, (h, c))`,
  ),
  createExample(
    "moves a copy that was made before the original moved",
    `${HEADER}online = nn.Linear(4, 2)
target = copy.deepcopy(online)«→.to(device)»
online.to(device)
¶values = target(torch.randn(8, 4).to(device))
`,
  ),
  createExample(
    "moves a head that replaces a layer of a moved model",
    `${HEADER}import torchvision
model = torchvision.models.resnet18().to(device)
model.fc = nn.Linear(512, 3)«→.to(device)»
¶logits = model(images.to(device))
`,
    { request: { cpuOperand: "weights" } },
  ),
  createExample(
    "moves a model after the device is defined",
    `import torch
model = torch.nn.Linear(4, 2)
device = torch.device("cuda")
«→model.to(device)
»¶logits = model(images.to(device))
`,
  ),
  createExample(
    "follows the batch in a LightningModule",
    `import lightning as L
import torch
class Model(L.LightningModule):
    def training_step(self, batch, batch_idx):
        x, y = batch
        ¶return (x + torch.randn(x.shape«→, device=self.device») - y).mean()
`,
  ),
  {
    name: "takes the device from another notebook cell",
    files: {
      "n.ipynb#cell=1": TRAINING,
      "n.ipynb#cell=2": `for x, y in loader:
«→    x = x.to(device)
»    ¶logits = model(x)
`,
    },
  },
  createExample(
    "moves a weighted loss in a Trainer subclass",
    `import torch
from transformers import Trainer
class WeightedTrainer(Trainer):
    def compute_loss(self, model, inputs, return_outputs=False):
        labels = inputs.pop("labels")
        logits = model(**inputs).logits
        criterion = torch.nn.CrossEntropyLoss(weight=torch.tensor([1.0, 3.0]))«→.to(logits.device)»
        ¶return criterion(logits.view(-1, 2), labels.view(-1))
`,
  ),
  createExample(
    "moves a tokenizer's output",
    `from transformers import AutoModelForCausalLM
model = AutoModelForCausalLM.from_pretrained(name, device_map="auto")
inputs = tokenizer(prompt, return_tensors="pt")
¶model.generate(**«inputs→{key: value.to(next(model.parameters()).device) for key, value in inputs.items()}», max_new_tokens=8)
`,
  ),
  createExample(
    "creates the tensor that forward returns on the device",
    `${HEADER}class Decoder(nn.Module):
    def forward(self, x):
        outputs = torch.zeros(8, 2«→, device=x.device»)
        for index in range(8):
            outputs[index] = self.step(x)
        return outputs
model = Decoder().to(device)
¶loss = F.cross_entropy(model(features.to(device)), labels.to(device))
`,
  ),
  createModelExample("is withheld for a layer that forward creates", "pass", "¶return nn.Linear(4, 2)(x)", {
    outcome: "nothing",
  }),
  createExample(
    "is withheld when the source shows every operand on the GPU",
    `${TRAINING}for x, y in loader:
    ¶loss = F.cross_entropy(model(x.to(device)), y.to(device))
`,
    { outcome: "nothing" },
  ),
];
