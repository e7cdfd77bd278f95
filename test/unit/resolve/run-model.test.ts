import assert from "node:assert/strict";
import { formatProvenance } from "../../../src/core/resolve/provenance.ts";
import { findRelatedParameter } from "../../../src/core/resolve/related-parameters.ts";
import { findMicroBatchCounter } from "../../../src/core/resolve/micro-batches.ts";
import { resolveParameter } from "../../../src/core/resolve/resolve-parameter.ts";
import { createRunModel } from "../../../src/core/resolve/run-model.ts";
import {
  applyChange,
  itFinds,
  createLoaderScript,
  createFixture,
  createOptionScript,
  findDefinitions,
} from "./support.ts";

const command = "python train.py";
const READ_YAML = 'import yaml\ncfg = yaml.safe_load(open("c.yaml"))\n';
const YAML_LOADER = READ_YAML + createLoaderScript('cfg["train"]["batch_size"]');
const observe = (kind, value, name = "") => ({ kind, name, value, logLine: 1 });
const printBatchSize = (value) => [observe("parameter", String(value), "batch_size")];

async function resolve(testCase, parameter = "train-batch") {
  const { project, query } = createFixture({ script: "train.py", ...testCase });
  return resolveParameter(await createRunModel(query, project), parameter);
}

describe("resolveParameter", () => {
  const chain = Array.from({ length: 3100 }, () => "size //= 1\n").join("");
  const CASES = {
    "resolves a traced value": [{ command, files: { "train.py": createOptionScript(8) } }, "resolved"],
    "reports an absent parameter": [{ command, files: { "train.py": "fit()\n" } }, "not-found"],
    "reports an argument that cannot be traced": [
      { command, files: { "train.py": createLoaderScript("4 ** depth()") } },
      "unsupported-syntax",
    ],
    "reports an exhausted budget, and tries no name": [
      { command, files: { "train.py": `size = 8\n${chain}${createLoaderScript("size")}other(batch_size=2)\n` } },
      "limit-reached",
    ],
    "reports the depth limit, and tries no name": [
      {
        command,
        files: {
          "train.py": `size = 8\n${"size = int(size)\n".repeat(60)}${createLoaderScript("size")}other(batch_size=2)\n`,
        },
      },
      "limit-reached",
    ],
    "reports the limit on parsed files": [
      {
        command,
        files: {
          "train.py": Array.from({ length: 12 }, (_, index) => `import m${index}\n`).join(""),
          ...Object.fromEntries(Array.from({ length: 12 }, (_, index) => [`m${index}.py`, "show(batch)\n"])),
        },
      },
      "limit-reached",
    ],
    "reports unsupported syntax, and tries no name": [
      { command, files: { "train.py": `${createLoaderScript("2 ** depth()")}other(batch_size=2)\n` } },
      "unsupported-syntax",
    ],
    "reports an argument of unknown value, and tries no name": [
      {
        command: "bash run.sh",
        files: {
          "run.sh": "python train.py -b $(cat size)\n",
          "train.py": `${createOptionScript(8)}other(mini_batch=2)\n`,
        },
      },
      "unsupported-syntax",
    ],
    "does not resolve one branch when the other is unsupported": [
      { command, files: { "train.py": createLoaderScript("8 if is_small() else 2 ** depth()") } },
      "ambiguous",
    ],

    "compares a printed value with the definition of the same key path": [
      {
        command,
        files: { "train.py": YAML_LOADER, "c.yaml": "train:\n  batch_size: 8\n" },
        observations: [observe("parameter", "24", "train.batch_size"), observe("parameter", "8", "val.batch_size")],
      },
      "contradicts-run",
    ],
    "ignores a dumped value of another section": [
      {
        command,
        files: {
          "train.py": YAML_LOADER,
          "c.yaml": "train:\n  batch_size: 8\n",
          "out/.hydra/config.yaml": "val:\n  batch_size: 24\n",
        },
        logFile: "out/train.log",
      },
      "resolved",
    ],
    "does not resolve a key that a longer interpolation passes to the model": [
      {
        command,
        files: { "train.py": YAML_LOADER, "c.yaml": "train:\n  batch_size: 8\nhidden: ${mul:${train.batch_size},4}\n" },
      },
      "ambiguous",
    ],
    "does not resolve an environment variable that also sizes the model": [
      {
        command: `N=64 ${command}`,
        files: {
          "train.py": `import os\n${createLoaderScript('int(os.getenv("N"))')}Net(hidden=int(os.getenv("N")))\n`,
        },
      },
      "ambiguous",
    ],
    "does not resolve a Makefile variable that also sizes the model": [
      {
        command: "make fit",
        files: {
          Makefile: "N = 64\nfit:\n\tpython train.py -b $(N) --hidden $(N)\n",
          "train.py": createOptionScript(8),
        },
      },
      "ambiguous",
    ],
    "does not resolve a name that nothing reads": [
      { command: `${command} c.yaml`, files: { "train.py": "fit()\n", "c.yaml": "batch_size: 8\n" } },
      "ambiguous",
    ],
    "does not resolve a default when the command is unknown": [
      { files: { "train.py": createOptionScript(8) } },
      "ambiguous",
    ],
    "resolves that default when the run printed it": [
      { files: { "train.py": createOptionScript(8) }, observations: printBatchSize(8) },
      "resolved",
    ],
    "rejects a default that differs from the printed value": [
      { files: { "train.py": createOptionScript(8) }, observations: printBatchSize(24) },
      "contradicts-run",
    ],
    "rejects a field that differs from the printed value": [
      { files: { "train.py": "class Options:\n    batch_size: int = 4\n" }, observations: printBatchSize(24) },
      "contradicts-run",
    ],
    "keeps a literal argument that differs from a printed option": [
      { files: { "train.py": createLoaderScript(8) }, observations: printBatchSize(24) },
      "ambiguous",
    ],
    "rejects a default that differs from the run's dump": [
      {
        files: { "train.py": createOptionScript(8), "wandb/run-1-a/files/config.yaml": "batch_size:\n  value: 24\n" },
        observations: [observe("run-directory", "/remote/project/wandb/run-1-a")],
      },
      "contradicts-run",
    ],
    "ignores the dump of another run": [
      { command, files: { "train.py": createOptionScript(8), "wandb/run-1-a/files/config.yaml": "batch_size: 24\n" } },
      "resolved",
    ],
  };
  for (const [title, [testCase, expected]] of Object.entries(CASES)) {
    it(title, async () => {
      const resolution = await resolve(testCase);
      assert.equal(resolution.status === "unknown" ? resolution.reason : resolution.status, expected);
    });
  }

  it("reports the provenance", async () => {
    const files = { "run.sh": "set -e\nBS=128\npython train.py --batch-size $BS\n", "train.py": createOptionScript(8) };
    const resolution = await resolve({ command: "bash run.sh", files });
    assert(resolution.status === "resolved");
    assert.equal(formatProvenance(resolution.provenance), "run.sh:2 BS=128 → --batch-size → DataLoader at train.py:6");
  });
});

