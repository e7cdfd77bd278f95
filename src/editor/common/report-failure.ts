import * as vscode from "vscode";
import { escapeLinks } from "./plain-text.ts";

/** Reports a failed user action: the message in a notification, and the stack in `log`. */
export function reportFailure(error: unknown, log: vscode.LogOutputChannel): void {
  log.error(error instanceof Error ? error : String(error));
  const reason = error instanceof Error ? error.message : String(error);
  void vscode.window.showErrorMessage(escapeLinks(`Train Doctor could not do that: ${reason}`));
}
