const createFiles = (sample, step) => ({
  "train.py": `import torch
class Samples:
    def __init__(self):
        self.mean = torch.zeros(4).cuda()
    def __getitem__(self, index):
        ¶return ${sample}
for x, y in DataLoader(Samples(), num_workers=2):
    ${step}
`,
});
const MOVING_STEP = "step(x.to(device), y.to(device))";

export default [
  {
    name: "removes every move",
    files: createFiles("load(index)«.cuda()→», torch.tensor(index«, device=device→»)", MOVING_STEP),
  },
  {
    name: "is withheld where the loop relies on the dataset's move",
    outcome: "nothing",
    files: createFiles("load(index).cuda(), torch.tensor(index).cuda()", "step(x.to(device), y)"),
  },
  {
    name: "is withheld where the dataset holds a GPU tensor",
    outcome: "nothing",
    files: createFiles("load(index).cuda() - self.mean, index", MOVING_STEP),
  },
];
