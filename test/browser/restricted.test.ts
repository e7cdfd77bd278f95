import assert from "node:assert/strict";
import { OUT_OF_MEMORY } from "../editor/views/projects.ts";
import { openWorkbench, getPanel, getStatusItem, typeInNewTerminal } from "./support/workbench.ts";

describe("Restricted Mode", () => {
  let workbench;
  after(() => workbench?.close());

  it("diagnoses, ignores the directory's settings, and offers to run nothing", async () => {
    const own = JSON.stringify({ "trainDoctor.libraryPaths": ["**"] });
    const settings = {
      "security.workspace.trust.startupPrompt": "never",
      "terminal.integrated.allowInUntrustedWorkspace": true,
    };
    workbench = await openWorkbench({
      files: { ...OUT_OF_MEMORY, ".vscode/settings.json": own },
      settings,
      trust: true,
    });
    const { page } = workbench;
    await page.locator(".statusbar-item", { hasText: "Restricted Mode" }).waitFor();
    await typeInNewTerminal(page, "python train.py");
    await getStatusItem(page).filter({ hasText: "memory" }).click();
    const panel = getPanel(page);
    await panel.getByRole("button", { name: "Apply", exact: true }).first().waitFor();
    assert.equal(await panel.getByRole("button", { name: /rerun/i }).count(), 0);

    await page.locator(".command-center-center").first().click();
    await page.locator(".quick-input-box input").fill(">Train Doctor: ");
    await page.locator(".quick-input-list").getByText("Train Doctor: Explain CUDA error").waitFor();
    assert.equal(await page.locator(".quick-input-list").getByText("Check GPU environment").count(), 0);
  });
});
