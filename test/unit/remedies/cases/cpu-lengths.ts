export default [
  {
    name: "moves the lengths",
    files: { "train.py": "¶packed = nn.utils.rnn.pack_padded_sequence(x, lengths«→.cpu()», batch_first=True)\n" },
  },
  { name: "leaves other calls", outcome: "nothing", files: { "train.py": "¶packed = pack(x, lengths)\n" } },
];
