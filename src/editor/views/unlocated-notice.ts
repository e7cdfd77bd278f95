import * as vscode from "vscode";
import { escapeLinks } from "../common/plain-text.ts";
import type { Run, TrackedIncident } from "../runs/model.ts";
import type { RunStore } from "../runs/store.ts";

/** In a live run, a symptom without a line is often followed by its cause, which has one. */
const NOTIFICATION_DELAY_MS = 3000;

/** Notifies the user, once for each run, of a failure that has no location. */
export function registerUnlocatedNotices(runs: RunStore): vscode.Disposable {
  const notified = new WeakSet<Run>();
  let timer: NodeJS.Timeout | undefined;
  const isPending = ({ run, location, diagnosis }: TrackedIncident): boolean =>
    !location && diagnosis.incident.severity === "error" && !run.isRequested && !run.isRestored && !notified.has(run);

  const notifyPending = (): void => {
    timer = undefined;
    const pending = runs.listActiveIncidents().filter(isPending);
    for (const { run } of pending) notified.add(run);
    if (pending[0]) void notify(pending[0], new Set(pending.map(({ run }) => run)).size - 1);
  };
  const listener = runs.onDidChange(() => {
    if (runs.listActiveIncidents().some(isPending)) timer ??= setTimeout(notifyPending, NOTIFICATION_DELAY_MS);
  });
  return vscode.Disposable.from(listener, { dispose: () => clearTimeout(timer) });
}

async function notify(tracked: TrackedIncident, otherRunCount: number): Promise<void> {
  const settings = vscode.workspace.getConfiguration("trainDoctor");
  if (!settings.get("notifications", true)) return;
  const more = otherRunCount === 0 ? "" : ` (and ${otherRunCount} more in Training Runs)`;
  const message = escapeLinks(`${tracked.run.label}: ${tracked.diagnosis.incident.reading.title}${more}`);
  const choice = await vscode.window.showErrorMessage(message, "Explain", "Don't Show Again");
  if (choice === "Explain") await vscode.commands.executeCommand("trainDoctor.explain", tracked.id);
  else if (choice) await settings.update("notifications", false, vscode.ConfigurationTarget.Global);
}
