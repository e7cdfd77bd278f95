const createFiles = (call) => ({
  "train.py": `from torch import optim\noptimizer = optim.${call}\n¶optimizer.step()\n`,
});

export default [
  {
    name: "keeps Adam's default learning rate",
    files: createFiles("«Adam→Adafactor»(weights«→, lr=1e-3, eps=(None, 1.0)»)"),
  },
  {
    name: "removes the arguments that only Adam has",
    files: createFiles("«AdamW→Adafactor»(weights, 1e-4«, betas=(0.9, 0.95)→», eps=«1e-8, fused=True→(None, 1.0)»)"),
  },
  {
    name: "keeps Adam where only its temporaries do not fit",
    library: ["torch/optim/adam.py _multi_tensor_adam"],
    files: createFiles("AdamW(weights«→, foreach=False»)"),
  },
  {
    name: "is unsafe with a scheduler that cycles momentum",
    applicability: "unsafe",
    files: createFiles("«Adam→Adafactor»(weights, lr=0.1«→, eps=(None, 1.0)»)\nschedule = OneCycleLR(optimizer, 0.1)"),
  },
  {
    name: "is a training argument",
    library: ["transformers/trainer.py"],
    files: { "train.py": '¶Trainer(model, TrainingArguments("out", «→optim="adafactor", »seed=1)).train()\n' },
  },
  { name: "leaves SGD", outcome: "nothing", files: createFiles("SGD(weights, lr=0.1)") },
];
