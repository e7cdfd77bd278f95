import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { applyEdits } from "../../../src/core/text/text.ts";
import { diagnose } from "../../../src/index.ts";
import { createArchive, createSafetensors, createTrainerCheckpoint } from "../../support/checkpoints.ts";
import { createTempDirectory } from "../../support/files.ts";

const FAILING_LINE = "print(outputs.numpy())";
const TO_NUMPY = "RuntimeError: Can't call numpy() on Tensor that requires grad. Use tensor.detach().numpy() instead.";
const OUT_OF_MEMORY = "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.";
const TRAINER_LOG = " 95%|█████████▌| 95/100 [00:10<00:01]\n";

const createTrainerScript = (
  call = "trainer.train()",
  directory = '"out"',
) => `from transformers import Trainer, TrainingArguments
args = TrainingArguments(output_dir=${directory}, per_device_train_batch_size=8)
trainer = Trainer(model=model, args=args)
${call}
`;
const createLightningScript = (callbacks = "", call = "trainer.fit(model)") => `import lightning as L
trainer = L.Trainer(callbacks=[${callbacks}])
${call}
`;
const createLoopScript = (option, load, path = '"last.pt"') => `import argparse, os, torch
parser = argparse.ArgumentParser()
parser.add_argument("--out", default="runs")
parser.add_argument(${option})
args = parser.parse_args()
${load}
for epoch in range(10):
    torch.save({"model": model.state_dict()}, ${path})
`;
const RESUMABLE_LOOP = createLoopScript('"--resume"', "if args.resume:\n    state = torch.load(args.resume)");
const MMENGINE_SCRIPT = `import argparse
from mmengine.runner import Runner
parser = argparse.ArgumentParser()
parser.add_argument("config")
parser.add_argument("--resume", action="store_true")
args = parser.parse_args()
cfg.resume = args.resume
`;
const createDetectronScript = (argument) => `from detectron2.config import get_cfg
from detectron2.engine import DefaultTrainer, default_argument_parser
args = default_argument_parser().parse_args()
cfg = get_cfg()
cfg.merge_from_file(args.config_file)
trainer = DefaultTrainer(cfg)
trainer.resume_or_load(resume=${argument})
`;
const DETECTRON_RUN = {
  files: {
    "rcnn.yaml": "MODEL:\n  SparseRCNN:\n    NUM_PROPOSALS: 2000\nOUTPUT_DIR: exp\n",
    "exp/model_0004999.pth": createArchive({ iteration: 4999 }),
    "exp/last_checkpoint": "model_0004999.pth",
  },
  command: "python train.py --config-file rcnn.yaml SEED 1",
  log: "d2.utils.events INFO:  eta: 1:00:00  iter: 5019  total_loss: 1.2\n",
};
const TRAINER_RUN = {
  script: createTrainerScript(),
  files: { ...createTrainerCheckpoint("out", 80), ...createTrainerCheckpoint("out", 90) },
  log: TRAINER_LOG,
};
const LOOP_RUN = {
  script: RESUMABLE_LOOP,
  files: { "last.pt": createArchive({ step: 900 }) },
  log: "step 900/1000 loss 0.03\n",
};
const LIGHTNING_RUN = {
  script: createLightningScript(),
  files: {
    "lightning_logs/version_9/checkpoints/epoch=8-step=90.ckpt": createArchive(),
    "lightning_logs/version_10/checkpoints/epoch=2-step=30.ckpt": createArchive(),
  },
  log: "Epoch 3:  50%|█████     | 5/10 [00:01<00:01]\n",
};
const formatGuardedPath = (path, fallback = "None") => `"${path}" if os.path.exists("${path}") else ${fallback}`;

