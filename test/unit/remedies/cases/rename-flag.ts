const PARSER = `parser.add_argument("--batch-size", type=int)
parser.add_argument("--epochs", type=int, required=True)
parser.add_argument("--min-lr", type=float)
`;

export default [
  {
    name: "edits the script",
    request: { unknownNames: ["--batch_size"] },
    command: "bash run.sh",
    files: { "train.py": PARSER, "run.sh": "python train.py «--batch_size→--batch-size»=8\n" },
  },
  {
    name: "finds the misspelling of a required flag",
    request: { knownNames: ["--epochs"] },
    command: "python train.py --num-epochs 3",
    files: { "train.py": PARSER },
    rerun: "python train.py --epochs 3",
  },
  {
    name: "keeps a flag with another meaning",
    request: { unknownNames: ["--max-lr"] },
    command: "python train.py --max-lr 3",
    files: { "train.py": PARSER },
    outcome: "nothing",
  },
];
