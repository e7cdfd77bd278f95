const error = "Asking to pad but the tokenizer does not have a padding token";

export default [
  {
    name: "sets the classifier's id where the tokenizer is in scope",
    error,
    files: {
      "train.py": `import transformers
def build():
    model = transformers.GPT2ForSequenceClassification(config)
    return model
def main():
    network = build()
    tokenizer = transformers.AutoTokenizer.from_pretrained("gpt2")«→
    tokenizer.pad_token = tokenizer.eos_token
    network.config.pad_token_id = tokenizer.pad_token_id»
    ¶batch = tokenizer(texts, padding=True)
`,
    },
  },
  {
    name: "sets the token of the tokenizer and of the classifier",
    error,
    files: {
      "train.py": `from transformers import AutoModelForSequenceClassification, AutoTokenizer
tokenizer = AutoTokenizer.from_pretrained("gpt2")«→
tokenizer.pad_token = tokenizer.eos_token»
model = AutoModelForSequenceClassification.from_pretrained("gpt2")«→
model.config.pad_token_id = tokenizer.pad_token_id»
¶batch = tokenizer(texts, padding=True)
`,
    },
  },
  {
    name: "leaves a tokenizer without special tokens",
    error,
    files: {
      "train.py": `from transformers import PreTrainedTokenizerFast
tokenizer = PreTrainedTokenizerFast(tokenizer_object=backend)
¶batch = tokenizer(texts, padding=True)
`,
    },
    outcome: "nothing",
  },
];
