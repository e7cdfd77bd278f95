const MAIN = '@hydra.main(config_path="conf", config_name="config")\ndef main(cfg):\n    cfg.get("tag")\n';
const CONFIG = `optimizer:
  lr: 0.1
  beta1: 0.9
model:
  hidden_size: 8
  encoder: small
actor:
  gamma: 0.9
critic:
  width: 8
trainer:
  _target_: lightning.Trainer
data:
  path: ???
`;
const files = { "train.py": `import hydra\n${MAIN}`, "conf/config.yaml": CONFIG };
const createExample = (name, key, replacement, applicability) => ({
  name,
  files,
  request: { unknownName: key },
  command: `python train.py ${key}=1`,
  ...(replacement ? { rerun: `python train.py ${replacement}=1`, applicability } : { outcome: "nothing" }),
});

export default [
  {
    name: "corrects every override in a script",
    request: { unknownName: "optimizer.learning_rate" },
    command: "bash run.sh",
    files: {
      ...files,
      "run.sh": "python train.py «optimizer.learning_rate→optimizer.lr»=$LR «modle.hiden_size→model.hidden_size»=4\n",
    },
  },
  createExample("adds the section", "lr", "optimizer.lr"),
  createExample("knows a mandatory key", "data.pth", "data.path"),
  createExample("appends a key that the code reads", "tag", "+tag"),
  createExample("removes + from an existing key", "+optimizer.lr", "optimizer.lr"),
  createExample("is unsafe for another component's key", "critic.gamma", "actor.gamma", "unsafe"),
  createExample("is unsafe for a longer name", "optimizer.min_lr", "optimizer.lr", "unsafe"),
  createExample("is unsafe for a keyword of a target", "trainer.precision", "+trainer.precision", "unsafe"),
  createExample("keeps a different number", "optimizer.beta2"),
  createExample("keeps a different term", "model.decoder"),
];
