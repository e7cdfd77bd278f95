// Runs the editor suite in a real VS Code: test-editor.mjs [--oldest] [--grep TEXT] [FILE...]
import { cpSync, readdirSync } from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { build } from "esbuild";
import { runInEditor } from "./lib/in-editor.ts";
import { runOrExit, REPOSITORY_ROOT } from "./lib/shell.ts";
import { createTestDirectory } from "./lib/test-window.ts";
import { EDITORS, ensureCompressors, ensureTmux } from "./lib/tools.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { oldest: { type: "boolean" }, grep: { type: "string", default: "" } },
});

ensureTmux();
ensureCompressors();
runOrExit(process.execPath, ["scripts/build.ts"]);
const module = await bundleTests(
  positionals.length > 0 ? positionals.map((file) => path.resolve(file)) : listTestFiles(),
);
const testDirectory = createTestDirectory();
// Only an extension that declares a kind of debugger may start one.
cpSync(
  path.join(REPOSITORY_ROOT, "test/editor/sources/debugpy"),
  path.join(testDirectory.directory, "extensions/debugpy"),
  {
    recursive: true,
  },
);
process.once("SIGINT", () => process.exit(130));
const editor = values.oldest ? EDITORS.oldest : EDITORS.newest;
const { passed, failed } = await runInEditor({
  editor,
  module,
  testDirectory,
  env: { TRAIN_DOCTOR_GREP: values.grep },
});
if (failed === 0) testDirectory.remove();
else console.log(`The workspace and the editor's logs are in ${testDirectory.directory}`);
process.exitCode = failed > 0 || passed === 0 ? 1 : 0;

function listTestFiles(): string[] {
  const directory = path.join(REPOSITORY_ROOT, "test/editor");
  const files = readdirSync(directory, { recursive: true }).filter((file) => file.endsWith(".test.ts"));
  return files.sort().map((file) => path.join(directory, file));
}

async function bundleTests(files: string[]): Promise<string> {
  const outfile = path.join(REPOSITORY_ROOT, "out/editor-tests.cjs");
  const loads = files.map((file) => `require(${JSON.stringify(file)});`).join("\n");
  const contents = `exports.run = () => require("./test/editor/support/runner.ts").runSuite(() => {\n${loads}\n});`;
  const options = { bundle: true, platform: "node", external: ["vscode", "mocha"], mainFields: ["module", "main"] };
  await build({ ...options, stdin: { contents, resolveDir: REPOSITORY_ROOT }, outfile });
  return outfile;
}
