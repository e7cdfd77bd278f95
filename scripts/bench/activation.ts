// Reads the installed extension's activation time from VS Code's own list of running extensions.
import { execFileSync } from "node:child_process";
import path from "node:path";
import { openWorkbench, runCommand } from "../../test/browser/support/workbench.ts";
import { printTable } from "./table.ts";

const WINDOW_COUNT = 5;

async function main(): Promise<void> {
  execFileSync(process.execPath, [path.join(import.meta.dirname, "../package.ts")]);
  const rows = [];
  for (let count = 1; count <= WINDOW_COUNT; count += 1) {
    const { page, close } = await openWorkbench();
    try {
      await runCommand(page, "Developer: Show Running Extensions");
      const entries = page.locator(".runtime-extensions-editor .monaco-list-row");
      const readTimes = (found) => found.locator(".activation-time").allInnerTexts();
      const own = entries.filter({ hasText: "Train Doctor" });
      await own.waitFor();
      const others = await readTimes(entries.filter({ hasNotText: "Train Doctor" }));
      const formatTimes = (texts: string[]) => texts.map((text) => /\d+/.exec(text)?.[0]).join(", ");
      rows.push({
        Window: count,
        "Train Doctor, ms": formatTimes(await readTimes(own)),
        "Built-in extensions, ms": formatTimes(others),
      });
    } finally {
      await close();
    }
  }
  printTable(rows);
}

void main();
