export default [
  {
    name: "adds a timeout",
    applicability: "unsafe",
    request: { timeoutSeconds: 600 },
    files: {
      "train.py": `import torch.distributed as dist«→
import datetime»
dist.init_process_group("nccl"«→, timeout=datetime.timedelta(seconds=2400)»)
¶dist.barrier()
`,
    },
  },
  {
    name: "keeps the unit",
    applicability: "unsafe",
    request: { timeoutSeconds: 600 },
    files: {
      "train.py": `dist.init_process_group("nccl", timeout=timedelta(minutes=«10→40»))
¶dist.barrier()
`,
    },
  },
  {
    name: "follows a constant",
    applicability: "unsafe",
    request: { timeoutSeconds: 600 },
    files: {
      "train.py": `WAIT = «600→2400»
dist.init_process_group("nccl", timeout=timedelta(0, WAIT))
¶dist.barrier()
`,
    },
  },
  {
    name: "does not hide the class datetime",
    applicability: "unsafe",
    request: { timeoutSeconds: 600 },
    files: {
      "train.py": `from datetime import datetime«→
from datetime import timedelta»
dist.init_process_group(«→timeout=timedelta(seconds=2400)»)
¶dist.barrier()
`,
    },
  },
  {
    name: "is safe where one rank works alone",
    applicability: "safe",
    files: {
      "train.py": `dist.init_process_group("nccl", timeout=timedelta(minutes=«10→40»))
if rank == 0:
    prepare_data()
¶dist.barrier()
`,
    },
  },
  {
    name: "edits PyTorch's call and not the project's wrapper",
    applicability: "unsafe",
    files: {
      "train.py": `from utils import init_distributed
init_distributed()
¶step()
`,
      "utils.py": `import datetime
import torch.distributed as dist
def init_distributed():
    dist.init_process_group("nccl"«→, timeout=datetime.timedelta(seconds=7200)»)
`,
    },
  },
  {
    name: "leaves a wrapper whose source is missing",
    outcome: "advice",
    files: {
      "train.py": `from cluster import init_distributed
init_distributed()
¶step()
`,
    },
  },
  {
    name: "is withheld for a collective that one rank makes",
    outcome: "nothing",
    files: {
      "train.py": `dist.init_process_group("nccl")
if rank == 0:
    ¶dist.barrier()
`,
    },
  },
  {
    name: "is withheld where the ranks wait in different collectives",
    kind: "distributed.timeout",
    symptoms: [
      {
        kind: "distributed.timeout",
        text: "",
        frames: [{ path: "torch/distributed/distributed_c10d.py", name: "barrier" }],
      },
      {
        kind: "distributed.timeout",
        text: "",
        frames: [{ path: "torch/distributed/distributed_c10d.py", name: "all_reduce" }],
      },
    ],
    outcome: "nothing",
    files: {
      "train.py": `dist.init_process_group("nccl")
¶step()
`,
    },
  },
];
