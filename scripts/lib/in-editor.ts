import { existsSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { openBrowser, startCodeServer, getWindowUrl, writeSettings } from "./code-server.ts";
import { findDesktop } from "./desktop.ts";
import { REPOSITORY_ROOT } from "./shell.ts";
import { TEST_SETTINGS, type TestDirectory } from "./test-window.ts";

interface EditorRunOptions {
  editor: { desktop: string; codeServer: string };
  module: string;
  testDirectory: TestDirectory;
  env?: NodeJS.ProcessEnv;
}

interface EditorWindow {
  close(): Promise<unknown>;
}

/** The timeout between two outputs of the module. It covers the editor's start. */
const IDLE_TIMEOUT_MS = 300_000;

/**
 * Runs a module's `run()` in a real VS Code's extension host. The module appends text to the file named by
 * TRAIN_DOCTOR_OUTPUT, which is printed, and ends by writing JSON to TRAIN_DOCTOR_RESULT, which is returned.
 */
export async function runInEditor<Result>({
  editor,
  module,
  testDirectory,
  env = {},
}: EditorRunOptions): Promise<Result> {
  const [output, result] = ["output.txt", "result.json"].map((name) => path.join(testDirectory.directory, name));
  writeFileSync(output, "");
  const fullEnv = { ...testDirectory.env, ...env, TRAIN_DOCTOR_OUTPUT: output, TRAIN_DOCTOR_RESULT: result };
  const desktop = await findDesktop(editor.desktop);
  const window = await (desktop
    ? openDesktop(desktop, module, testDirectory, fullEnv)
    : openCodeServer(editor.codeServer, module, testDirectory, fullEnv));
  try {
    return await relayOutput(output, result);
  } finally {
    await window.close();
  }
}

async function openDesktop(
  vscodeExecutablePath: string,
  module: string,
  { directory, workspace }: TestDirectory,
  env: NodeJS.ProcessEnv,
): Promise<EditorWindow> {
  const { runTests } = await import("@vscode/test-electron");
  const data = path.join(directory, "data");
  writeSettings(data, TEST_SETTINGS);
  const finished = runTests({
    vscodeExecutablePath,
    extensionDevelopmentPath: REPOSITORY_ROOT,
    extensionTestsPath: module,
    extensionTestsEnv: env,
    launchArgs: [workspace, `--user-data-dir=${data}`, `--extensions-dir=${path.join(directory, "extensions")}`],
  }).catch((error) => console.error(error.message));
  return { close: () => finished };
}

async function openCodeServer(
  version: string,
  module: string,
  { directory, workspace }: TestDirectory,
  env: NodeJS.ProcessEnv,
): Promise<EditorWindow> {
  const server = await startCodeServer({ version, directory, settings: TEST_SETTINGS, env });
  const { browser, page } = await openBrowser();
  const payload = { extensionDevelopmentPath: REPOSITORY_ROOT, extensionTestsPath: module };
  await page.goto(getWindowUrl(server.address, workspace, payload), { timeout: IDLE_TIMEOUT_MS });
  return { close: () => browser.close().finally(server.stop) };
}

async function relayOutput<Result>(output: string, result: string): Promise<Result> {
  let printedLength = 0;
  for (let lastOutputTime = Date.now(); Date.now() - lastOutputTime < IDLE_TIMEOUT_MS; await setTimeout(200)) {
    const done = existsSync(result) && readFileSync(result, "utf8");
    const text = readFileSync(output, "utf8");
    if (text.length > printedLength) lastOutputTime = Date.now();
    process.stdout.write(text.slice(printedLength));
    printedLength = text.length;
    if (done) return JSON.parse(done);
  }
  throw new Error("The editor printed nothing for IDLE_TIMEOUT_MS.");
}
