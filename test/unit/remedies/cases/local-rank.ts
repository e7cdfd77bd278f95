const REQUIRED =
  'import os\nparser.add_argument("--local_rank", type=int, «required=True→default=int(os.environ.get("LOCAL_RANK", 0))»)\n';

export default [
  { name: "reads the variable", command: "torchrun train.py", files: { "train.py": REQUIRED } },
  { name: "is unsafe without a launcher", applicability: "unsafe", files: { "train.py": REQUIRED } },
  {
    name: "adds the other spelling",
    command: "python -m torch.distributed.launch train.py",
    files: { "train.py": 'parser.add_argument("--local_rank"«→, "--local-rank"», type=int, required=True)\n' },
  },
  {
    name: "declares the option",
    request: { unknownNames: ["--local_rank"] },
    files: { "train.py": '«→parser.add_argument("--local_rank", type=int, default=0)\n»args = parser.parse_args()\n' },
  },
  {
    name: "leaves an option that has the spelling",
    request: { unknownNames: ["--local-rank"] },
    files: { "train.py": 'parser.add_argument("--local-rank", type=int)\n' },
    outcome: "nothing",
  },
];
