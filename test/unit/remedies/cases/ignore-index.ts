export default [
  {
    name: "covers the evaluation loss, and uses the constant",
    files: {
      "train.py": `from torch.nn.utils.rnn import pad_sequence
PAD_TAG = -1
y = pad_sequence(tags, batch_first=True, padding_value=PAD_TAG)
¶loss = F.cross_entropy(model(x), y«→, ignore_index=PAD_TAG»)
print(F.cross_entropy(model(x), y, reduction="sum"«→, ignore_index=PAD_TAG»))
`,
    },
  },
  {
    name: "is unsafe where the source does not write the label",
    request: { label: 255 },
    applicability: "unsafe",
    files: { "train.py": "criterion = nn.CrossEntropyLoss(«→ignore_index=255»)\n¶loss = criterion(model(x), y)\n" },
  },
  {
    name: "changes the label where Transformers computes the loss",
    request: { label: -1 },
    library: ["transformers/loss/loss_utils.py"],
    files: { "train.py": "labels = ids.clone()\nlabels[:, :8] = «-1→-100»\n¶loss = model(ids, labels=labels).loss\n" },
  },
  {
    name: "does not ignore one of the labels -1 and 1",
    request: { label: -1 },
    outcome: "nothing",
    files: { "train.py": "y = torch.where(x[:, 0] > 0, 1, -1)\n¶loss = F.cross_entropy(model(x), y)\n" },
  },
  {
    name: "does not ignore the foreground of a binary mask",
    request: { label: 255 },
    outcome: "nothing",
    files: { "train.py": "y = torch.zeros(8, 16, 16)\ny[:, 4:8] = 255\n¶loss = F.cross_entropy(model(x), y)\n" },
  },
];
