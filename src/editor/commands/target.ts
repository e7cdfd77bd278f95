import * as vscode from "vscode";
import { isError, type TrackedIncident } from "../runs/model.ts";
import { isOnLine } from "../views/incident-location.ts";
import type { Views } from "../views/register.ts";

/** Links pass an incident's id, the runs view passes the incident, and other menus pass unrelated values. */
export function getTargetId(target: unknown): string | undefined {
  const id =
    typeof target === "object" && target !== null && "diagnosis" in target && "id" in target ? target.id : target;
  return typeof id === "string" ? id : undefined;
}

/** Notifies the user if the incident no longer exists. */
export function findTargetIncident({ runs, panel }: Views, target: unknown): TrackedIncident | undefined {
  const id = getTargetId(target);
  const tracked =
    id === undefined ? undefined : (runs.findIncident(id) ?? (panel.tracked?.id === id ? panel.tracked : undefined));
  if (!tracked) void vscode.window.showInformationMessage("Train Doctor no longer has that failure.");
  return tracked;
}

export function findIncidentAtCursor({ runs }: Views): TrackedIncident | undefined {
  const editor = vscode.window.activeTextEditor;
  return (
    editor && runs.listActiveIncidents().find((tracked) => isOnLine(tracked, editor.document.uri, editor.selection))
  );
}

/** Returns an inactive incident only if there is no active one. */
export function findLatestIncident({ runs }: Views): TrackedIncident | undefined {
  const incidents = [...runs.listActiveIncidents(), ...runs.listRuns().flatMap((run) => run.incidents)];
  return runs.listActiveIncidents().find(isError) ?? incidents[0];
}

/** Returns the incident that `target` names, or else the one at the cursor, the one in the panel, or the latest. */
export function resolveTargetIncident(views: Views, target: unknown): TrackedIncident | undefined {
  if (getTargetId(target) !== undefined) return findTargetIncident(views, target);
  const tracked = findIncidentAtCursor(views) ?? views.panel.tracked ?? findLatestIncident(views);
  if (!tracked) void vscode.window.showInformationMessage("Train Doctor has seen no failure yet.");
  return tracked;
}
