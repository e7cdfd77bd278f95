import * as vscode from "vscode";
import { toUri } from "../common/documents.ts";
import { revealLocation, toRange } from "../common/locations.ts";
import type { Attempt } from "../rerun/attempts.ts";
import { confirmCheckpointRisk } from "../rerun/confirm-checkpoint.ts";
import { notifyOnOutcome, notifyRefusal } from "../rerun/notifications.ts";
import { getRemedyViews, type RemedyViewModel } from "../rerun/remedy-views.ts";
import { startRerun } from "../rerun/rerun.ts";
import type { TrackedIncident } from "../runs/model.ts";
import type { Views } from "../views/register.ts";
import { editBuffers, saveFiles } from "./edit-buffers.ts";
import { findTargetIncident } from "./target.ts";

/** A double click must not apply or run anything twice. */
const inProgress = new WeakSet<TrackedIncident>();

export function applyFix(views: Views, target: unknown, key: unknown): Promise<void> {
  return runWithRemedy(views, target, key, async (tracked, remedyView) => {
    if (remedyView.canApply) await applyRemedy(views, tracked, remedyView);
  });
}

/** Resolves once the command has started. Its result is announced when it ends. */
export function applyAndRerun(views: Views, target: unknown, key: unknown): Promise<void> {
  return runWithRemedy(views, target, key, async (tracked, remedyView) => {
    const { runs, attempts, prompts } = views;
    const { remedy } = remedyView;
    if (!remedyView.canApply && !remedyView.isApplied && !remedy.rerun) return;
    if (!(await confirmCheckpointRisk(tracked, remedy, runs))) return;
    const previousAttempts = attempts.findByIncident(tracked);
    const diagnosis = previousAttempts[0]?.diagnosis ?? structuredClone(tracked.diagnosis);
    const edits = previousAttempts.find((previous) => previous.remedy === remedy)?.edits;
    const attempt = remedyView.canApply
      ? await applyRemedy(views, tracked, remedyView)
      : attempts.add({ tracked, diagnosis, remedy, edits });
    await saveFiles(attempts.findByIncident(tracked).flatMap(({ remedy: { edits } }) => edits.map(({ file }) => file)));
    const result = await startRerun(tracked.run, remedy, runs, prompts);
    if ("run" in result) {
      attempts.assignRerun(attempt, result.run);
      notifyOnOutcome(attempt, attempts);
    } else {
      const { text, command } = result.refusal;
      const refusal = { text: command === undefined ? text : `${text} Run this yourself:`, command };
      attempts.setRefusal(attempt, refusal);
      void notifyRefusal(refusal);
    }
  });
}

async function runWithRemedy(
  views: Views,
  target: unknown,
  key: unknown,
  action: (tracked: TrackedIncident, remedyView: RemedyViewModel) => Promise<void>,
): Promise<void> {
  const tracked = findTargetIncident(views, target);
  if (!tracked || inProgress.has(tracked)) return;
  inProgress.add(tracked);
  try {
    const remedyView = (await getRemedyViews(tracked, views.attempts)).find(({ remedy }) => remedy.key === key);
    if (remedyView) await action(tracked, remedyView);
    else void vscode.window.showInformationMessage("That fix no longer applies, so nothing was changed.");
  } finally {
    inProgress.delete(tracked);
  }
}

async function applyRemedy(
  { attempts, panel }: Views,
  tracked: TrackedIncident,
  { remedy }: RemedyViewModel,
): Promise<Attempt> {
  const diagnosis = structuredClone(tracked.diagnosis);
  const edits = await editBuffers(remedy);
  const attempt = attempts.add({ tracked, diagnosis, remedy, edits });
  const change = remedy.edits.find(({ file }) => file === remedy.setting?.file) ?? remedy.edits[0];
  const uri = change && toUri(change.file);
  if (change && uri) await revealLocation(uri, toRange(change).start, panel.otherColumn, panel.isActive);
  return attempt;
}
