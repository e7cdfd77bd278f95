const createFiles = (target) => ({
  "train.py": 'import hydra\n@hydra.main(config_path="conf", config_name="config")\ndef main(cfg):\n    pass\n',
  "conf/config.yaml": `model:\n  _target_: ${target}\n`,
  "nets/mlp.py": "from layers import Block\nclass Mlp:\n    pass\nclass Blocks:\n    pass\n",
});

export default [
  ...[
    ["torch.optim.Adamw", "torch.optim.AdamW"],
    ["torch.optim.StepLR", "torch.optim.lr_scheduler.StepLR"],
    ["nets.mlp.MLP", "nets.mlp.Mlp"],
    ["nets.Mlp", "nets.mlp.Mlp"],
  ].map(([before, after]) => ({
    name: `corrects ${before}`,
    request: { unknownName: before },
    files: createFiles(`«${before}→${after}»`),
  })),
  ...["nets.mlp.Mlp", "nets.mlp.Block", "timm.create_model"].map((target) => ({
    name: `keeps ${target}, whose import failed`,
    request: { unknownName: target },
    files: createFiles(target),
    outcome: "nothing",
  })),
];
