const IMPORT = "from transformers import AutoModelForCausalLM, AutoTokenizer\n";

export default [
  {
    name: "follows the model and the tokenizer out of their functions",
    files: {
      "train.py": `${IMPORT}def load_tokenizer():
    tokenizer = AutoTokenizer.from_pretrained("gpt2")
    tokenizer.add_tokens(["<user>"])
    return tokenizer
def main():
    tok = load_tokenizer()
    lm = AutoModelForCausalLM.from_pretrained("gpt2").to("cuda")«→
    lm.resize_token_embeddings(len(tok))»
    ¶lm(**tok("<user>"))
main()
`,
    },
  },
  {
    name: "follows a conditional addition",
    files: {
      "train.py": `${IMPORT}model = AutoModelForCausalLM.from_pretrained("gpt2")
tokenizer = AutoTokenizer.from_pretrained("gpt2")
if tokenizer.pad_token is None:
    tokenizer.add_special_tokens({"pad_token": "[PAD]"})«→
model.resize_token_embeddings(len(tokenizer))»
¶model(**batch)
`,
    },
  },
  {
    name: "leaves a model that is resized",
    outcome: "nothing",
    files: {
      "train.py": `${IMPORT}model = AutoModelForCausalLM.from_pretrained("gpt2")
tokenizer.add_tokens(["<user>"])
model.resize_token_embeddings(len(tokenizer))
¶model(**batch)
`,
    },
  },
];
