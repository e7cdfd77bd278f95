const SOURCE = `import torch«→
from transformers.trainer_utils import get_last_checkpoint»
¶trainer.train(resume_from_checkpoint=«True→get_last_checkpoint(trainer.args.output_dir)»)
`;

export default [
  { name: "looks for a checkpoint", files: { "train.py": SOURCE } },
  {
    name: "is unsafe if another directory has one",
    applicability: "unsafe",
    files: { "train.py": SOURCE, "old/checkpoint-5/trainer_state.json": "{}\n" },
  },
  { name: "leaves a requested resume", files: { "train.py": "¶trainer.train(args.resume)\n" }, outcome: "nothing" },
];
