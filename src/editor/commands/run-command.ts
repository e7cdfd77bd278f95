import type * as vscode from "vscode";
import { reportFailure } from "../common/report-failure.ts";
import type { Views } from "../views/register.ts";
import { applyAndRerun, applyFix } from "./apply-fix.ts";
import { captureStacks } from "./capture-stacks.ts";
import { checkEnvironment } from "./check-environment.ts";
import { explain, showSample } from "./explain.ts";
import { fixUntilItRuns, stopFixing } from "./fix-until-it-runs.ts";
import { fixWithChat } from "./fix-with-chat.ts";
import { clear, copyReport, dismiss, restartKernel } from "./incident-commands.ts";

const COMMANDS = {
  explain,
  applyFix,
  applyAndRerun,
  fixUntilItRuns,
  stopFixing,
  fixWithChat,
  dismiss,
  clear,
  restartKernel,
  copyReport,
  captureStacks,
  checkEnvironment,
  showSample,
};

export type CommandName = keyof typeof COMMANDS;

/** Any extension or link can call a command, so each takes its arguments as `unknown`. */
export async function runCommand(
  name: CommandName,
  values: unknown[],
  getViews: () => Promise<Views>,
  log: vscode.LogOutputChannel,
): Promise<void> {
  const command: (views: Views, ...values: unknown[]) => Promise<void> | void = COMMANDS[name];
  try {
    await command(await getViews(), ...values);
  } catch (error) {
    reportFailure(error, log);
  }
}
