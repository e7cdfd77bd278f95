import { itFinds } from "./support.ts";

const experiment = (
  { base = 8, small = 2, large = 64 },
  use = "def main(batch_size):\n    DataLoader(d, batch_size)",
) => ({
  "train.py": `ex = Experiment()
@ex.config
def base():
    batch_size = ${base}
    rate = 0.1
@ex.named_config
def small():
    batch_size = ${small}
@ex.named_config
def large():
    batch_size = ${large}
@ex.named_config
def slow():
    rate = 0.01
@ex.automain
${use}
`,
});
const captured = "def main():\n    load()\n@ex.capture\ndef load(batch_size=1):\n    DataLoader(d, batch_size)";

describe("Sacred", () => {
  itFinds("train-batch", {
    "the default": { command: "python train.py with slow", files: experiment({ base: "«8»" }) },
    "the last named configuration": {
      command: "python train.py with large small slow",
      files: experiment({ small: "«2»" }),
    },
    "a value of the command, wherever it stands": {
      command: "python train.py with batch_size=«5» large",
      files: experiment({}),
    },
    "a file after a named configuration": {
      command: "python train.py with large mine.yaml",
      files: { ...experiment({}), "mine.yaml": "batch_size: «12»\n" },
    },
    "a key of the whole configuration": {
      command: "python train.py with large",
      files: experiment({ large: "«64»" }, 'def main(_config):\n    DataLoader(d, _config["batch_size"])'),
    },
    "an argument that is filled in": {
      command: "python train.py with large",
      files: experiment({ large: "«64»" }, captured),
    },
    "a size that only a library reads": {
      command: "python train.py with large",
      files: experiment({ large: "«64»" }, "def main(_config):\n    fit(_config)"),
    },
    "a value that another is computed from": {
      command: "python train.py with n=«3»",
      files: experiment({ base: "1\n    n = 4\n    batch_size = n * 2" }),
    },
    "the branch that runs": {
      command: "python train.py with quick=False",
      files: experiment({ base: "«8»\n    quick = True\n    if quick:\n        batch_size = 1" }),
    },
    "an ingredient's named configuration": {
      command: "python train.py with data.big",
      files: {
        "train.py": `part = Ingredient("data")
@part.config
def base():
    batch_size = 4
@part.named_config
def big():
    batch_size = «32»
@part.capture
def load(batch_size):
    DataLoader(d, batch_size)
load()`,
      },
    },
    "each, with no command": { script: "train.py", files: experiment({ base: "«8»", small: "«2»", large: "«64»" }) },
  });
});
