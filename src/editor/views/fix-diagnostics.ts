import * as vscode from "vscode";
import { findFixLocation } from "../../core/report/fix-location.ts";
import { toUri } from "../common/documents.ts";
import { toRange } from "../common/locations.ts";
import { isError, type TrackedIncident } from "../runs/model.ts";
import type { RunStore } from "../runs/store.ts";
import { createPublisher, type DiagnosticEntry } from "./diagnostics.ts";

/** Only this many recent incidents are shown at the lines that their fixes change. */
export const MAX_DEFINITION_INCIDENTS = 5;
/** Remedies are computed after this long without a change, so that neither an error nor typing waits for them. */
const COMPUTE_DELAY_MS = 300;

/** Shows an Information diagnostic on the line to change, for each active error on another line. */
export function registerFixDiagnostics(runs: RunStore): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection("Train Doctor fixes");
  const publish = createPublisher(collection);
  /** An entry is kept while its remedies are being recomputed, so that it does not flicker. */
  const entries = new WeakMap<TrackedIncident, DiagnosticEntry | undefined>();
  let timer: NodeJS.Timeout | undefined;
  const update = (): void => {
    const errors = runs.listActiveIncidents().slice(0, MAX_DEFINITION_INCIDENTS).filter(isError);
    for (const tracked of errors) if (tracked.diagnosis.remedies) entries.set(tracked, createFixDiagnostic(tracked));
    publish(errors.map((tracked) => entries.get(tracked)).filter((entry) => entry !== undefined));
    clearTimeout(timer);
    const pending = errors.find(({ diagnosis }) => !diagnosis.remedies);
    // `getRemedies` never rejects, and its change event calls `update` again.
    if (pending) timer = setTimeout(() => void runs.getRemedies(pending), COMPUTE_DELAY_MS);
  };
  return vscode.Disposable.from(collection, runs.onDidChange(update), { dispose: () => clearTimeout(timer) });
}

export function createFixDiagnostic({ diagnosis, location }: TrackedIncident): DiagnosticEntry | undefined {
  const fixLocation = findFixLocation(diagnosis);
  const uri = fixLocation && toUri(fixLocation.file);
  if (!fixLocation || !uri) return undefined;
  const { kind, reading } = diagnosis.incident;
  const message = `To fix the failed run: ${fixLocation.remedy.title}`;
  const diagnostic = new vscode.Diagnostic(toRange(fixLocation), message, vscode.DiagnosticSeverity.Information);
  diagnostic.source = "Train Doctor";
  diagnostic.code = kind;
  diagnostic.relatedInformation = location && [new vscode.DiagnosticRelatedInformation(location, reading.title)];
  return { uri, diagnostic };
}
