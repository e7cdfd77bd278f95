import { readdirSync } from "node:fs";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { openBrowser, startCodeServer, getWindowUrl } from "../../../scripts/lib/code-server.ts";
import { REPOSITORY_ROOT } from "../../../scripts/lib/shell.ts";
import { createTestDirectory, TEST_SETTINGS } from "../../../scripts/lib/test-window.ts";
import { EDITORS } from "../../../scripts/lib/tools.ts";
import { writeFiles } from "../../support/files.ts";

/** Generous, because it is only ever reached by a failing test. */
const TIMEOUT_MS = 90_000;

/**
 * A clean code-server with train-doctor.vsix installed (`npm run package` makes it), open on these files.
 * Python in its terminals replays and holds, as test/editor/support/python/sitecustomize.py describes.
 */
export async function openWorkbench({ files = {}, settings = {}, name = "project", trust = false, browser = {} } = {}) {
  const testDirectory = createTestDirectory(name);
  writeFiles(testDirectory.workspace, files);
  const server = await startCodeServer({
    version: EDITORS.newest.codeServer,
    directory: testDirectory.directory,
    settings: { ...TEST_SETTINGS, ...settings },
    env: {
      ...testDirectory.env,
      PYTHONPATH: path.join(REPOSITORY_ROOT, "test/editor/support/python"),
      PYTHONDONTWRITEBYTECODE: "1",
    },
    vsix: path.join(REPOSITORY_ROOT, "train-doctor.vsix"),
    trust,
  });
  const opened = await openBrowser(browser);
  const { page } = opened;
  page.setDefaultTimeout(TIMEOUT_MS);
  await page.goto(getWindowUrl(server.address, testDirectory.workspace));
  await page.locator(".monaco-workbench .statusbar").waitFor();
  await waitForActivation(testDirectory.directory);
  const close = async () => {
    await opened.browser.close();
    await server.stop();
    testDirectory.remove();
  };
  return { page, workspace: testDirectory.workspace, directory: testDirectory.directory, close };
}

/** The extension shows nothing when it starts, but it opens its log. Before that, a command's output would be missed. */
async function waitForActivation(directory) {
  const logs = () => readdirSync(path.join(directory, "data/logs"), { recursive: true });
  for (const deadline = Date.now() + TIMEOUT_MS; !logs().some((file) => file.endsWith("Train Doctor.log"));) {
    if (Date.now() > deadline) throw new Error("Train Doctor did not start.");
    await setTimeout(100);
  }
}

/** Runs a command from the palette, by the whole of its label. */
export async function runCommand(page, label) {
  await pick(page, `>${label}`, label);
}

export async function openFile(page, name) {
  await pick(page, name, path.basename(name));
  await page
    .locator(".tab.active", { hasText: path.basename(name) })
    .first()
    .waitFor();
}

async function pick(page, typed, label) {
  await page.locator(".command-center-center").first().click();
  await page.locator(".quick-input-box input").fill(typed);
  await page.locator(".quick-input-list .label-name").getByText(label, { exact: true }).first().click();
}

/** Types a command into a new terminal, once the shell has drawn its prompt. */
export async function typeInNewTerminal(page, command) {
  await runCommand(page, "Terminal: Create New Terminal");
  const terminal = page.locator(".terminal-wrapper.active");
  await terminal.locator(".terminal-command-decoration").first().waitFor({ state: "attached" });
  await terminal.locator("textarea").focus();
  await page.keyboard.type(`${command}\n`);
  return terminal;
}

/** The page inside the one open webview. */
export function getPanel(page) {
  return page.frameLocator("iframe.webview.ready").frameLocator("#active-frame");
}

export function getStatusItem(page) {
  return page.locator('.statusbar-item[id$="trainDoctor.status"]');
}
