// Small projects with the log that each would print on a GPU. `x.py.replay` is printed in place of running x.py.

const TORCH = "/opt/conda/lib/python3.11/site-packages/torch";

export const ASYNCHRONOUS_NOTE = `CUDA kernel errors might be asynchronously reported at some other API call, so the stacktrace below might be incorrect.
For debugging consider passing CUDA_LAUNCH_BLOCKING=1.
`;

/** A traceback through these frames of `files`, each given as the file, its function and a piece of its line. */
export function traceback(files, frames, error) {
  const entries = frames.map(([file, name, piece]) => {
    const lines = files[file].split("\n");
    const index = lines.findIndex((line) => line.includes(piece));
    return `  File "$ROOT/${file}", line ${index + 1}, in ${name}\n    ${lines[index].trim()}\n`;
  });
  const library = `  File "${TORCH}/nn/modules/module.py", line 1527, in _call_impl\n    return forward_call(*args, **kwargs)\n`;
  return `Traceback (most recent call last):\n${entries.join("")}${library}${error}\n`;
}

const lookup = {
  "train.py": `"""Train a table of embeddings."""
import torch


def step(table, tokens):
    vectors = table(tokens)
    return vectors.sum().item()


print(step(torch.nn.Embedding(10, 4).cuda(), torch.arange(12).cuda()))
`,
};
export const createIllegalAccessLog = (piece, note) =>
  traceback(
    lookup,
    [
      ["train.py", "<module>", "print(step"],
      ["train.py", "step", piece],
    ],
    `RuntimeError: CUDA error: an illegal memory access was encountered\n${note}`,
  );
export const ILLEGAL_ACCESS = {
  ...lookup,
  "train.py.replay": createIllegalAccessLog("vectors.sum()", ASYNCHRONOUS_NOTE),
};

export const FORKED_WORKERS = {
  "finetune.py": `import pytorch_lightning as pl
from torch.utils.data import DataLoader


class Tuner(pl.LightningModule):
    def train_dataloader(self):
        return DataLoader(self.train_set, shuffle=True, num_workers=8, batch_size=16)

    def val_dataloader(self):
        return DataLoader(self.val_set, shuffle=False, num_workers=1, batch_size=1)


pl.Trainer().fit(Tuner())
`,
  "finetune.py.replay": `Epoch 0:   0%|          | 0/120 [00:00<?, ?it/s]${`terminate called after throwing an instance of 'c10::Error'
  what():  CUDA error: initialization error
Exception raised from insert_events at ../c10/cuda/CUDACachingAllocator.cpp:1423 (most recent call first):
frame #0: c10::Error::Error(c10::SourceLocation, std::string) + 0x42 (0x7f2d1c0a1a22 in ${TORCH}/lib/libc10.so)
`.repeat(2)}`,
};

const detector = {
  "train_net.py": `import argparse

from yacs.config import CfgNode

from head import Head

parser = argparse.ArgumentParser()
parser.add_argument("--config-file")
cfg = CfgNode(new_allowed=True)
cfg.merge_from_file(parser.parse_args().config_file)
Head(cfg).cuda()()
`,
  "head.py": `from torch import nn


class Head(nn.Module):
    def __init__(self, cfg):
        super().__init__()
        self.num_proposals = cfg.MODEL.NUM_PROPOSALS
        self.proposals = nn.Embedding(self.num_proposals, 256)
        self.self_attn = nn.MultiheadAttention(256, 8)

    def forward(self):
        proposal_features = self.proposals.weight
        return self.self_attn(proposal_features, proposal_features, proposal_features)[0]
`,
  "configs/base.yaml": "MODEL:\n  NUM_PROPOSALS: 100\n",
  "configs/dense.yaml": '_BASE_: "base.yaml"\nMODEL:\n  NUM_PROPOSALS: 4000  # crowded scenes\n',
  "configs/long.yaml": '_BASE_: "dense.yaml"\nSOLVER:\n  MAX_ITER: 90000\n',
};
export const MANY_PROPOSALS = {
  ...detector,
  "train_net.py.replay": traceback(
    detector,
    [
      ["train_net.py", "<module>", "Head(cfg)"],
      ["head.py", "forward", "return self.self_attn"],
    ],
    `  File "${TORCH}/nn/functional.py", line 5161, in multi_head_attention_forward
    attn_output_weights = softmax(attn_output_weights, dim=-1)
RuntimeError: CUDA error: unknown error\n${ASYNCHRONOUS_NOTE}`,
  ),
};

const classifier = {
  "train.py": `import argparse

import torch
from torch.utils.data import DataLoader

from model import forward

parser = argparse.ArgumentParser()
parser.add_argument("--batch-size", type=int, default=64)
args = parser.parse_args()
for images in DataLoader(torch.rand(512, 3, 224, 224), batch_size=args.batch_size):
    forward(images.cuda())
`,
  "model.py": `import torch

layer = torch.nn.Conv2d(3, 512, 3).cuda()


def forward(images):
    return layer(images)
`,
};
export const createModelFailure = (error) =>
  traceback(
    classifier,
    [
      ["train.py", "<module>", "forward(images.cuda())"],
      ["model.py", "forward", "return layer"],
    ],
    error,
  );
export const OUT_OF_MEMORY = {
  ...classifier,
  "train.py.replay": createModelFailure(
    "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 3.00 GiB. GPU 0 has a total capacity of 14.74 GiB of which 1.90 GiB is free. Including non-PyTorch memory, this process has 12.84 GiB memory in use. Of the allocated memory 12.40 GiB is allocated by PyTorch, and 110.00 MiB is reserved by PyTorch but unallocated.",
  ),
};

/** Its only remedy, a shorter sequence length, is unsafe. */
export const LONG_SEQUENCES = {
  ...OUT_OF_MEMORY,
  "train.py": classifier["train.py"]
    .replace('"--batch-size", type=int, default=64', '"--max-length", type=int, default=2048')
    .replace("batch_size=args.batch_size", "collate_fn=Collator(max_length=args.max_length)"),
};

const cell = (count, source, outputs = []) => ({
  cell_type: "code",
  execution_count: count,
  metadata: {},
  source,
  outputs,
});
const STICKY = "CUDA error: an illegal memory access was encountered";
export const STICKY_NOTEBOOK = {
  ...{ nbformat: 4, nbformat_minor: 4, metadata: { language_info: { name: "python" } } },
  cells: [
    cell(1, "import torch"),
    cell(2, "torch.cuda.synchronize()", [
      {
        ...{ output_type: "error", ename: "RuntimeError", evalue: STICKY },
        traceback: [
          "-".repeat(75),
          "RuntimeError                              Traceback (most recent call last)",
          "Cell In[2], line 1\n----> 1 torch.cuda.synchronize()\n",
          `RuntimeError: ${STICKY}`,
        ],
      },
    ]),
  ],
};
