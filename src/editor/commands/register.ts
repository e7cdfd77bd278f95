import * as vscode from "vscode";
import type { Host } from "../sources/host.ts";
import type { Views } from "../views/register.ts";
import type { CommandName } from "./run-command.ts";

const NAMES: CommandName[] = [
  "explain",
  "applyFix",
  "applyAndRerun",
  "fixUntilItRuns",
  "stopFixing",
  "fixWithChat",
  "dismiss",
  "clear",
  "restartKernel",
  "copyReport",
  "captureStacks",
  "checkEnvironment",
  "showSample",
];

/** Runs at activation, so it only registers ids. The handlers are loaded on first use. */
export function registerCommands({ context, log }: Host, getViews: () => Promise<Views>): void {
  for (const name of NAMES) {
    const handler = async (...values: unknown[]): Promise<void> =>
      (await import("./run-command.ts")).runCommand(name, values, getViews, log);
    context.subscriptions.push(vscode.commands.registerCommand(`trainDoctor.${name}`, handler));
  }
  const invoke = async (): Promise<vscode.LanguageModelToolResult> =>
    (await import("./model-tool.ts")).describeIncidents(await getViews());
  context.subscriptions.push(vscode.lm.registerTool("trainDoctor_getIncidents", { invoke }));
}
