// A project that runs in plain Python, with a stand-in for PyTorch whose failure depends on the batch size.

export const TRAIN_SCRIPT = `import argparse

import torch
from torch.utils.data import DataLoader

parser = argparse.ArgumentParser()
parser.add_argument("--batch-size", type=int, default=64)
parser.add_argument("--note")
args = parser.parse_args()
for images in DataLoader(range(640), batch_size=args.batch_size):
    torch.conv2d(images)
`;

const PRELUDE = `import atexit, os, signal, sys, time

class OutOfMemoryError(RuntimeError):
    pass

def allocate(size, capacity):
    if size > capacity:
        raise OutOfMemoryError("CUDA out of memory. Tried to allocate 3.00 GiB. GPU 0 has a total capacity of 14.74 GiB of which 1.90 GiB is free. Including non-PyTorch memory, this process has 12.84 GiB memory in use. Of the allocated memory 12.40 GiB is allocated by PyTorch, and 110.00 MiB is reserved by PyTorch but unallocated.")

def replace_text(old, new):
    text = open("train.py").read()
    open("train.py", "w").write(text.replace(old, new))

# VS Code can lose the output of a command that ends at once.
if os.environ.get("TERM_PROGRAM") == "vscode":
    atexit.register(time.sleep, 0.3)

def conv2d(size):
    with open("sizes.txt", "a") as sizes:
        print(size, file=sizes)
`;

export const SIMULATED_ENV = { PYTHONPATH: "venv/lib/python3.12/site-packages", PYTHONDONTWRITEBYTECODE: "1" };

/** Returns the project's files. Each run appends its batch size to sizes.txt, then executes `statements` with `size`. */
export function createSimulatedProject(...statements) {
  const directory = `${SIMULATED_ENV.PYTHONPATH}/torch`;
  return {
    "train.py": TRAIN_SCRIPT,
    [`${directory}/__init__.py`]: PRELUDE + statements.map((statement) => `    ${statement}\n`).join(""),
    [`${directory}/utils/data.py`]: "def DataLoader(dataset, batch_size):\n    return [batch_size]\n",
  };
}
