import * as vscode from "vscode";
import { runFixLoop } from "../../service/fix-loop/fix-loop.ts";
import { DEFAULT_MAX_FIXES, type FixLoopResult } from "../../service/fix-loop/model.ts";
import { escapeLinks } from "../common/plain-text.ts";
import { fixLoops, isInRunningLoop, type FixLoopStatus } from "../rerun/fix-loops.ts";
import { canRerun } from "../rerun/rerun.ts";
import { createTerminalRun, TerminalHost } from "./terminal-host.ts";
import type { TrackedIncident } from "../runs/model.ts";
import type { Views } from "../views/register.ts";
import { findTargetIncident } from "./target.ts";

/** Resolves when the loop has stopped. */
export async function fixUntilItRuns(views: Views, target: unknown): Promise<void> {
  const tracked = findTargetIncident(views, target);
  if (!tracked || !canRerun(tracked.run) || isInRunningLoop(tracked.run)) return;
  const { attempts, prompts, panel } = views;
  const status: FixLoopStatus = { controller: new AbortController(), titles: [] };
  const { signal } = status.controller;
  fixLoops.set(tracked.run, status);
  panel.refresh();
  const options = { location: vscode.ProgressLocation.Notification, title: "Train Doctor", cancellable: true };
  const result = await vscode.window.withProgress(options, (progress, token) => {
    token.onCancellationRequested(() => status.controller.abort());
    const host = new TerminalHost(tracked.run, {
      attempts,
      prompts,
      signal,
      onRerun({ title }, run) {
        status.titles.push(title);
        fixLoops.set(run, status);
        progress.report({
          message: escapeLinks(`Fix ${status.titles.length} of at most ${DEFAULT_MAX_FIXES}: ${title}`),
        });
        panel.refresh();
      },
    });
    return runFixLoop(createTerminalRun(tracked.run, tracked), host, { maxFixes: DEFAULT_MAX_FIXES, signal });
  });
  status.result = result;
  panel.refresh();
  void notifyResult(result, result.run.tracked ?? tracked, views);
}

/** The command that is running continues. */
export function stopFixing(views: Views, target: unknown): void {
  const tracked = findTargetIncident(views, target);
  if (tracked) fixLoops.get(tracked.run)?.controller.abort();
}

async function notifyResult(
  { reason, message }: FixLoopResult,
  tracked: TrackedIncident,
  { panel }: Views,
): Promise<void> {
  const text = escapeLinks(message.replaceAll("`", ""));
  const choice = await (reason === "passed"
    ? vscode.window.showInformationMessage(text, "Show Changes")
    : vscode.window.showWarningMessage(`Stopped fixing. ${text}`, "Show Changes"));
  if (choice) panel.show(tracked);
}
