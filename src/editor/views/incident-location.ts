import type * as vscode from "vscode";
import { isSameUri, sharesLine } from "../common/locations.ts";
import type { TrackedIncident } from "../runs/model.ts";

export function isOnLine({ location }: TrackedIncident, uri: vscode.Uri, range: vscode.Range): boolean {
  return location !== undefined && isSameUri(location.uri, uri) && sharesLine(location.range, range);
}

export function formatLocation({ diagnosis }: TrackedIncident): string | undefined {
  const { location } = diagnosis.placement;
  return location && `${location.label}:${location.start.line}`;
}