/** `expected` has the plan's status, its checkpoint's path and step, and what the first remedy adds to resume. */
const CASES = {
  "Trainer: passes the latest checkpoint to train()": {
    ...TRAINER_RUN,
    expected: [
      "resume",
      "out/checkpoint-90",
      90,
      { source: `train(resume_from_checkpoint=${formatGuardedPath("out/checkpoint-90")})` },
    ],
  },
  ...Object.fromEntries(
    Object.entries({
      "no trainer_state.json": { "trainer_state.json": null },
      "a truncated trainer_state.json": { "trainer_state.json": '{"global_step": 9' },
      "truncated weights": { "model.safetensors": createSafetensors(3) },
      "a truncated optimizer": { "optimizer.pt": createArchive({}, { isTruncated: true }) },
      "a missing shard": { "model.safetensors": null, "model-00001-of-00002.safetensors": createSafetensors() },
    }).map(([name, overrides]) => [
      `Trainer: skips a checkpoint with ${name}`,
      {
        ...TRAINER_RUN,
        script: createTrainerScript("trainer.train(resume_from_checkpoint=True)"),
        files: { ...createTrainerCheckpoint("out", 80), ...createTrainerCheckpoint("out", 90, overrides) },
        incomplete: ["out/checkpoint-90"],
        expected: ["resume", "out/checkpoint-80", 80, { source: formatGuardedPath("out/checkpoint-80", "True") }],
      },
    ]),
  ),
  "Trainer: changes nothing if it already resumes": {
    ...TRAINER_RUN,
    script: createTrainerScript("trainer.train(resume_from_checkpoint=True)"),
    expected: ["resume", "out/checkpoint-90", 90],
  },
  "Trainer: updates the path from an earlier fix": {
    ...TRAINER_RUN,
    script: `import os\n${createTrainerScript(`trainer.train(resume_from_checkpoint=${formatGuardedPath("out/checkpoint-20")})`)}`,
    expected: ["resume", "out/checkpoint-90", 90, { source: `=${formatGuardedPath("out/checkpoint-90")})` }],
  },
  ...Object.fromEntries(
    Object.entries({
      "uses the flag that the script forwards": [
        "resume_from_checkpoint=args.resume_from_checkpoint",
        { command: "python train.py --output_dir out --resume_from_checkpoint out/checkpoint-90" },
      ],
      "does not use the flag that the script ignores": ["", { source: formatGuardedPath("out/checkpoint-90") }],
    }).map(([name, [argument, change]]) => [
      `Trainer: ${name}`,
      {
        ...TRAINER_RUN,
        script: `from transformers import HfArgumentParser, Trainer, TrainingArguments\n(args,) = HfArgumentParser(TrainingArguments).parse_args_into_dataclasses()\ntrainer = Trainer(args=args)\ntrainer.train(${argument})\n`,
        command: "python train.py --output_dir out",
        expected: ["resume", "out/checkpoint-90", 90, change],
      },
    ]),
  ),
  "Trainer: does not resume from a step that the failed run never reached": {
    ...TRAINER_RUN,
    log: "  5%|▌         | 5/100 [00:01<00:10]\n",
    expected: ["at-risk", "out/checkpoint-90", 90],
  },
  "Trainer: does not resume a run that never trained": {
    ...TRAINER_RUN,
    log: "Map: 100%|██████████| 240/240 [00:00<00:00]\n",
    expected: ["at-risk", "out/checkpoint-90", 90],
  },
  "Trainer: does not resume without optimizer state": {
    ...TRAINER_RUN,
    files: createTrainerCheckpoint("out", 90, { "optimizer.pt": null }),
    expected: ["at-risk", "out/checkpoint-90", 90],
  },
  "Trainer: does not resume where version 4 would restore the old batch size": {
    ...TRAINER_RUN,
    files: createTrainerCheckpoint("out", 90, { "config.json": '{"transformers_version": "4.46.1"}' }),
    error: OUT_OF_MEMORY,
    expected: ["at-risk", "out/checkpoint-90", 90],
  },
  "Trainer: names an output directory outside the workspace": {
    script: createTrainerScript(undefined, '"/scratch/out"'),
    log: TRAINER_LOG,
    expected: ["at-risk", "/scratch/out", undefined],
  },
  "Trainer: names an output directory that links out of the workspace": {
    script: createTrainerScript(),
    link: "out",
    log: TRAINER_LOG,
    expected: ["at-risk", "out", undefined],
  },
  "Trainer: has no plan without a checkpoint": { script: createTrainerScript(), log: TRAINER_LOG },
  "Lightning: resumes from the newest version": {
    ...LIGHTNING_RUN,
    expected: [
      "resume",
      "lightning_logs/version_10/checkpoints/epoch=2-step=30.ckpt",
      30,
      { source: 'fit(model, ckpt_path="lightning_logs/version_10/' },
    ],
  },
  "Lightning: risks nothing in a version directory": {
    ...LIGHTNING_RUN,
    script: createLightningScript("", "for fold in range(5):\n    trainer.fit(model)"),
    expected: ["no-risk", "lightning_logs/version_10/checkpoints/epoch=2-step=30.ckpt", 30],
  },
  "Lightning: does not resume from weights alone": {
    ...LIGHTNING_RUN,
    script: createLightningScript('ModelCheckpoint(dirpath="saved")'),
    files: { "saved/last.ckpt": createArchive({ epoch: 2, global_step: 30 }, { hasOptimizer: false }) },
    expected: ["at-risk", "saved/last.ckpt", 30],
  },
  "Lightning: overrides the Hydra key that feeds ckpt_path": {
    ...LIGHTNING_RUN,
    script: `import hydra\nimport lightning as L\n@hydra.main(config_path=".")\ndef main(cfg):\n    trainer = L.Trainer(callbacks=[ModelCheckpoint("saved")])\n    trainer.fit(model, ckpt_path=cfg.get("ckpt_path"))\nmain()\n`,
    files: { "saved/last.ckpt": createArchive({ epoch: 2, global_step: 30 }) },
    expected: ["resume", "saved/last.ckpt", 30, { command: `python train.py '++ckpt_path="saved/last.ckpt"'` }],
  },
  "mmengine: adds --resume": {
    script: MMENGINE_SCRIPT,
    files: {
      "net.py": "max_epochs = 12\n",
      "work_dirs/net/epoch_3.pth": createArchive(),
      "work_dirs/net/epoch_4.pth": createArchive({}, { isTruncated: true }),
      "work_dirs/net/last_checkpoint": "/data/work_dirs/net/epoch_3.pth",
    },
    command: "python train.py net.py",
    log: "mmengine - INFO - Epoch(train)  [4][50/50]  loss: 0.4\n",
    incomplete: ["work_dirs/net/epoch_4.pth"],
    expected: ["resume", "work_dirs/net/epoch_3.pth", undefined, { command: "python train.py net.py --resume" }],
  },
  "detectron2: adds --resume before the overrides": {
    ...DETECTRON_RUN,
    script: createDetectronScript("args.resume"),
    expected: [
      "resume",
      "exp/model_0004999.pth",
      4999,
      { command: "python train.py --resume --config-file rcnn.yaml SEED 1" },
    ],
  },
  "detectron2: does not add a flag that the script ignores": {
    ...DETECTRON_RUN,
    script: createDetectronScript("False"),
    expected: ["at-risk", "exp/model_0004999.pth", 4999],
  },
  "detectron2: does not resume after NUM_PROPOSALS is lowered": {
    ...DETECTRON_RUN,
    script: createDetectronScript("args.resume"),
    error: OUT_OF_MEMORY,
    title: /NUM_PROPOSALS/,
    expected: ["at-risk", "exp/model_0004999.pth", 4999],
  },
  "loop: passes the project's flag": {
    ...LOOP_RUN,
    expected: ["resume", "last.pt", 900, { command: "python train.py --resume last.pt" }],
  },
  "loop: replaces an older value of the flag": {
    ...LOOP_RUN,
    command: "python train.py --resume=old.pt --out runs",
    expected: ["resume", "last.pt", 900, { command: "python train.py --resume last.pt --out runs" }],
  },
  "loop: follows the flag through a variable": {
    ...LOOP_RUN,
    script: createLoopScript('"-r", "--resume-from"', "source = args.resume_from\nstate = torch.load(source)"),
    expected: ["resume", "last.pt", 900, { command: "python train.py --resume-from last.pt" }],
  },
  "loop: passes a Boolean flag": {
    ...LOOP_RUN,
    script: createLoopScript('"--resume", action="store_true"', 'if args.resume:\n    state = torch.load("last.pt")'),
    expected: ["resume", "last.pt", 900, { command: "python train.py --resume" }],
  },
  "loop: does not pass a flag that loads nothing": {
    ...LOOP_RUN,
    script: createLoopScript('"--resume"', "print(args.resume)"),
    expected: ["at-risk", "last.pt", 900],
  },
  "loop: finds numbered files in a computed directory": {
    script: createLoopScript('"--seed"', "", 'os.path.join(args.out, f"epoch_{epoch:02d}.pt")'),
    files: {
      "exp/epoch_09.pt": createArchive(),
      "exp/epoch_10.pt": createArchive(),
      "exp/epoch_11.pt": "",
      "exp/vocabulary.pt": createArchive(),
    },
    command: "python train.py --out exp",
    log: "epoch 11 loss 0.2\n",
    incomplete: ["exp/epoch_11.pt"],
    expected: ["at-risk", "exp/epoch_10.pt", undefined],
  },
  "loop: takes the path and the step from the log": {
    script: RESUMABLE_LOOP.replace('"last.pt"', "get_path()"),
    files: { "runs/a/state.pt": createArchive() },
    log: `Saved checkpoint runs/a/state.pt at step 900\n${"step 901 loss 0.1\n".repeat(1000)}`,
    expected: ["resume", "runs/a/state.pt", 900, { command: "python train.py --resume runs/a/state.pt" }],
  },
  "loop: does not load a file that only the log names, outside the working directory": {
    script: RESUMABLE_LOOP,
    log: "Saved checkpoint /other/state.pt at step 900\n",
    expected: ["at-risk", "/other/state.pt", 900],
  },
  "loop: has no plan for a logged checkpoint that was deleted": {
    script: RESUMABLE_LOOP,
    log: "Saved checkpoint last.pt at step 900\n",
  },
  "loop: does not resume every run of a sweep": {
    ...LOOP_RUN,
    files: { ...LOOP_RUN.files, "sweep.sh": "for out in a b; do\n  python train.py --out $out\ndone\n" },
    command: "bash sweep.sh",
    expected: ["at-risk", "last.pt", 900],
  },
  "loop: finds the checkpoint of the training script that precedes the failed one": {
    script: "import torch\n",
    files: { ...LOOP_RUN.files, "pretrain.py": createLoopScript('"--seed"', "") },
    command: "python pretrain.py --seed 1 && python train.py",
    log: LOOP_RUN.log,
    expected: ["at-risk", "last.pt", 900],
  },
  "loop: does not resume after a position embedding is shortened": {
    ...LOOP_RUN,
    script: `${RESUMABLE_LOOP}block_size = 1024\npositions = torch.nn.Embedding(block_size, 64)\n`,
    error: OUT_OF_MEMORY,
    title: /block_size/,
    expected: ["at-risk", "last.pt", 900],
  },
  "Trainer: does not resume every fold of a cross-validation": {
    ...TRAINER_RUN,
    script: createTrainerScript("def run_fold():\n    trainer.train()\nfor fold in range(5):\n    run_fold()"),
    expected: ["at-risk", "out/checkpoint-90", 90],
  },
  "Accelerate: skips a state without its random_states file": {
    script: `import argparse\nparser = argparse.ArgumentParser()\nparser.add_argument("--resume_from_checkpoint")\nargs = parser.parse_args()\naccelerator.load_state(args.resume_from_checkpoint)\nfor step in range(99):\n    accelerator.save_state(f"out/step_{step}")\n`,
    files: {
      "out/step_40/model.safetensors": createSafetensors(),
      "out/step_40/random_states_0.pkl": createArchive(),
      "out/step_50/model.safetensors": createSafetensors(),
    },
    log: "step 50 loss 0.2\n",
    incomplete: ["out/step_50"],
    expected: ["resume", "out/step_40", 40, { command: "python train.py --resume_from_checkpoint out/step_40" }],
  },
};

