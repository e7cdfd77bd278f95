import * as vscode from "vscode";
import { truncateText } from "../../core/text/text.ts";
import { escapeIcons } from "../common/plain-text.ts";
import type { AttemptTracker } from "../rerun/attempts.ts";
import { canCaptureStacks, isError } from "../runs/model.ts";
import type { RunStore } from "../runs/store.ts";
import { formatLocation } from "./incident-location.ts";

const MAX_TEXT_LENGTH = 44;

interface Status {
  icon: string;
  text: string;
  tooltip: string;
  command?: vscode.Command;
}

export function registerStatusItem(runs: RunStore, attempts: AttemptTracker): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("trainDoctor.status", vscode.StatusBarAlignment.Left);
  item.name = "Train Doctor";
  const update = (): void => {
    const status = getStatus(runs, attempts);
    if (!status) return item.hide();
    item.text = `$(${status.icon}) ${escapeIcons(status.text)}`.trim();
    item.tooltip = `Train Doctor: ${status.tooltip}`;
    item.accessibilityInformation = { label: item.tooltip };
    item.command = status.command ?? "trainDoctor.runs.focus";
    item.show();
  };
  update();
  return vscode.Disposable.from(item, runs.onDidChange(update), attempts.onDidChange(update));
}

function getStatus(runs: RunStore, attempts: AttemptTracker): Status | undefined {
  const stalled = runs.listRuns().find((run) => run.isStalled && !run.incidents.some(({ isActive }) => isActive));
  if (stalled) {
    const status = { icon: "watch", text: "Stalled", tooltip: `${stalled.label} has been silent for unusually long.` };
    if (!canCaptureStacks(stalled)) return status;
    const command = { command: "trainDoctor.captureStacks", title: "Capture stacks", arguments: [stalled.id] };
    return { ...status, text: "Stalled: Capture stacks", command };
  }
  const incidents = runs.listActiveIncidents();
  const tracked = incidents.find(isError) ?? incidents[0];
  if (tracked) {
    const { severity, reading } = tracked.diagnosis.incident;
    return {
      icon: severity,
      text: shortenTitle(reading.title) + (incidents.length > 1 ? ` (+${incidents.length - 1})` : ""),
      tooltip: `${reading.title}, in ${formatLocation(tracked) ?? tracked.run.label}. Click to explain.`,
      command: { command: "trainDoctor.explain", title: "Explain", arguments: [tracked.id] },
    };
  }
  const [latest] = runs.listRuns();
  if (!latest) return undefined;
  const [attempt] = attempts.findByRerun(latest);
  if (attempt?.outcome?.type === "passed") return { icon: "pass", text: "Rerun passed", tooltip: attempt.outcome.text };
  return { icon: "pulse", text: "", tooltip: latest.isLive ? `watching ${latest.label}` : "no open failure" };
}

/** A long title often has the failure's name before its colon, and statistics after it. */
function shortenTitle(title: string): string {
  const colon = title.lastIndexOf(": ", MAX_TEXT_LENGTH);
  return title.length > MAX_TEXT_LENGTH && colon > 0 ? title.slice(0, colon) : truncateText(title, MAX_TEXT_LENGTH);
}
