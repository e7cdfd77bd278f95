const createFiles = (columns, model = "BertForSequenceClassification") => ({
  "train.py": `data = Dataset.from_dict({"input_ids": ids, ${columns}})\nTrainer(${model}(config), args, train_dataset=data)\n`,
});

export default [
  { name: "renames the key", files: createFiles('"text": texts, "«sentiment→labels»": values') },
  { name: "is unsafe for another name", applicability: "unsafe", files: createFiles('"«stars→labels»": values') },
  { name: "does not choose between two targets", files: createFiles('"topic": a, "sentiment": b'), outcome: "nothing" },
  { name: "leaves a language model", files: createFiles('"topic": a', "LlamaForCausalLM"), outcome: "nothing" },
];
