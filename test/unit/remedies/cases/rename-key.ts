const LOAD = 'import yaml\nconfig = yaml.safe_load(open("config.yaml"))\n';

export default [
  {
    name: "corrects each read of the same section",
    request: { unknownName: "lr" },
    files: {
      "train.py": `${LOAD}section = config["optim"]\n¶a = section["«lr→learning_rate»"]\nb = config["optim"]["«lr→learning_rate»"]\nc = config["head"]["lr"]\nd = group["lr"]\n`,
      "config.yaml": "optim:\n  learning_rate: 0.1\nhead:\n  lr: 0.2\n",
    },
  },
  {
    name: "corrects the config where it has the typo",
    request: { unknownName: "hidden_size" },
    files: { "train.py": `${LOAD}¶size = config["hidden_size"]\n`, "config.yaml": "«hiden_size→hidden_size»: 8\n" },
  },
  {
    name: "corrects a key of a dictionary",
    request: { unknownName: "label" },
    files: { "train.py": 'def load():\n    return {"image": x, "labels": y}\n¶y = load()["«label→labels»"]\n' },
  },
  {
    name: "leaves an object that is not the config",
    request: { unknownName: "epoch" },
    files: { "train.py": `${LOAD}¶start = torch.load(path)["epoch"]\n`, "config.yaml": "epochs: 8\n" },
    outcome: "nothing",
  },
];