describe("selecting the invocation from the run's output", () => {
  const files = {
    "train.py": createOptionScript(8),
    "a.sh": "python train.py -b 16\n",
    "b.sh": "python train.py -b «32»\n",
  };
  const script = "train.py";
  itFinds("train-batch", {
    "a printed value": { script, files, observations: printBatchSize(32) },
    "an echoed command": { script, files, observations: [observe("command", "python train.py -b 32")] },
    "wandb's metadata": {
      script,
      files: { ...files, "wandb/run-1-a/files/wandb-metadata.json": '{"args": ["-b", "32"]}' },
      observations: [observe("run-directory", "wandb/run-1-a")],
    },
    "a script that the recorded command extends": {
      script,
      files: { ...files, "b.sh": 'python train.py --lr 1 -b «32» "$@"\n' },
      observations: [observe("command", "python train.py --lr 1 -b 32 --seed 3")],
    },
    "one of many configuration files": {
      script,
      observations: printBatchSize(11),
      files: {
        "train.py": `parser.add_argument("--config")\nargs = parser.parse_args()\ncfg = load(args.config)\n${createLoaderScript("cfg.batch_size")}`,
        ...Object.fromEntries(Array.from({ length: 10 }, (_, size) => [`c/${size}.yaml`, `batch_size: ${size}\n`])),
        "c/x.yaml": "batch_size: «11»\n",
      },
    },
    "the metadata beside the log": {
      script,
      files: { ...files, "out/7/.hydra/config.yaml": "data:\n  batch_size: 32\n" },
      logFile: "out/7/train.log",
    },
    "an override that no script contains leaves nothing to edit": {
      script,
      files: {
        "train.py": `import hydra\n@hydra.main(config_path=".", config_name="c")\ndef main(cfg):\n    DataLoader(data, batch_size=cfg.batch_size)\n`,
        "c.yaml": "batch_size: 8\n",
      },
      logLines: ["Error executing job with overrides: ['batch_size=64']"],
    },
    "a variable that the scheduler exports": {
      command: "bash all.sh",
      files: {
        "train.py": createOptionScript(8),
        "all.sh": "qsub -v LR=1,SIZE=«48» job.pbs\n",
        "job.pbs": "python train.py -b $SIZE\n",
      },
    },
    "a job script on standard input": {
      command: "bash all.sh",
      files: {
        "train.py": createOptionScript(8),
        "all.sh": 'bsub -env ARGS="-b «48» --x 1" < job.sh\n',
        "job.sh": "python train.py $ARGS\n",
      },
    },
  });
});

