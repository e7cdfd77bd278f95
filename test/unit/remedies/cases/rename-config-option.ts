const OPTIONS = { "train.py": "import hydra\n", "conf/model/resnet18.yaml": "depth: 18\n" };

export default [
  {
    name: "edits the defaults list",
    request: { unknownName: "model/resent18" },
    files: { ...OPTIONS, "conf/config.yaml": "defaults:\n  - model: «resent18→resnet18»\n" },
  },
  {
    name: "does not select another size",
    request: { unknownName: "model/resnet50" },
    command: "python train.py model=resnet50",
    files: OPTIONS,
    outcome: "nothing",
  },
];
