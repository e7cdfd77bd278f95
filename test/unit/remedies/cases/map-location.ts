export default [
  {
    name: "adds the argument",
    files: { "train.py": "¶model.load_state_dict(torch.load('a.pt'«→, map_location='cpu'»))\n" },
  },
  { name: "replaces a missing GPU", files: { "train.py": '¶torch.load(path, «"cuda:1"→"cpu"»)\n' } },
  { name: "leaves pickle.load", outcome: "advice", files: { "train.py": "¶pickle.load(file)\n" } },
  {
    name: "is unsafe where the script needs the missing GPU",
    error: "torch.cuda.is_available() is False",
    applicability: "unsafe",
    files: {
      "train.py": `¶state = torch.load(path«→, map_location="cpu"»)
model.cuda()
`,
    },
  },
];
