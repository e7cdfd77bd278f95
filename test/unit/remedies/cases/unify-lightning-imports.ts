export default [
  {
    name: "follows the Trainer of lightning",
    library: ["lightning/pytorch/utilities/compile.py"],
    files: {
      "train.py": "import lightning as L\nfrom model import Model\n¶L.Trainer().fit(Model())\n",
      "model.py":
        "import «pytorch_lightning→lightning.pytorch» as pl\nfrom «pytorch_lightning→lightning.pytorch».callbacks import Timer\n",
    },
  },
  {
    name: "follows the Trainer of pytorch_lightning",
    library: ["pytorch_lightning/utilities/compile.py"],
    files: {
      "train.py":
        "import «→pytorch_lightning as »lightning\nimport pytorch_lightning as pl\n¶pl.Trainer().fit(model)\n",
    },
  },
  {
    name: "is withheld for a plain module",
    library: ["lightning/pytorch/utilities/compile.py"],
    outcome: "nothing",
    files: { "train.py": "import lightning as L\n¶L.Trainer().fit(nn.Linear(2, 2))\n" },
  },
];
