const askPrefix = (prefix, isInCheckpoint, isExact = true) => ({ keyPrefix: { prefix, isInCheckpoint, isExact } });

export default [
  {
    name: "removes the prefix from the checkpoint",
    request: askPrefix("_orig_mod.", true),
    files: {
      "train.py":
        '¶model.load_state_dict(«state→{key.removeprefix("_orig_mod."): value for key, value in state.items()}»)\n',
    },
  },
  {
    name: "loads into the wrapped model",
    request: askPrefix("module.", false),
    files: { "train.py": "model = nn.DataParallel(Net())\n¶model«→.module».load_state_dict(state)\n" },
  },
  {
    name: "allows for a run that does not wrap the model",
    request: askPrefix("module.", false),
    files: {
      "train.py": `model = Net()
if gpu_count > 1:
    model = nn.DataParallel(model)
¶«model→getattr(model, "module", model)».load_state_dict(state)
`,
    },
  },
  {
    name: "is unsafe where other keys differ",
    request: askPrefix("encoder.", false, false),
    applicability: "unsafe",
    files: { "train.py": "¶model«→.encoder».load_state_dict(state)\n" },
  },
  {
    name: "leaves a load inside a library",
    request: askPrefix("module.", true),
    outcome: "nothing",
    files: { "train.py": "¶Model.load_from_checkpoint(path)\n" },
  },
];
