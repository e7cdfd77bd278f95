// How long finding the fixes takes in a workspace of 10,000 files, most of them a vendored framework.
// Each scenario runs in a new process, so that its first figure includes loading the parsers.
import { execFileSync } from "node:child_process";
import path from "node:path";
import { buildSync } from "esbuild";
import { Classifier } from "../../src/core/incidents/classifier.ts";
import { DEFAULT_CONFIG } from "../../src/core/config/config.ts";
import { locateIncident } from "../../src/core/locate/locate.ts";
import { findRemedies } from "../../src/core/remedies/find-remedies.ts";
import { normalize } from "../../src/core/workspace/paths.ts";
import { AnalysisContext } from "../../src/core/workspace/analysis-context.ts";
import { createDiskWorkspace } from "../../src/node/disk-workspace.ts";
import { loadWasm } from "../../src/node/wasm.ts";
import { createTempDirectory } from "../../test/support/files.ts";
import { printTable } from "./table.ts";

const FILE_COUNT = 10_000;
const REPEATS = 5;

const SCENARIOS = {
  "Flag in a shell script": { command: "bash scripts/run.sh", script: "train.py" },
  "YAML chain": { command: "python train.py --config configs/large.yaml", script: "train.py" },
  "No command": { script: "train.py" },
  "Vendored detectron2": { command: "python detect.py --config-file configs/large.yaml", script: "detect.py" },
  "Vendored framework of unknown name": { command: "python fit.py --config configs/large.yaml", script: "fit.py" },
};

const formatLayer = (n) =>
  `class Block${n}(nn.Module):\n    def __init__(self, width, batch_size=1, num_workers=0):\n        super().__init__()\n` +
  `        self.proj = nn.Linear(width, width * ${n})\n\n    def forward(self, x):\n` +
  `        batch_size = x.shape[0]\n        return self.proj(x).view(batch_size, -1)\n\n\n`;
const formatLayers = (count) => Array.from({ length: count }, (_, n) => formatLayer(n)).join("");

function createWorkspaceFiles(): Record<string, string> {
  const files = {
    "train.py": `run()\nimport argparse, yaml\nfrom data import make_loader\nimport models\n\n${formatLayers(60)}
parser = argparse.ArgumentParser()
parser.add_argument("--config", default="configs/base.yaml")
parser.add_argument("--batch-size", type=int)
args = parser.parse_args()
cfg = yaml.safe_load(open(args.config))
train_loader = make_loader(args.batch_size or cfg["SOLVER"]["IMS_PER_BATCH"])\n`,
    "data.py": `${formatLayers(60)}def make_loader(size):\n    return DataLoader(samples, batch_size=size)\n`,
    "models.py": formatLayers(60),
    "detect.py": "run()\nfrom detectron2.config import get_cfg\nimport detectron2\n",
    "fit.py":
      "run()\nimport kit\nfrom data import make_loader\nloader = make_loader(kit.load().SOLVER.IMS_PER_BATCH)\n",
    "scripts/run.sh": 'BS=64\ncd "$(dirname "$0")/.."\npython train.py --batch-size $BS\n',
    "configs/base.yaml": "SOLVER:\n  IMS_PER_BATCH: 16\n",
    "configs/large.yaml": "_BASE_: base.yaml\nSOLVER:\n  IMS_PER_BATCH: 64\n",
  };
  const parts = Array.from({ length: 50 }, (_, n) => `part${n}`);
  const modules = Array.from({ length: FILE_COUNT / 2 / parts.length }, (_, n) => `module${n}`);
  const formatImports = (names) => names.map((name) => `from .${name} import *\n`).join("");
  for (const name of ["detectron2", "kit"]) {
    files[`${name}/__init__.py`] = formatImports(parts);
    for (const part of parts) {
      files[`${name}/${part}/__init__.py`] = formatImports(modules);
      for (const module of modules) files[`${name}/${part}/${module}.py`] = formatLayers(20);
    }
  }
  return files;
}

async function measureScenario(
  root: string,
  { command, script }: { command?: string; script: string },
): Promise<object> {
  const classifier = new Classifier();
  classifier.push(`Traceback (most recent call last):\n  File "${script}", line 1, in <module>\n    run()
torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB. GPU 0 has a total capacity of 23.65 GiB of which 1.10 GiB is free.\n`);
  const [incident] = classifier.end(1).incidents;
  const run = { command, cwd: command && root };
  const times = [];
  let title;
  for (let round = 0; round <= REPEATS; round += 1) {
    const createContext = () => new AnalysisContext(createDiskWorkspace({ roots: [root] }), DEFAULT_CONFIG, loadWasm);
    const placement = await locateIncident(incident, run, createContext());
    const start = performance.now();
    const remedies = await findRemedies({ incident, placement, run }, createContext());
    times.push(Math.round(performance.now() - start));
    title = remedies.find(({ edits }) => edits.length > 0)?.title;
  }
  if (!title) throw new Error(`no edit was found for ${command ?? script}`);
  const later = times.slice(1).sort((a, b) => a - b);
  return { "First (ms)": times[0], "Later, median (ms)": later[REPEATS >> 1], Fix: title };
}

const [root, name] = process.argv.slice(2);
if (root) {
  measureScenario(root, SCENARIOS[name]).then((row) => console.log(JSON.stringify(row)));
} else {
  const directory = normalize(createTempDirectory(createWorkspaceFiles()));
  // Bundled, so that compiling TypeScript is no part of the first figure.
  const outfile = path.join(import.meta.dirname, "../../out/bench/fixes.cjs");
  buildSync({
    entryPoints: [import.meta.filename],
    outfile,
    bundle: true,
    platform: "node",
    mainFields: ["module", "main"],
    external: ["esbuild"],
    define: { "import.meta.dirname": "__dirname", "import.meta.filename": "__filename" },
  });
  const runInChild = (scenario) => execFileSync(process.execPath, [outfile, directory, scenario]);
  printTable(Object.keys(SCENARIOS).map((scenario) => ({ Scenario: scenario, ...JSON.parse(runInChild(scenario)) })));
}