describe("shared definitions", () => {
  itFinds("train-batch", {
    "a constant that sizes the model": {
      command,
      files: { "train.py": `N = 64\n${createLoaderScript("«N»")}Net(hidden=N)\n` },
    },
    "a constant that another module passes to a layer": {
      command,
      files: {
        "train.py": `from sizes import N\nimport net\n${createLoaderScript("«N»")}`,
        "net.py": "from sizes import N\nlayer = nn.Linear(N, 2)\n",
        "sizes.py": "N = 64\n",
      },
    },
    "a batch size with related uses": {
      command,
      files: { "train.py": `BATCH = «64»\n${createLoaderScript("BATCH")}steps = total // BATCH\nx.view(BATCH, -1)\n` },
    },
    "a local variable of the same name": {
      command,
      files: { "train.py": `N = «64»\n${createLoaderScript("N")}def build(N):\n    return Net(hidden=N)\nbuild(3)\n` },
    },
    "an alias": {
      command,
      files: { "train.py": YAML_LOADER, "c.yaml": "width: &n 64\ntrain:\n  batch_size: «*n»\n" },
    },
    "an interpolation": {
      command,
      files: { "train.py": YAML_LOADER, "c.yaml": "width: 64\ntrain:\n  batch_size: «${width}»\n" },
    },
    "a shell variable": {
      command: "bash run.sh",
      files: { "train.py": createOptionScript(8), "run.sh": "N=64\npython train.py --batch-size=«$N» --hidden $N\n" },
    },
    "a variable of two programs": {
      command: "bash run.sh",
      script: "train.py",
      files: {
        "train.py": createOptionScript(8),
        "pretrain.py": createOptionScript(8),
        "run.sh": "BS=64\npython pretrain.py -b $BS\npython train.py -b «$BS»\n",
      },
    },
    "the size of a pool": {
      parameter: "workers",
      command,
      files: { "train.py": "WORKERS = 4\npool = mp.Pool(WORKERS)\nDataLoader(data, num_workers=«WORKERS»)\n" },
    },
    "a length that sizes the hidden layers": {
      parameter: "sequence-length",
      command,
      files: { "train.py": "N = 512\ntokenize(text, max_length=«N»)\nNet(hidden_size=N)\n" },
    },
    "a length that sizes the position embedding": {
      parameter: "sequence-length",
      command,
      files: { "train.py": "N = «512»\ntokenize(text, max_length=N)\nnn.Embedding(N, 64)\n" },
    },
    "an image size that is also the number of epochs": {
      parameter: "image-size",
      command: "bash run.sh",
      files: { "train.py": "fit(args.img_size)\n", "run.sh": "N=300\npython train.py --img-size «$N» --epochs $N\n" },
    },
    "a divisor": {
      parameter: "workers",
      command,
      files: { "train.py": "W = 4\nthreads = 32 // (2 * W)\nDataLoader(data, num_workers=«W»)\n" },
    },
  });

  it("inlines the unrelated aliases of an anchor", async () => {
    const files = { "train.py": YAML_LOADER, "c.yaml": "train:\n  batch_size: &n 64\ndim: *n\nval_batch_size: *n\n" };
    const { project, query } = createFixture({ command, files });
    const [definition] = await findDefinitions("train-batch", query, project);
    assert.equal(
      await applyChange(definition, 32, project),
      "train:\n  batch_size: &n 32\ndim: 64\nval_batch_size: *n\n",
    );
  });

  it("leaves out accumulation that a shell script derives from the batch size", async () => {
    const files = {
      "train.py": `${createOptionScript(8)}fit(args.accum_steps)\n`,
      "run.sh": "TOTAL=128\nBS=16\npython train.py -b $BS --accum_steps $((TOTAL / BS))\n",
    };
    const { project, query } = createFixture({ command: "bash run.sh", files });
    const [batch] = await findDefinitions("train-batch", query, project);
    assert.equal(await findRelatedParameter(batch, "accumulation", query, project), undefined);
  });

  for (const [code, expected] of [
    ["", undefined],
    ['print(cfg["train"]["accum_steps"])\n', undefined],
    ['loss = loss / cfg["train"].get("accum_steps", 1)\n', 2],
    ['Trainer(**cfg["train"])\n', 2],
  ]) {
    it(`finds accumulation ${expected} with ${JSON.stringify(code)}`, async () => {
      const files = { "train.py": YAML_LOADER + code, "c.yaml": "train:\n  batch_size: 8\n  accum_steps: 2\n" };
      const { project, query } = createFixture({ command, files });
      const [batch] = await findDefinitions("train-batch", query, project);
      assert.equal((await findRelatedParameter(batch, "accumulation", query, project))?.value, expected);
    });
  }
});

