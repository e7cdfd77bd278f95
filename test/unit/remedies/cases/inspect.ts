const files = { "train.py": "import torch\n¶step()\n" };
const kind = "cuda.assert";

export default [
  { name: "reruns the command", kind, files, rerun: "train-doctor run --inspect -- python train.py" },
  {
    name: "keeps the command's own PYTHONPATH behind the probe",
    kind,
    files,
    command: "PYTHONPATH=src python train.py",
    rerun: "PYTHONPATH=src train-doctor run --inspect -- python train.py",
  },
  {
    name: "passes a pipeline to the shell",
    kind,
    files,
    command: "python train.py | tee log",
    rerun: "train-doctor run --inspect -- bash -c 'python train.py | tee log'",
  },
  { name: "is no rerun of a viewer", kind, files, command: "cat train.log", outcome: "nothing" },
  { name: "needs PyTorch", kind, files: { "train.py": "import jax\n¶step()\n" }, outcome: "nothing" },
  { name: "adds nothing to a missing module", kind: "python.missing-module", files, outcome: "nothing" },
];
