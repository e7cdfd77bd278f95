const request = { unknownName: "val_acc", knownNames: ["train_acc", "val_accuracy"] };

export default [
  {
    name: "edits the shared constant",
    request,
    files: {
      "train.py":
        'METRIC = "«val_acc→val_accuracy»"\nstop = EarlyStopping(METRIC)\nsave = ModelCheckpoint(monitor=METRIC)\n',
    },
  },
  {
    name: "edits the config",
    request,
    command: "python train.py fit --config run.yaml",
    files: {
      "train.py": "LightningCLI()\n",
      "run.yaml": "callbacks:\n  - init_args:\n      monitor: «val_acc→val_accuracy»\n",
    },
  },
  {
    name: "is unsafe for the training metric",
    request: { unknownName: "val_loss", knownNames: ["train_loss"] },
    applicability: "unsafe",
    files: { "train.py": 'EarlyStopping("«val_loss→train_loss»")\n' },
  },
  {
    name: "keeps a metric whose validation loop did not run",
    request: { unknownName: "val_loss", knownNames: ["train_loss"] },
    files: { "train.py": 'self.log("val_loss", loss)\nEarlyStopping("val_loss")\n' },
    outcome: "nothing",
  },
];
