import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { createSimulatedProject, SIMULATED_ENV } from "../support/simulated-torch.ts";
import { getPanel, getStatusItem, openWorkbench } from "./support/workbench.ts";

describe("the panel's buttons for a whole repair", () => {
  let workbench;
  before(async () => {
    workbench = await openWorkbench({
      files: createSimulatedProject("allocate(size, 6)", 'raise ValueError("no labels")'),
      settings: { "terminal.integrated.env.linux": SIMULATED_ENV, "chat.disableAIFeatures": false },
    });
  });
  after(() => workbench?.close());

  it("fix an oversized batch with one click, and pass the next failure to the chat", async () => {
    const { page, workspace } = workbench;
    const panel = getPanel(page);
    // The chat replaces the command center, which the palette helpers click.
    await page.locator(".explorer-item", { hasText: "train.py" }).click();
    await page.locator(".view-line", { hasText: "argparse" }).first().click();
    await page.keyboard.press("Control+Backquote");
    const terminal = page.locator(".terminal-wrapper.active");
    await terminal.locator(".terminal-command-decoration").first().waitFor({ state: "attached" });
    await terminal.locator("textarea").focus();
    await page.keyboard.type("python train.py\n");
    await page.locator(".squiggly-info").waitFor();
    await getStatusItem(page).click();
    await panel.getByRole("button", { name: "Fix until it runs" }).click();
    await panel.locator("#fix-loop ins", { hasText: /default=[1-6]\)/ }).waitFor();
    assert.equal(await panel.locator("#fix-loop ins").count(), 1);
    assert.match(readFileSync(path.join(workspace, "train.py"), "utf8"), /default=[1-6]\)/);

    await panel.getByRole("button", { name: "Fix with chat" }).click();
    await page.locator(".interactive-input-part .view-line").filter({ hasText: /\w/ }).first().waitFor();
    assert.equal(await page.locator(".interactive-request").count(), 0, "nothing is sent");
  });
});
