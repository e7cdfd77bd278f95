const TRAINER = ["transformers/trainer.py"];
const HEADER = "import torch\nfrom torch import nn\nfrom torch.utils.data import DataLoader\n";
const createLoop = (argument) => `loader = DataLoader(dataset, batch_size=8${argument})
¶for tokens, tags in loader:
    nn.functional.cross_entropy(model(tokens), tags)
`;

export default [
  {
    name: "pads tokens with the padding index, and labels with the ignored index",
    request: { sampleShapes: [[8], [15]] },
    files: {
      "train.py": `${HEADER}PAD = 1
model = nn.Embedding(10, 3, padding_idx=PAD)«→


def pad_field(values, padding_value):
    if isinstance(values[0], str) or torch.as_tensor(values[0]).dim() == 0:
        return torch.utils.data.default_collate(values)
    tensors = [torch.as_tensor(value) for value in values]
    return torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True, padding_value=padding_value)


def pad_batch(samples):
    tokens, tags = zip(*samples)
    return pad_field(tokens, PAD), pad_field(tags, -100)

»
${createLoop("«→, collate_fn=pad_batch»")}if done:
    pass
`,
    },
  },
  ...Object.entries({
    AutoModelForSequenceClassification: ["DataCollatorWithPadding", ""],
    AutoModelForTokenClassification: ["DataCollatorForTokenClassification", ""],
    AutoModelForSeq2SeqLM: ["DataCollatorForSeq2Seq", ""],
    AutoModelForCausalLM: ["DataCollatorForLanguageModeling", ", mlm=False"],
  }).map(([model, [collator, options]]) => ({
    name: `gives the Trainer a collator for ${model}`,
    library: TRAINER,
    files: {
      "train.py": `from transformers import ${model}, AutoTokenizer, Trainer«→
from transformers import ${collator}»
tokenizer = AutoTokenizer.from_pretrained(name, pad_token=token)
model = ${model}.from_pretrained(name)
trainer = Trainer(model=model, train_dataset=dataset«→, data_collator=${collator}(tokenizer${options})»)
¶trainer.train()
`,
    },
  })),
  {
    name: "pads no images",
    request: {
      sampleShapes: [
        [3, 32, 40],
        [3, 28, 36],
      ],
    },
    outcome: "nothing",
    files: { "train.py": HEADER + createLoop("") },
  },
  {
    name: "keeps the user's collate function",
    request: { sampleShapes: [[8], [15]] },
    outcome: "nothing",
    files: { "train.py": HEADER + createLoop(", collate_fn=collate") },
  },
];
