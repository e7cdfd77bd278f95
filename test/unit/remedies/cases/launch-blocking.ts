const SWITCH = '«→import os\n\nos.environ["CUDA_LAUNCH_BLOCKING"] = "1"  # For debugging only.\n\n»';

export default [
  {
    name: "goes in the package that python -m imports first",
    command: "python -m lab.jobs.fit",
    files: {
      "lab/__init__.py": "import logging\n",
      "lab/jobs/__init__.py": `${SWITCH}from .net import Net\n`,
      "lab/jobs/fit.py": "import torch\n¶step()\n",
    },
  },
  {
    name: "goes in the package where only a relative import shows python -m",
    command: null,
    files: {
      "lab/__init__.py": `${SWITCH}import torch\n`,
      "lab/fit.py": "from . import net\nfor batch in data:\n    ¶step()\n",
    },
  },
  {
    name: "stays in a script that is run by its path",
    command: "python lab/fit.py",
    files: { "lab/__init__.py": "import torch\n", "lab/fit.py": `${SWITCH}import torch\n¶step()\n` },
  },
  {
    name: "is not set again after the package has set it",
    command: "python -m lab.fit",
    outcome: "nothing",
    files: {
      "lab/__init__.py": 'import os\nos.environ["CUDA_LAUNCH_BLOCKING"] = "1"\nimport torch\n',
      "lab/fit.py": "import torch\n¶step()\n",
    },
  },
  {
    name: "goes below the docstring and __future__, and above torch",
    title: "Set CUDA_LAUNCH_BLOCKING=1 in train.py",
    files: {
      "train.py": `#!/usr/bin/env python
"""Train."""
from __future__ import annotations«→
import os

os.environ["CUDA_LAUNCH_BLOCKING"] = "1"  # For debugging only.»

import torch
¶step()
`,
    },
  },
  {
    name: "uses the file's import of os, and its quotes",
    files: {
      "train.py": `import os, sys«→

os.environ['CUDA_LAUNCH_BLOCKING'] = '1'  # For debugging only.»
import model
¶model.fit('a')
`,
    },
  },
  {
    name: "stays below the comments at the top",
    files: {
      "train.py": `# coding: utf-8
«→import os

os.environ["CUDA_LAUNCH_BLOCKING"] = "1"  # For debugging only.

»import torch
¶step()
`,
    },
  },
  {
    name: "changes a value that turns it off",
    files: {
      "train.py": `import os
os.environ["CUDA_LAUNCH_BLOCKING"] = "«0→1»"
¶step()
`,
    },
  },
  {
    name: "changes the shell script's value",
    command: "sh run.sh",
    files: {
      "run.sh": `export CUDA_LAUNCH_BLOCKING=«0→1»
python train.py
`,
      "train.py": "¶step()\n",
    },
  },
  {
    name: "goes in the shell script when the program is installed",
    command: "sh run.sh",
    files: {
      "run.sh": `cd .
«→CUDA_LAUNCH_BLOCKING=1 »python -m library.train
`,
    },
  },
  {
    name: "goes in a notebook's first cell with an import",
    title: "Set CUDA_LAUNCH_BLOCKING=1 in a.ipynb, cell 2",
    files: {
      "a.ipynb#cell=1": "!pip list\n",
      "a.ipynb#cell=2": `«→import os

os.environ["CUDA_LAUNCH_BLOCKING"] = "1"  # For debugging only.

»import torch
%time 1
`,
      "a.ipynb#cell=3": "¶step()\n",
    },
  },
  {
    name: "has another name on ROCm",
    request: { rocm: true },
    files: {
      "train.py": `import os«→

os.environ["AMD_SERIALIZE_KERNEL"] = "3"  # For debugging only.»
¶step()
`,
    },
  },
  {
    name: "is not set twice in Python",
    outcome: "nothing",
    files: {
      "train.py": `import os
os.environ.setdefault("CUDA_LAUNCH_BLOCKING", "1")
¶step()
`,
    },
  },
  {
    name: "is not set twice after an update",
    outcome: "nothing",
    files: {
      "train.py": `import os
os.environ.update({"A": "b", "CUDA_LAUNCH_BLOCKING": "1"})
¶step()
`,
    },
  },
  {
    name: "changes a notebook's magic",
    files: {
      "a.ipynb#cell=1": `%env CUDA_LAUNCH_BLOCKING=«0→1»
import torch
`,
      "a.ipynb#cell=2": "¶step()\n",
    },
  },
  {
    name: "is not set twice on the command line",
    command: "CUDA_LAUNCH_BLOCKING=1 python train.py",
    outcome: "nothing",
    files: { "train.py": "¶step()\n" },
  },
  {
    name: "does not go in a module that is not the entry",
    command: null,
    outcome: "advice",
    files: {
      "model.py": `def forward(x):
    ¶return x
`,
    },
  },
  { name: "is advice without a script or a command", command: null, outcome: "advice", files: {} },
  {
    name: "is unsafe under DataParallel",
    applicability: "unsafe",
    library: ["torch/nn/parallel/data_parallel.py"],
    files: { "train.py": 'import os\n«→\nos.environ["CUDA_LAUNCH_BLOCKING"] = "1"  # For debugging only.\n»¶step()\n' },
  },
];
