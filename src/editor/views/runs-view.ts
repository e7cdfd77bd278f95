import * as vscode from "vscode";
import { buildExplanation } from "../../core/report/explanation.ts";
import type { Outcome } from "../../service/outcome.ts";
import type { AttemptTracker } from "../rerun/attempts.ts";
import { canCaptureStacks, isError, type Run, type TrackedIncident } from "../runs/model.ts";
import { getRunCompletion } from "../runs/records.ts";
import type { RunStore } from "../runs/store.ts";
import { formatLocation } from "./incident-location.ts";

const RESULTS: Record<Outcome["type"], string | undefined> = {
  passed: "passed after the fix",
  located: "found the failing line",
  submitted: "submitted",
  same: "failed in the same way",
  different: "failed differently",
  unknown: undefined,
};

/** The list of recent runs. It is hidden until there is one. */
export function registerRunsView(runs: RunStore, attempts: AttemptTracker): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  const view = vscode.window.createTreeView<Run | TrackedIncident>("trainDoctor.runs", {
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getChildren: (parent) => [...(!parent ? runs.listRuns() : "incidents" in parent ? parent.incidents : [])],
      getTreeItem: (node) =>
        "incidents" in node ? createRunItem(node, attempts.findByRerun(node)[0]?.outcome) : createIncidentItem(node),
    },
  });
  let hadRuns = false;
  const update = (): void => {
    const hasRuns = runs.listRuns().length > 0;
    if (hasRuns !== hadRuns) void vscode.commands.executeCommand("setContext", "trainDoctor.hasRuns", hasRuns);
    hadRuns = hasRuns;
    changed.fire();
  };
  update();
  return vscode.Disposable.from(view, changed, runs.onDidChange(update), attempts.onDidChange(update));
}

function createRunItem(run: Run, outcome: Outcome | undefined): vscode.TreeItem {
  const { None, Expanded } = vscode.TreeItemCollapsibleState;
  const item = new vscode.TreeItem(run.label, run.incidents.length > 0 ? Expanded : None);
  const [state, icon, color] = describeState(run);
  const started = new Date(run.startedAt);
  const isToday = started.toDateString() === new Date().toDateString();
  const time = started.toLocaleString(vscode.env.language, isToday ? { timeStyle: "short" } : { dateStyle: "medium" });
  // VS Code remembers by id that an item was not expanded, so a run that gains a failure needs a new one.
  item.id = `${run.incidents.length > 0 ? "failed" : "run"} ${run.id}`;
  item.description = `${(outcome && RESULTS[outcome.type]) ?? state} · ${time}`;
  if (canCaptureStacks(run)) item.contextValue = run.isStalled ? "stalledRun" : "liveRun";
  item.tooltip = [run.label, run.context.cwd, item.description, ...run.limitWarnings].filter(Boolean).join("\n");
  item.iconPath = new vscode.ThemeIcon(icon, color === undefined ? undefined : new vscode.ThemeColor(color));
  return item;
}

function describeState(run: Run): [state: string, icon: string, colour?: string] {
  const { exitCode } = run.context;
  if (run.incidents.find(isError)) return ["failed", "close", "testing.iconFailed"];
  if (run.isStalled) return ["stalled", "watch"];
  if (run.isLive) return ["watching", "pulse"];
  const { state } = getRunCompletion(run);
  if (state === "finished") return ["passed", "check", "testing.iconPassed"];
  if (state !== "unknown") return ["submitted", "send"];
  if (run.wasInterrupted) return ["interrupted", "primitive-square"];
  return [exitCode ? `ended with status ${exitCode}` : "ended, result unknown", "primitive-square"];
}

function createIncidentItem(tracked: TrackedIncident): vscode.TreeItem {
  const { title, verdict, severity } = buildExplanation(tracked.diagnosis);
  const item = new vscode.TreeItem(title);
  const color = severity === "error" ? "problemsErrorIcon.foreground" : "problemsWarningIcon.foreground";
  item.id = tracked.id;
  item.description = formatLocation(tracked);
  item.tooltip = [title, item.description, verdict.replaceAll("`", "")].filter(Boolean).join("\n");
  item.iconPath = new vscode.ThemeIcon(
    severity,
    new vscode.ThemeColor(tracked.isActive ? color : "disabledForeground"),
  );
  item.contextValue = "incident";
  item.command = { command: "trainDoctor.explain", title: "Explain", arguments: [tracked.id] };
  return item;
}
