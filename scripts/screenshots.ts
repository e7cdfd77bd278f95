// Makes docs/images from the packaged extension: screenshots.ts [--theme NAME] [--width PIXELS] [--out DIRECTORY]
import { mkdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import type { Page } from "playwright-core";
import {
  openFile,
  openWorkbench,
  getPanel,
  runCommand,
  getStatusItem,
  typeInNewTerminal,
} from "../test/browser/support/workbench.ts";
import { traceback } from "../test/editor/views/projects.ts";
import { runOrExit, REPOSITORY_ROOT } from "./lib/shell.ts";

const { values } = parseArgs({
  options: {
    theme: { type: "string", default: "Dark Modern" },
    width: { type: "string", default: "1280" },
    out: { type: "string", default: path.join(REPOSITORY_ROOT, "docs/images") },
  },
});

// The walkthrough shows a picture in half of an editor, where a whole window is unreadable. These fit the default width.
const CODE_CLIP = { x: 480, y: 258, width: 640, height: 292 };
const PANEL_CLIP = { x: 666, y: 72, width: 614, height: 700 };

const readExample = (name) => readFileSync(path.join(REPOSITORY_ROOT, "examples", name), "utf8");
const SAMPLE = Object.fromEntries(
  ["train.py", "model.py", "configs/base.yaml"].map((name) => [name, readExample(name)]),
);

const DISTRIBUTED = {
  "ddp.py": `import torch
import torch.distributed as dist


def step(head, features, optimizer):
    loss = head(features.flatten(1)).mean()
    loss.backward()
    optimizer.step()
`,
};
const formatRankTraceback = (rank, snippet, error) =>
  traceback(DISTRIBUTED, [["ddp.py", "step", snippet]], error).replace(/^(?=.)/gm, `[rank${rank}]: `);
const RANKS_LOG = [
  formatRankTraceback(2, "flatten", "RuntimeError: mat1 and mat2 shapes cannot be multiplied (32x900 and 784x10)"),
  ...[0, 1, 3].map((rank) =>
    formatRankTraceback(rank, "backward", "RuntimeError: Connection closed by peer [127.0.0.1]:42400"),
  ),
].join("");

async function main(): Promise<void> {
  runOrExit(process.execPath, ["scripts/package.ts", "--vsix-only"]);
  mkdirSync(values.out, { recursive: true });
  const { page, close } = await openWorkbench({
    name: "segmenter",
    files: { ...SAMPLE, ...DISTRIBUTED, "train.py.replay": readExample("sample.trainlog"), "ddp.py.replay": RANKS_LOG },
    settings: {
      "workbench.colorTheme": values.theme,
      "terminal.integrated.env.linux": { PROMPT_COMMAND: "PS1='$ '" },
      "editor.hover.above": false,
      "files.exclude": { "*.replay": true },
      "breadcrumbs.enabled": false,
    },
    browser: { viewport: { width: Number(values.width), height: 860 } },
  });
  try {
    await takeScreenshots(page);
  } finally {
    await close();
  }
}

async function takeScreenshots(page: Page): Promise<void> {
  const saveScreenshot = async (name, clip) => {
    // Highlighting and animations end with no event. Nothing is asserted here, so a pause will do.
    await page.waitForTimeout(2000);
    await page.screenshot({ path: path.join(values.out, `${name}.png`) });
    await page.screenshot({ path: path.join(values.out, `walkthrough-${name}.png`), clip });
  };
  const squiggle = page.locator(".squiggly-error").first();
  const pointAtSquiggle = async () => {
    const { x, y } = await squiggle.boundingBox();
    await page.mouse.move(x + 40, y + 8, { steps: 5 });
  };

  await openFile(page, "model.py");
  await typeInNewTerminal(page, "python train.py");
  await squiggle.waitFor();
  await page.keyboard.press("Enter");
  await page.locator(".pane-header", { hasText: "Training Runs" }).click();
  await pointAtSquiggle();
  await page.locator(".monaco-hover", { hasText: "Full explanation" }).waitFor();
  await saveScreenshot("hover", CODE_CLIP);

  await page.mouse.down();
  await page.mouse.up();
  await page.keyboard.press("Control+.");
  await page.locator(".action-widget", { hasText: "Lower" }).waitFor();
  await saveScreenshot("quick-fix", CODE_CLIP);
  await page.keyboard.press("Escape");

  await runCommand(page, "View: Toggle Panel Visibility");
  await runCommand(page, "View: Toggle Primary Side Bar Visibility");
  await getStatusItem(page).click();
  await getPanel(page).locator(".fix").first().waitFor();
  await saveScreenshot("explanation", PANEL_CLIP);

  await runCommand(page, "Train Doctor: Clear diagnoses");
  await runCommand(page, "View: Close All Editors");
  await openFile(page, "ddp.py");
  await typeInNewTerminal(page, "python ddp.py");
  await squiggle.waitFor();
  await runCommand(page, "View: Toggle Panel Visibility");
  await getStatusItem(page).click();
  await getPanel(page).locator("#ranks").waitFor();
  await saveScreenshot("ranks", PANEL_CLIP);
}

void main();
