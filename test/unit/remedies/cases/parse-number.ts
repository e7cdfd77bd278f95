const LOAD = 'import yaml\nconfig = yaml.safe_load(open("config.yaml"))\n';

export default [
  {
    name: "rewrites every exponent, but no identifier",
    files: {
      "train.py": `${LOAD}¶optimizer = Adam(parameters, **config["optim"])\n`,
      "config.yaml": "commit: 12e345\nsteps: «1e4→10000»\noptim:\n  lr: «3e-4→3.0e-4»\n  eps: 1.0e-8\n",
    },
  },
  {
    name: "removes quotes",
    files: { "train.py": `${LOAD}¶rate = config["lr"] / 2\n`, "config.yaml": 'lr: «"0.01"→0.01»\nsplit: "1"\n' },
  },
  {
    name: "declares an option's type",
    command: "python train.py --lr 1",
    files: {
      "train.py":
        'parser.add_argument("--lr", default=0.1«→, type=float»)\nargs = parser.parse_args()\n¶SGD(parameters, args.lr)\n',
    },
  },
  {
    name: "leaves a value that the code converts",
    files: { "train.py": `${LOAD}¶title = name + float(config["lr"])\n`, "config.yaml": "lr: 1e-4\n" },
    outcome: "nothing",
  },
  {
    name: "converts environment variables",
    command: "RATE=0.1 python train.py",
    files: {
      "train.py": `import os
rate = «os.environ["RATE"]→float(os.environ["RATE"])»
epochs = «os.getenv("EPOCHS", 3)→int(os.getenv("EPOCHS", 3))»
seed = os.getenv("SEED", "1")
¶fit(rate, epochs, int(seed), os.getenv("MODE", "fast"), "part" + os.environ["RANK"])
`,
    },
  },
];
