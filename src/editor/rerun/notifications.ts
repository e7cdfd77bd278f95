import * as vscode from "vscode";
import { escapeLinks } from "../common/plain-text.ts";
import { isError } from "../runs/model.ts";
import type { Attempt, AttemptTracker } from "./attempts.ts";

/** Shows the outcome of `attempt` when its rerun ends. */
export function notifyOnOutcome(attempt: Attempt, attempts: AttemptTracker): void {
  const listener = attempts.onDidChange(() => {
    if (attempt.outcome || !attempts.listAttempts().includes(attempt)) listener.dispose();
    void notifyOutcome(attempt);
  });
}

export async function notifyRefusal({ text, command }: NonNullable<Attempt["refusal"]>): Promise<void> {
  if (command === undefined) return void vscode.window.showWarningMessage(text);
  const choice = await vscode.window.showWarningMessage(escapeLinks(`${text} ${command}`), "Copy Command");
  if (choice) await vscode.env.clipboard.writeText(command);
}

async function notifyOutcome({ outcome, run }: Attempt): Promise<void> {
  if (!outcome) return;
  const failure = run && run.incidents.find(isError);
  if (!failure) return void vscode.window.showInformationMessage(outcome.text);
  const text = escapeLinks(outcome.text);
  const choice = await (outcome.type === "located"
    ? vscode.window.showInformationMessage(text, "Explain")
    : vscode.window.showWarningMessage(text, "Explain"));
  if (choice) await vscode.commands.executeCommand("trainDoctor.explain", failure.id);
}
