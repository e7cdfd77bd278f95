export default [
  {
    name: "changes fixed indices",
    request: { device: 3, deviceCount: 1 },
    files: {
      "train.py": `import torch
torch.cuda.set_device(«3→0»)
¶model.to("cuda:«3→0»")
`,
    },
  },
  {
    name: "changes a default",
    files: {
      "train.py": `import argparse
p = argparse.ArgumentParser()
p.add_argument("--gpu", type=int, default=«2→0»)
args = p.parse_args()
¶torch.cuda.set_device(args.gpu)
`,
    },
  },
  {
    name: "shortens a list of devices",
    request: { deviceCount: 2 },
    files: { "train.py": "¶nn.DataParallel(model, device_ids=[0, 1«, 2, 3→»])\n" },
  },
  {
    name: "shows a hidden GPU",
    applicability: "unsafe",
    kind: "install.no-gpu",
    files: {
      "train.py": `import os
os.environ["CUDA_VISIBLE_DEVICES"] = "«4,5→0»"
¶model.cuda()
`,
    },
  },
  {
    name: "starts no more ranks than GPUs",
    command: "CUDA_VISIBLE_DEVICES=0,1 torchrun --nproc_per_node=4 train.py",
    rerun: "CUDA_VISIBLE_DEVICES=0,1 torchrun --nproc_per_node=2 train.py",
    files: { "train.py": "¶torch.cuda.set_device(rank)\n" },
  },
  {
    name: "gives each rank its own",
    command: "torchrun --nproc_per_node=2 train.py",
    kind: "distributed.duplicate-gpu",
    files: {
      "train.py": `import os
¶model.cuda(«0→int(os.environ["LOCAL_RANK"])»)
`,
    },
  },
  {
    name: "keeps the ranks where the index is not the local rank",
    command: "torchrun --nproc_per_node=2 train.py",
    request: { onlyIfFound: true },
    outcome: "nothing",
    files: { "train.py": "¶torch.cuda.set_device(dist.get_rank())\n" },
  },
  {
    name: "leaves an index that exists",
    request: { deviceCount: 2 },
    outcome: "advice",
    files: { "train.py": '¶model.to("cuda:1")\n' },
  },
  {
    name: "removes --multi_gpu with the second process",
    command: "sh run.sh",
    applicability: "safe",
    files: {
      "run.sh": "CUDA_VISIBLE_DEVICES=0 accelerate launch «--multi_gpu →»--num_processes «2→1» train.py\n",
      "train.py": "¶torch.cuda.set_device(rank)\n",
    },
  },
  {
    name: "removes --multi_gpu from the command line",
    request: { deviceCount: 1 },
    command: "accelerate launch --multi_gpu --num_processes=2 train.py",
    rerun: "accelerate launch --num_processes=1 train.py",
    applicability: "safe",
    files: { "train.py": "¶torch.cuda.set_device(rank)\n" },
  },
  {
    name: "leaves the variable where a GPU is visible",
    command: "CUDA_VISIBLE_DEVICES=2 python train.py",
    outcome: "advice",
    files: { "train.py": "¶torch.cuda.set_device(rank)\n" },
  },
];
