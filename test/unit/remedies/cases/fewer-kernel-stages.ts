export default [
  {
    name: "lowers the stage count",
    request: { shrink: 1.5 },
    files: { "train.py": "¶kernel[grid](a, b, num_stages=«4→2»)\n" },
  },
  {
    name: "is withheld when one stage does not fit",
    request: { shrink: 3 },
    outcome: "nothing",
    files: { "train.py": "¶kernel[grid](a, b, num_stages=2)\n" },
  },
];
