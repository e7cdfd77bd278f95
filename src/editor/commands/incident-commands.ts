import * as vscode from "vscode";
import { renderMarkdownReport } from "../../core/report/markdown.ts";
import { getLocalIdentity } from "../../node/identity.ts";
import { getExplanation } from "../panel/full-diagnosis.ts";
import { requestKernelRestart } from "../rerun/kernel.ts";
import type { Views } from "../views/register.ts";
import { findTargetIncident, resolveTargetIncident } from "./target.ts";

export async function copyReport(views: Views, target: unknown): Promise<void> {
  const tracked = resolveTargetIncident(views, target);
  if (!tracked) return;
  const remedies = await views.runs.getRemedies(tracked);
  await vscode.env.clipboard.writeText(renderMarkdownReport(getExplanation(tracked, remedies), getLocalIdentity()));
  void vscode.window.showInformationMessage(
    "Copied the report. Credentials, addresses, and user and host names were redacted.",
  );
}

export function dismiss(views: Views, target: unknown): void {
  const tracked = resolveTargetIncident(views, target);
  if (!tracked) return;
  if (views.panel.tracked?.id === tracked.id) views.panel.close();
  views.runs.dismiss(tracked);
}

export function clear({ runs, attempts, panel }: Views): void {
  panel.close();
  attempts.clear();
  runs.clear();
}

export async function restartKernel(views: Views, target: unknown): Promise<void> {
  const tracked = findTargetIncident(views, target);
  if (!tracked || (await requestKernelRestart(tracked.run.cell?.notebook))) return;
  void vscode.window.showInformationMessage(
    "Restart the kernel from the notebook's toolbar, then run its cells again.",
  );
}
