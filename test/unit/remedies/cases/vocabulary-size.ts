export default [
  {
    name: "covers the largest id",
    files: {
      "train.py": "import torch\nSIZE = «50→80»\nembed = nn.Embedding(SIZE, 8)\n¶embed(torch.randint(80, (4, 9)))\n",
    },
  },
  {
    name: "adds a row for ids that start at 1",
    files: {
      "train.py": `words = sorted(set(text.split()))
vocabulary = {word: index + 1 for index, word in enumerate(words)}
embed = nn.Embedding(«len(vocabulary)→len(vocabulary) + 1», 8)
¶embed(torch.tensor([vocabulary[word] for word in sentence]))
`,
    },
  },
  {
    name: "uses the length of a vocabulary that is built at run time",
    files: {
      "train.py": `letters = sorted(set(text))
SIZE = «20→len(letters)»
embed = nn.Embedding(SIZE, 8)
¶embed(torch.tensor([letters.index(letter) for letter in text]))
`,
    },
  },
  {
    name: "leaves a table that is large enough",
    outcome: "nothing",
    files: { "train.py": "import torch\nembed = nn.Embedding(80, 8)\n¶embed(torch.randint(80, (4, 9)))\n" },
  },
];
