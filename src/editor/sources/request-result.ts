import * as vscode from "vscode";
import { escapeLinks } from "../common/plain-text.ts";
import { isError, type Run } from "../runs/model.ts";
import type { RunStore } from "../runs/store.ts";

/** The flags of every run that the user asked to diagnose. */
export const REQUESTED = { isRequested: true, isReplay: true } as const;

export async function showResult(runs: RunStore, read: Run[], hasUnreadInput = false): Promise<void> {
  const incidents = read.toReversed().flatMap((run) => runs.findFirstIncident(run) ?? []);
  const tracked = incidents.find(isError) ?? incidents[0];
  const mutedKinds = [...new Set(read.flatMap((run) => runs.listMutedKinds(run)))];
  if (tracked) await vscode.commands.executeCommand("trainDoctor.explain", tracked.id);
  else if (mutedKinds.length > 0) showMutedKinds(mutedKinds);
  else if (!hasUnreadInput) void vscode.window.showInformationMessage("Train Doctor found no failure there.");
}

function showMutedKinds(kinds: string[]): void {
  const message = `Train Doctor found ${kinds.join(", ")} there, which the setting trainDoctor.mutedKinds hides.`;
  void vscode.window.showInformationMessage(escapeLinks(message), "Open setting").then((choice) => {
    if (choice) void vscode.commands.executeCommand("workbench.action.openSettings", "trainDoctor.mutedKinds");
  });
}
