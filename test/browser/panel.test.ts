import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { createModelFailure, LONG_SEQUENCES, OUT_OF_MEMORY } from "../editor/views/projects.ts";
import { openWorkbench, getPanel, runCommand, getStatusItem, typeInNewTerminal } from "./support/workbench.ts";

const MARKUP = '<img src=x onerror="document.title=1"> <a href="command:trainDoctor.clear">see</a>';
const prefixPaths = (directory, files) => Object.entries(files).map(([name, text]) => [`${directory}/${name}`, text]);
const FILES = Object.fromEntries([
  ...prefixPaths("mouse", OUT_OF_MEMORY),
  ...prefixPaths("unsafe", LONG_SEQUENCES),
  ...prefixPaths("keys", OUT_OF_MEMORY),
  ...prefixPaths("markup", { ...OUT_OF_MEMORY, "train.py.replay": createModelFailure(`ValueError: ${MARKUP}`) }),
  ["unplaced/train.py", "import torch\n"],
  ["unplaced/train.py.replay", "RuntimeError: CUDA error: uncorrectable ECC error encountered\n"],
]);

describe("the installed extension", () => {
  let workbench, page, panel;
  before(async () => {
    workbench = await openWorkbench({ files: FILES });
    page = workbench.page;
    panel = getPanel(page);
  });
  after(() => workbench?.close());
  afterEach(async () => {
    await runCommand(page, "Train Doctor: Clear diagnoses");
    await page.locator("iframe.webview").waitFor({ state: "detached" });
  });

  const getEditor = (file) => page.locator(`.monaco-editor[data-uri$="${file}"]`);
  const getCursor = async (file, line) => {
    await getEditor(file).and(page.locator(".focused")).waitFor();
    await page.locator(".statusbar-item", { hasText: `Ln ${line},` }).waitFor();
  };

  async function fail(directory, title) {
    await typeInNewTerminal(page, `cd ${directory} && python train.py`);
    await getStatusItem(page).filter({ hasText: title }).waitFor();
    assert.equal(await page.locator("iframe.webview").count(), 0, "nothing opens the panel unasked");
  }

  async function runByKeys(label) {
    await page.keyboard.press("F1");
    await page.locator(".quick-input-box input:focus").waitFor();
    await page.keyboard.type(label);
    await page.locator(".quick-input-list .focused", { hasText: label }).waitFor();
    await page.keyboard.press("Enter");
  }

  async function explainByKeys() {
    await runByKeys("Train Doctor: Explain CUDA error");
    await panel.getByRole("button", { name: "Apply", exact: true }).first().waitFor();
    await holds(panel.locator("body"), () => document.hasFocus());
  }

  /** Presses Tab until the control has the focus, and then Enter. */
  async function tabTo(control) {
    const stops = await panel.locator("button, summary").count();
    for (let presses = 0; !(await control.evaluate((element) => element === document.activeElement)); presses++) {
      assert.ok(presses < stops, "the control cannot be reached by keyboard");
      await page.keyboard.press("Tab");
    }
    await page.keyboard.press("Enter");
  }

  it("shows nothing before a run, and then a sample that cannot be applied", async () => {
    await runCommand(page, "Train Doctor: Show a sample failure");
    await panel.getByText("This is a sample failure").waitFor();
    await panel.locator(".fix ins", { hasText: "batch_size: 24" }).waitFor();
    assert.equal(await panel.getByRole("button", { name: /^Apply/ }).count(), 0);
    assert.equal(await getStatusItem(page).count(), 0);
    assert.equal(await page.locator(".pane-header", { hasText: "Training Runs" }).count(), 0);
  });

  it("opens the panel, follows a frame and the evidence, and applies a fix, by mouse", async () => {
    await fail("mouse", "memory");
    await page.locator(".pane-header", { hasText: "Training Runs" }).waitFor();
    await getStatusItem(page).click();
    await panel.getByRole("button", { name: "Apply and rerun" }).first().waitFor();
    await panel.locator("#memory").getByText("GPU, 14.7 GiB").waitFor();

    await panel.locator("#traceback").getByRole("button", { name: "mouse/train.py:12" }).click();
    await getCursor("mouse/train.py", 12);

    await panel.locator("#traceback").getByRole("button", { name: /^log:/ }).first().click();
    await page.locator('.monaco-editor[data-uri^="train-doctor-log"] .view-line', { hasText: "OutOfMemory" }).waitFor();

    await panel.getByRole("button", { name: "Apply", exact: true }).first().click();
    await getEditor("mouse/train.py").getByText(/^16$/).waitFor();
    await panel.locator("#status", { hasText: "Applied: Lower" }).waitFor();
    const saved = readFileSync(path.join(workbench.workspace, "mouse/train.py"), "utf8");
    assert.equal(saved, OUT_OF_MEMORY["train.py"], "Apply leaves saving to the user");
  });

  it("does the same by keyboard", async () => {
    await fail("keys", "memory");
    await explainByKeys();
    await tabTo(panel.locator("#traceback").getByRole("button", { name: "keys/train.py:12" }));
    await getCursor("keys/train.py", 12);

    await runByKeys("View: Close Editors in Other Groups");
    await page.locator("iframe.webview").waitFor({ state: "detached" });
    await explainByKeys();
    await tabTo(panel.getByRole("button", { name: "Apply", exact: true }).first());
    await getEditor("keys/train.py").getByText(/^16$/).waitFor();
    await panel.locator(".fix:focus .tag", { hasText: "Applied" }).waitFor();
    await page.keyboard.press("Tab");
    await holds(panel.locator("body"), () => document.hasFocus() && document.activeElement.textContent === "Rerun");

    await getEditor("keys/train.py").getByText(/^16$/).click();
    await page.keyboard.press("Control+z");
    await panel.locator(".tag", { hasText: "Applied" }).waitFor({ state: "detached" });
    await getStatusItem(page).filter({ hasText: "memory" }).waitFor();
  });

  it("gives an unsafe fix no primary button, and shows what was not confirmed", async () => {
    await fail("unsafe", "memory");
    await getStatusItem(page).click();
    await panel.locator(".fix .tag", { hasText: "Unsafe" }).waitFor();
    await panel.locator(".fix .note", { hasText: "Not confirmed" }).waitFor();
    assert.equal(await panel.locator(".fix", { hasText: "Not confirmed" }).locator(".primary").count(), 0);
    assert.equal(await panel.getByRole("button", { name: "Fix until it runs" }).count(), 0);
  });

  it("shows markup from a log as text", async () => {
    await fail("markup", "ValueError");
    await getStatusItem(page).click();
    await panel.locator("#traceback samp", { hasText: MARKUP }).waitFor();
    assert.equal(await panel.locator("img, a").count(), 0);
    const policy = await panel.locator('meta[http-equiv="Content-Security-Policy"]').getAttribute("content");
    assert.match(policy, /^default-src 'none';/);
  });

  it("announces a failure that has no line, and explains it from there", async () => {
    await fail("unplaced", "hardware");
    await page.locator(".notification-toast").getByRole("button", { name: "Explain" }).click();
    await panel.locator("footer", { hasText: "cuda.hardware" }).waitFor();
  });
});

/** Waits for a condition inside a frame. */
async function holds(locator, condition) {
  const frame = await (await locator.elementHandle()).ownerFrame();
  await frame.waitForFunction(condition);
}
