import * as vscode from "vscode";
import type { Remedy } from "../../core/remedies/model/remedy.ts";
import { canBePreferred } from "../../service/rerun-safety.ts";
import { toUri } from "../common/documents.ts";
import type { Run, TrackedIncident } from "../runs/model.ts";
import type { AttemptTracker } from "./attempts.ts";
import { buildRerunCommand, canRerun, resolveProbe } from "./rerun.ts";

/** A remedy, with what the user can do about it now. */
export interface RemedyViewModel {
  remedy: Remedy;
  canApply: boolean;
  canRerun: boolean;
  isApplied: boolean;
  wasIneffective: boolean;
  /** It is the default choice. At most one remedy is, and only a safe one. */
  isPreferred: boolean;
  /** The changed command, for a remedy that edits nothing. */
  command?: string;
}

/** Returns the applied remedies of `tracked`, and then those for the current buffers. */
export async function getRemedyViews(tracked: TrackedIncident, attempts: AttemptTracker): Promise<RemedyViewModel[]> {
  const remedies = (await attempts.runs.getRemedies(tracked)).filter(
    ({ rerun }) => vscode.workspace.isTrusted || !rerun?.inspect,
  );
  const applied = attempts
    .findByIncident(tracked)
    .map(({ remedy }) => remedy)
    .filter(({ edits }) => edits.length > 0);
  const ineffective = attempts.findByRerun(tracked.run).filter(({ outcome }) => outcome?.type === "same");
  const createView = async (remedy: Remedy): Promise<RemedyViewModel> => {
    const isApplied = applied.includes(remedy);
    const canApply =
      !isApplied && remedy.edits.length > 0 && remedy.edits.every(({ file }) => isInWorkspace(toUri(file)));
    return {
      remedy,
      canApply,
      canRerun: canRerun(tracked.run, remedy) && (canApply || isApplied || remedy.rerun !== undefined),
      isApplied,
      wasIneffective: ineffective.some((attempt) => attempt.remedy.attemptKey === remedy.attemptKey),
      isPreferred: false,
      command: await getDisplayedCommand(tracked.run, remedy),
    };
  };
  const unapplied = remedies.filter(({ key }) => !applied.some((remedy) => remedy.key === key));
  const remedyViews = await Promise.all([...applied.reverse(), ...unapplied].map(createView));
  const preferred = remedyViews.find((view) => isUsable(view) && canBePreferred(view.remedy));
  if (preferred) preferred.isPreferred = true;
  return remedyViews;
}

/** An inspection's command is shown only if no click can run it, since it needs the probe to be installed. */
async function getDisplayedCommand(run: Run, remedy: Remedy): Promise<string | undefined> {
  if (!remedy.rerun || (remedy.rerun.inspect && canRerun(run, remedy))) return undefined;
  const resolved = await resolveProbe(remedy).catch(() => undefined);
  return resolved && buildRerunCommand(run, resolved);
}

function isUsable({ canApply, canRerun, command, wasIneffective }: RemedyViewModel): boolean {
  return (canApply || canRerun || command !== undefined) && !wasIneffective;
}

/** Returns the editor command that applies or reruns the remedy, if there is one. */
export function getRemedyCommand(view: RemedyViewModel, tracked: TrackedIncident): vscode.Command | undefined {
  const { remedy, canApply, canRerun } = view;
  if (!canApply && !canRerun) return undefined;
  const command = canApply ? "trainDoctor.applyFix" : "trainDoctor.applyAndRerun";
  // A click that starts a command must say so.
  const title = canApply || remedy.title.startsWith("Rerun") ? remedy.title : `Rerun: ${remedy.title}`;
  const suffix = remedy.rerun?.inspect && tracked.run.cell ? " (restarts the kernel)" : "";
  return { command, title: title + suffix, arguments: [tracked.id, remedy.key] };
}

export function needsKernelRestart({ run, diagnosis }: TrackedIncident): boolean {
  // A failure of `!python train.py` was in another process, and has no frame in a cell.
  const inKernel =
    run.context.command === undefined ||
    diagnosis.incident.stacks.some(({ frames }) => frames.some(({ cell }) => cell));
  return run.source === "notebook" && inKernel && diagnosis.incident.reading.sticky === true;
}

function isInWorkspace(uri: vscode.Uri | undefined): boolean {
  return uri !== undefined && (uri.scheme === "vscode-notebook-cell" || !!vscode.workspace.getWorkspaceFolder(uri));
}
