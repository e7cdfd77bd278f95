const request = { request: { unknownName: "text" }, library: ["transformers/trainer.py"] };

export default [
  {
    name: "keeps the columns for the project's collator",
    ...request,
    files: {
      "train.py": `args = TrainingArguments("out"«→, remove_unused_columns=False»)
¶Trainer(model, args, train_dataset=data, data_collator=lambda rows: rows[0]["text"]).train()
`,
    },
  },
  {
    name: "leaves a dataset that nothing tokenizes",
    ...request,
    files: { "train.py": '¶Trainer(model, TrainingArguments("out"), train_dataset=data).train()\n' },
    outcome: "nothing",
  },
];
