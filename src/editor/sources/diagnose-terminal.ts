import * as vscode from "vscode";
import { normalize } from "../../core/workspace/paths.ts";
import type { Host } from "./host.ts";
import { REQUESTED, showResult } from "./request-result.ts";

/** No stable API returns a terminal's text, so it is copied through the clipboard, which is then restored. */
export async function diagnoseTerminal(host: Host, terminal = vscode.window.activeTerminal): Promise<void> {
  if (!terminal) return void vscode.window.showInformationMessage("There is no terminal to diagnose.");
  const { runs } = await host.getServices();
  const { clipboard } = vscode.env;
  const saved = await clipboard.readText();
  let text: string;
  try {
    terminal.show();
    // An empty terminal copies nothing, which would leave the user's own text to be diagnosed.
    await clipboard.writeText("");
    for (const step of ["selectAll", "copySelection", "clearSelection"]) {
      await vscode.commands.executeCommand(`workbench.action.terminal.${step}`);
    }
    text = await clipboard.readText();
  } finally {
    await clipboard.writeText(saved);
  }
  const cwd = terminal.shellIntegration?.cwd;
  const sink = runs.startRun({
    ...REQUESTED,
    source: "text",
    label: `Terminal ${terminal.name}`,
    context: { cwd: cwd && normalize(cwd.fsPath) },
    outputTargets: [`terminal:${await terminal.processId}`],
  });
  await sink.push(text);
  await sink.end();
  await showResult(runs, [sink.run]);
}
