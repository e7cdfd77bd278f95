const library = ["transformers/trainer_pt_utils.py torch_pad_and_concatenate"];

export default [
  {
    name: "moves the argmax out of a metric in another module",
    library,
    files: {
      "train.py": `from metrics import score
¶Trainer(model, args, compute_metrics=score«→, preprocess_logits_for_metrics=lambda logits, labels: logits.argmax(dim=-1)»).train()
`,
      "metrics.py": `def score(output):
    logits, labels = output.predictions, output.label_ids
    return {"accuracy": («logits[:, :-1].argmax(axis=-1)→logits[:, :-1]» == labels[:, 1:]).mean()}
`,
    },
  },
  {
    name: "offloads logits that the metric needs",
    library,
    files: {
      "train.py": `def score(output):
    logits, labels = output
    return {"accuracy": (logits.argmax(-1) == labels).mean(), "entropy": entropy(logits)}
args = TrainingArguments("out", «→eval_accumulation_steps=1, »seed=1)
¶Trainer(model, args, compute_metrics=score).train()
`,
    },
  },
  {
    name: "offloads logits that predict returns",
    library,
    files: {
      "train.py": `def score(output):
    return {"positive": output.predictions.argmax(-1).mean()}
trainer = Trainer(model, TrainingArguments("out", «→eval_accumulation_steps=1, »seed=1), compute_metrics=score)
¶save(trainer.predict(data).predictions)
`,
    },
  },
  {
    name: "leaves a failure in the model",
    outcome: "nothing",
    library: ["transformers/trainer.py"],
    files: { "train.py": '¶Trainer(model, TrainingArguments("out"), compute_metrics=score).train()\n' },
  },
];