describe("rerun plan", () => {
  for (const [name, testCase] of Object.entries(CASES)) {
    it(name, async () => {
      const { script, files, link, log, command = "python train.py", error = TO_NUMPY, title = /./ } = testCase;
      const source = `${script}${FAILING_LINE}\n`;
      const workspace = createTempDirectory({ "train.py": source, ...files });
      if (link) symlinkSync(createTempDirectory(), `${workspace}/${link}`);
      const frame = `  File "${workspace}/train.py", line ${script.split("\n").length}, in <module>\n    ${FAILING_LINE}`;
      const output = `${log}Traceback (most recent call last):\n${frame}\n${error}\n`;
      const [incident] = (await diagnose(output, { workspace, command, exitCode: 1 })).incidents;
      const { rerunPlan, rerun, edits } = incident.remedies.find((remedy) => title.test(remedy.title));

      const [status, path, step, change = {}] = testCase.expected ?? [];
      assert.deepEqual(
        [rerunPlan?.status, rerunPlan?.checkpoint.path, rerunPlan?.checkpoint.step],
        [status, path, step],
        rerunPlan?.message,
      );
      assert.deepEqual(incident.incompleteCheckpoints ?? [], testCase.incomplete ?? []);
      assert.equal(rerun?.command, change.command);
      const edited = applyEdits(source, edits);
      if (change.source) assert.ok(edited.includes(change.source), edited);
      else assert.ok(!edited.includes("os.path.exists"), edited);
    });
  }
});
