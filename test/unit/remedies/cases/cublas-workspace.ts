export default [
  {
    name: "sets the variable before the framework is imported",
    files: {
      "train.py": 'import os\n«→\nos.environ["CUBLAS_WORKSPACE_CONFIG"] = ":4096:8"\n»import torch\n¶model(x)\n',
    },
  },
  {
    name: "is withheld when the variable is set",
    outcome: "nothing",
    command: "CUBLAS_WORKSPACE_CONFIG=:4096:8 python train.py",
    files: { "train.py": "¶model(x)\n" },
  },
];
