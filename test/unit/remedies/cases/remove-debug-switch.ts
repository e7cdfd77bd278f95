export default [
  {
    name: "takes it out of the package that python -m imports first",
    applicability: "unsafe",
    command: "python -m lab.fit",
    files: {
      "lab/__init__.py":
        'import os\n«os.environ["NCCL_DEBUG"] = "INFO"  # For debugging only.\n→»import torch\nos.nice(1)\n',
      "lab/fit.py": "import torch\n¶step()\n",
    },
  },
  {
    name: "takes the import with it",
    applicability: "unsafe",
    title: "Take out CUDA_LAUNCH_BLOCKING=1 in train.py",
    files: {
      "train.py": `"""Train."""

«import os

os.environ["CUDA_LAUNCH_BLOCKING"] = "1"  # For debugging only.

→»import torch
¶step()
`,
    },
  },
  {
    name: "keeps an import that is in use",
    applicability: "unsafe",
    files: {
      "train.py": `import os
«os.environ["CUDA_LAUNCH_BLOCKING"] = "1"  # For debugging only.
→»¶step(os.sep)
`,
    },
  },
  {
    name: "takes a prefix out of a shell script",
    applicability: "unsafe",
    command: "sh run.sh",
    files: { "run.sh": "«NCCL_DEBUG=INFO →»torchrun -m library.train\n" },
  },
  {
    name: "leaves no block empty",
    outcome: "nothing",
    files: {
      "train.py": `import os
if debug:
    os.environ["CUDA_LAUNCH_BLOCKING"] = "1"  # For debugging only.
¶step()
`,
    },
  },
];
