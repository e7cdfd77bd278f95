// Measures the extension inside a real VS Code. With --quick the log is smaller and the soak shorter.
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { build } from "esbuild";
import { runInEditor } from "../lib/in-editor.ts";
import { REPOSITORY_ROOT, runOrExit } from "../lib/shell.ts";
import { createTestDirectory } from "../lib/test-window.ts";
import { EDITORS } from "../lib/tools.ts";
import { printTable } from "./table.ts";

const DIRECTORY_COUNT = 500;
const FILES_PER_DIRECTORY = 20;

async function main() {
  runOrExit(process.execPath, ["scripts/build.ts"]);
  const module = path.join(REPOSITORY_ROOT, "out/editor-bench.cjs");
  const entryPoints = [path.join(REPOSITORY_ROOT, "scripts/bench/editor-host.ts")];
  await build({ entryPoints, outfile: module, bundle: true, platform: "node", external: ["vscode"] });
  const testDirectory = createTestDirectory();
  try {
    fillWorkspace(testDirectory.workspace);
    const env = {
      TRAIN_DOCTOR_QUICK: process.argv.includes("--quick") ? "1" : "",
      TRAIN_DOCTOR_FOLDER: testDirectory.directory,
    };
    const { tables, error } = await runInEditor({ editor: EDITORS.newest, module, testDirectory, env });
    for (const rows of tables) printTable(rows);
    if (error) throw new Error(error);
  } finally {
    testDirectory.remove();
  }
}

function fillWorkspace(root: string) {
  for (let index = 0; index < DIRECTORY_COUNT; index += 1) {
    const directory = path.join(root, `package${index % 25}`, `module${index}`);
    mkdirSync(directory, { recursive: true });
    for (let file = 0; file < FILES_PER_DIRECTORY; file += 1)
      writeFileSync(path.join(directory, `part${file}.py`), "x = 1\n");
  }
}

void main();
