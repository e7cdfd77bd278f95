import assert from "node:assert/strict";
import { changeDefinition } from "../../../src/core/resolve/change-definition.ts";
import { findRelatedParameter } from "../../../src/core/resolve/related-parameters.ts";
import { applyChange, createFixture, createOptionScript, findDefinitions } from "./support.ts";

const amp = 'p.add_argument("--amp", action="store_true")';
const detectron = "from detectron2.config import get_cfg";

/** The parameter, the new value, the command, the files, and the edited text or the new words. */
const CHANGES = {
  "a YAML value, with its comment and line ends": [
    "train-batch",
    4,
    "tool a.yaml",
    { "a.yaml": "# é😀\r\nbatch_size: 8 # big\r\n" },
    "# é😀\r\nbatch_size: 4 # big\r\n",
  ],
  "Python after characters outside the BMP": [
    "train-batch",
    4,
    "python t.py",
    { "t.py": 'x = "😀"; DataLoader(d, 8)' },
    'x = "😀"; DataLoader(d, 4)',
  ],
  "a capitalised YAML boolean": [
    "fp16",
    false,
    "tool a.yaml",
    { "a.yaml": "AMP:\n  ENABLED: True" },
    "AMP:\n  ENABLED: False",
  ],
  "YAML's yes": ["fp16", false, "tool a.yaml", { "a.yaml": "amp: yes" }, "amp: no"],
  "text that YAML would read as false": [
    "precision",
    "no",
    "tool a.yaml",
    { "a.yaml": "mixed_precision: fp16" },
    'mixed_precision: "no"',
  ],
  "a quoted choice": [
    "precision",
    "32-true",
    "python t.py",
    { "t.py": "Trainer(precision='16-mixed')" },
    "Trainer(precision='32-true')",
  ],
  "a number in quotes": [
    "train-batch",
    4,
    "python t.py",
    { "t.py": 'DataLoader(d, int(os.getenv("N", "8")))' },
    'DataLoader(d, int(os.getenv("N", "4")))',
  ],
  "a boolean flag within a line": [
    "fp16",
    false,
    "sh r.sh",
    { "r.sh": "python t.py --amp --x 1", "t.py": amp },
    "python t.py --x 1",
  ],
  "a boolean flag on the last line": [
    "fp16",
    false,
    "sh r.sh",
    { "r.sh": "python t.py \\\n  --amp\necho done", "t.py": amp },
    "python t.py\necho done",
  ],
  "a boolean flag on a line of its own": [
    "fp16",
    false,
    "sh r.sh",
    { "r.sh": "python t.py \\\n  --amp \\\n  --x 1", "t.py": amp },
    "python t.py \\\n  --x 1",
  ],
  "a boolean flag that is added": [
    "fp16",
    true,
    "sh r.sh",
    { "r.sh": "python t.py --x 1 > log", "t.py": amp },
    "python t.py --x 1 --amp > log",
  ],
  "a word of the command": [
    "train-batch",
    4,
    "python t.py '--batch-size=8'",
    { "t.py": createOptionScript(1) },
    [{ start: 12, end: 28, words: ["--batch-size=4"] }],
  ],
  "a boolean flag of the command": [
    "fp16",
    false,
    "python t.py --amp",
    { "t.py": amp },
    [{ start: 12, end: 17, words: [] }],
  ],
  "a variable of the command": [
    "train-batch",
    4,
    "N=8 sh r.sh",
    { "r.sh": "python t.py -b $N", "t.py": createOptionScript(1) },
    [{ start: 2, end: 3, words: ["4"] }],
  ],
  "a key that a section lacks": [
    "workers",
    0,
    "python t.py --config-file a.yaml",
    { "t.py": detectron, "a.yaml": "DATALOADER:\n    X: 1\n" },
    "DATALOADER:\n    NUM_WORKERS: 0\n    X: 1\n",
  ],
  "a section that a file lacks": [
    "workers",
    0,
    "python t.py --config-file a.yaml",
    { "t.py": detectron, "a.yaml": "SEED: 1" },
    "SEED: 1\nDATALOADER:\n  NUM_WORKERS: 0\n",
  ],
  "an mmengine override": [
    "train-batch",
    4,
    "python t.py a.py",
    { "t.py": "", "a.py": "_base_ = '_base_/d.py'\n", "_base_/d.py": "train_dataloader = dict(batch_size=8)" },
    "_base_ = '_base_/d.py'\ntrain_dataloader = dict(batch_size=4)\n",
  ],
  "an mmengine override in a section": [
    "train-batch",
    4,
    "python t.py a.py",
    {
      "t.py": "",
      "a.py": "_base_ = '_base_/d.py'\ntrain_dataloader = dict(\n    x=1)",
      "_base_/d.py": "train_dataloader = dict(batch_size=8)",
    },
    "_base_ = '_base_/d.py'\ntrain_dataloader = dict(\n    batch_size=4,\n    x=1)",
  ],
  "a key that an argument file lacks": [
    "train-batch",
    4,
    "python t.py a.json",
    { "t.py": "HfArgumentParser(A)", "a.json": '{\n  "x": 1\n}' },
    '{\n  "per_device_train_batch_size": 4,\n  "x": 1\n}',
  ],
};

describe("changing a definition", () => {
  for (const [title, [parameter, value, command, files, expected]] of Object.entries(CHANGES)) {
    it(title, async () => {
      const { project, query } = createFixture({ command, files });
      const [definition] = await findDefinitions(parameter, query, project);
      assert.deepEqual(await applyChange(definition, value, project), expected);
    });
  }

  it("changes DeepSpeed's copy of the value too", async () => {
    const files = { "t.py": createOptionScript(8), "ds.json": '{"train_micro_batch_size_per_gpu": 8}' };
    const { project, query } = createFixture({ command: "deepspeed t.py --deepspeed_config ds.json", files });
    const [definition] = await findDefinitions("train-batch", query, project);
    const { edits } = await changeDefinition(definition, 4, project);
    assert.deepEqual(
      edits.map(({ file }) => file),
      ["/work/t.py", "/work/ds.json"],
    );
  });
});

describe("the accumulation that goes with a batch size", () => {
  const findAccumulation = async (text) => {
    const { project, query } = createFixture({ command: "python t.py", files: { "t.py": text } });
    const [batch] = await findDefinitions("train-batch", query, project);
    const companion = await findRelatedParameter(batch, "accumulation", query, project);
    return companion && applyChange(companion, 2, project);
  };

  it("is added where the library has one", async () => {
    const after = await findAccumulation("TrainingArguments(\n    per_device_train_batch_size=8,  # big\n)");
    assert.equal(
      after,
      "TrainingArguments(\n    gradient_accumulation_steps=2,\n    per_device_train_batch_size=8,  # big\n)",
    );
  });

  it("is left alone where the script computes it", async () => {
    const text =
      "total, micro = 64, 8\nTrainingArguments(per_device_train_batch_size=micro, gradient_accumulation_steps=total // micro)";
    assert.equal(await findAccumulation(text), undefined);
  });

  it("is absent from a plain loop", async () => {
    assert.equal(await findAccumulation("DataLoader(d, 8)"), undefined);
  });
});
