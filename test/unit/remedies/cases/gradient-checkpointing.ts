export default [
  {
    name: "is a training argument",
    library: ["transformers/models/bert/modeling_bert.py"],
    files: {
      "train.py": `from transformers import Trainer, TrainingArguments
args = TrainingArguments(
    "out",
    «→gradient_checkpointing=True,
    »bf16=True,
)
¶Trainer(args=args).train()
`,
    },
  },
  {
    name: "is not turned on twice",
    outcome: "nothing",
    files: {
      "train.py": `model.gradient_checkpointing_enable()
¶step()
`,
    },
  },
  {
    name: "does not help evaluation",
    request: { phase: "evaluation" },
    outcome: "nothing",
    files: { "train.py": "¶step()\n" },
  },

  {
    name: "is TRL's default",
    outcome: "nothing",
    files: { "train.py": 'from trl import SFTConfig\n¶fit(SFTConfig(output_dir="out"))\n' },
  },
  {
    name: "is safe where TRL's default is turned off",
    applicability: "safe",
    library: ["transformers/trainer.py", "transformers/models/llama/modeling_llama.py"],
    files: { "train.py": "from trl import SFTConfig\n¶fit(SFTConfig(gradient_checkpointing=«False→True»))\n" },
  },
  {
    name: "is unsafe for a model that may not support it",
    applicability: "unsafe",
    files: { "train.py": "¶Trainer(Net(), TrainingArguments(«→gradient_checkpointing=True, »seed=1)).train()\n" },
  },
  {
    name: "is unsafe for adapters whose inputs need no gradient",
    applicability: "unsafe",
    library: ["transformers/models/llama/modeling_llama.py"],
    files: {
      "train.py":
        "¶Trainer(get_peft_model(base, lora), TrainingArguments(«→gradient_checkpointing=True, »seed=1)).train()\n",
    },
  },
];
