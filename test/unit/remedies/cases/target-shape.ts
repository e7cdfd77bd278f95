const COLUMN_OUTPUT = { lossShapes: { output: [64, 1], target: [64] } };

export default [
  {
    name: "changes the evaluation's loss too, unless that is reshaped",
    request: COLUMN_OUTPUT,
    files: {
      "train.py": `criterion = nn.BCELoss()
¶criterion(model(x), y«→.unsqueeze(1)»)
criterion(model(test_x), test_y«→.unsqueeze(1)»)
criterion(model(test_x).squeeze(1), test_y)
`,
    },
  },
  {
    name: "squeezes an output that a metric compares",
    request: COLUMN_OUTPUT,
    files: {
      "train.py": `logits = model(x)«→.squeeze(1)»
¶loss = F.binary_cross_entropy_with_logits(logits, y)
accuracy = ((logits > 0) == y).float().mean()
`,
    },
  },
  { name: "squeezes class indices", files: { "train.py": "¶F.cross_entropy(logits, y«→.squeeze(1)»)\n" } },
  {
    name: "leaves an output with two classes",
    request: { lossShapes: { output: [64, 2], target: [64] } },
    outcome: "nothing",
    files: { "train.py": "¶F.binary_cross_entropy(output, y)\n" },
  },
  {
    name: "leaves the arguments of a trainer",
    request: COLUMN_OUTPUT,
    outcome: "nothing",
    files: { "train.py": "¶trainer.fit(model, loader)\n" },
  },
  { name: "leaves one-hot targets", outcome: "nothing", files: { "train.py": "¶F.nll_loss(output, F.one_hot(y))\n" } },
];
