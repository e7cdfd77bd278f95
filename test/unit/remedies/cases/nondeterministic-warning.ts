export default [
  {
    name: "passes warn_only",
    files: { "train.py": "torch.use_deterministic_algorithms(True«→, warn_only=True»)\n¶loss.backward()\n" },
  },
  {
    name: "changes Lightning's option",
    files: { "train.py": 'trainer = L.Trainer(deterministic=«True→"warn"»)\n¶trainer.fit(model)\n' },
  },
  {
    name: "leaves a call that disables the mode",
    outcome: "nothing",
    files: { "train.py": "torch.use_deterministic_algorithms(False)\n¶loss.backward()\n" },
  },
];