describe("steps that count micro-batches", () => {
  const update = "    if (step + 1) % accum_steps == 0:\n        optimizer.step()\n";
  for (const [code, expected] of [
    [`for step in range(max_steps):\n${update}`, "max_steps"],
    [`for step, x in enumerate(data):\n${update}    scheduler.step()\n`, "scheduler.step"],
    [`for step, x in enumerate(data):\n${update}        scheduler.step()\n`, undefined],
    [`for step in range(max_steps * accum_steps):\n${update}`, undefined],
  ]) {
    it(JSON.stringify(code), async () => {
      const { project, query } = createFixture({ command, files: { "train.py": code } });
      assert.equal(await findMicroBatchCounter(query, project), expected);
    });
  }
});

describe("module attributes and unreachable branches", () => {
  const modules = { "cfg.py": "SIZE = 64\n", "tune.py": "import cfg as c\nc.SIZE = «16»\n" };
  itFinds("train-batch", {
    "an assignment in an imported module": {
      command,
      files: { ...modules, "train.py": `import cfg\nimport tune\n${createLoaderScript("cfg.SIZE")}` },
    },
    "an assignment before thousands of comment lines": {
      command,
      files: {
        ...modules,
        "tune.py": modules["tune.py"] + "# an earlier experiment\n".repeat(6000),
        "train.py": `import cfg\nimport tune\n${createLoaderScript("cfg.SIZE")}`,
      },
    },
    "a name imported after the assignment": {
      command,
      files: { ...modules, "train.py": `import tune\nfrom cfg import SIZE\n${createLoaderScript("SIZE")}` },
    },
    "a name imported before the assignment": {
      command,
      files: {
        "cfg.py": "SIZE = «64»\n",
        "tune.py": "import cfg\ncfg.SIZE = 16\n",
        "train.py": `from cfg import SIZE\nimport tune\n${createLoaderScript("SIZE")}`,
      },
    },
    "a fallback for an argument that every caller passes": {
      parameter: "gradient-checkpointing",
      command: `${command} --gradient_checkpointing «false»`,
      files: {
        "train.py":
          'def fit(args=None):\n    if args is None:\n        args = TrainingArguments("out")\n' +
          "(parsed,) = HfArgumentParser(TrainingArguments).parse_args_into_dataclasses()\nfit(parsed)\n",
      },
    },
  });
});
