export default [
  {
    name: "is set before torch is imported",
    files: {
      "train.py": `import os«→

os.environ["PYTORCH_CUDA_ALLOC_CONF"] = "expandable_segments:True"»
import torch
¶step()
`,
    },
  },
  {
    name: "merges with the variable that the script sets",
    files: {
      "train.py": `import os
os.environ['PYTORCH_ALLOC_CONF'] = 'max_split_size_mb:64«→,expandable_segments:True»'
¶step()
`,
    },
  },
  {
    name: "merges in a shell script",
    command: "bash run.sh",
    files: {
      "run.sh": `export PYTORCH_CUDA_ALLOC_CONF="«expandable_segments:False→expandable_segments:True»"
python train.py
`,
      "train.py": "¶step()\n",
    },
  },
  {
    name: "merges on the command line",
    command: "PYTORCH_CUDA_ALLOC_CONF=max_split_size_mb:64 python train.py",
    rerun: "PYTORCH_CUDA_ALLOC_CONF=max_split_size_mb:64,expandable_segments:True python train.py",
    files: { "train.py": "¶step()\n" },
  },
  {
    name: "is not set twice",
    command: "PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True python train.py",
    outcome: "nothing",
    files: { "train.py": "¶step()\n" },
  },
  {
    name: "does not overwrite computed options",
    outcome: "advice",
    files: {
      "train.py": `import os
os.environ["PYTORCH_CUDA_ALLOC_CONF"] = options()
¶step()
`,
    },
  },

  {
    name: "is unsafe beside vLLM",
    applicability: "unsafe",
    command: "sh run.sh",
    files: {
      "run.sh":
        "PYTORCH_CUDA_ALLOC_CONF=«max_split_size_mb:64→max_split_size_mb:64,expandable_segments:True» python train.py\n",
      "train.py": "import vllm\n¶step()\n",
    },
  },
];
