const TRAINER = "Trainer(model, args, train_dataset=train, eval_dataset=validation)\n";

export default [
  {
    name: "saves when it evaluates",
    files: {
      "train.py": `¶args = TrainingArguments(eval_strategy="epoch", load_best_model_at_end=True«→, save_strategy="epoch"»)\n${TRAINER}`,
    },
  },
  {
    name: "evaluates when it saves",
    files: {
      "train.py": `¶args = TrainingArguments(save_strategy="epoch", load_best_model_at_end=True«→, eval_strategy="epoch"»)\n${TRAINER}`,
    },
  },
  {
    name: "is unsafe without an evaluation set",
    applicability: "unsafe",
    files: {
      "train.py":
        "¶args = TrainingArguments(load_best_model_at_end=«True→False»)\nTrainer(model, args, train_dataset=train)\n",
    },
  },
  {
    name: "leaves strategies that it cannot see",
    files: { "train.py": `¶args = TrainingArguments(load_best_model_at_end=True, **options)\n${TRAINER}` },
    outcome: "nothing",
  },
];
