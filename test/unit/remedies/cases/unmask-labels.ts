const createProgram = (body) => ({
  "train.py": `model = AutoModelForCausalLM.from_pretrained(name)\ndef encode(row):\n    ids = row["input_ids"]\n${body}`,
});

export default [
  {
    name: "copies a tensor",
    files: createProgram('    row["labels"] = «torch.full_like(ids, -100)→row["input_ids"].clone()»\n    return row\n'),
  },
  {
    name: "leaves a masked prefix",
    outcome: "nothing",
    files: createProgram('    return {"input_ids": ids, "labels": [-100] * len(prefix) + ids[len(prefix):]}\n'),
  },
  {
    name: "leaves labels that are filled afterwards",
    outcome: "nothing",
    files: createProgram(
      '    labels = [-100] * len(ids)\n    labels[start:] = ids[start:]\n    return {"input_ids": ids, "labels": labels}\n',
    ),
  },
];
