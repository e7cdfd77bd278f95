// Lints and type-checks the project's Python, and tests the probe's loader on the oldest and the newest Python.
import path from "node:path";
import { runOrExit } from "./lib/shell.ts";
import { ensureProbePythons, ensurePythonLinters } from "./lib/tools.ts";

const directory = ensurePythonLinters();
const sources = ["src/probe", "scripts/fix-loop/sitecustomize.py", "scripts/bench/probe.py"];
runOrExit(path.join(directory, "ruff"), ["check", ...sources]);
runOrExit(path.join(directory, "ruff"), ["format", "--diff", ...sources]);
// Two of the modules are named `sitecustomize`, so each is checked alone. The benchmark needs PyTorch's types.
for (const source of sources.slice(0, 2))
  runOrExit(path.join(directory, "mypy"), ["--strict", "--cache-dir", ".cache/mypy", source]);
const pythons = ensureProbePythons().join(path.delimiter);
runOrExit(process.execPath, ["node_modules/mocha/bin/mocha.js", "test/python/*.test.ts"], {
  env: { ...process.env, TRAIN_DOCTOR_PYTHONS: pythons },
});
