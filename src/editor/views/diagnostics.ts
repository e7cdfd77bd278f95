import * as vscode from "vscode";
import { buildExplanation } from "../../core/report/explanation.ts";
import { toUri } from "../common/documents.ts";
import { toRange } from "../common/locations.ts";
import type { TrackedIncident } from "../runs/model.ts";
import type { RunStore } from "../runs/store.ts";

export interface DiagnosticEntry {
  uri: vscode.Uri;
  diagnostic: vscode.Diagnostic;
}

export function registerDiagnostics(runs: RunStore): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection("Train Doctor");
  const publish = createPublisher(collection);
  const createEntries = (tracked: TrackedIncident): DiagnosticEntry[] =>
    tracked.location
      ? [{ uri: tracked.location.uri, diagnostic: createDiagnostic(tracked, tracked.location.range) }]
      : [];
  const update = (): void => publish(runs.listActiveIncidents().flatMap(createEntries));
  update();
  return vscode.Disposable.from(collection, runs.onDidChange(update));
}

/** Returns a function that replaces the contents of `collection`. */
export function createPublisher(collection: vscode.DiagnosticCollection): (entries: DiagnosticEntry[]) => void {
  let published = "[]";
  return (entries) => {
    // Publishing closes an open light-bulb menu, so a change elsewhere must not publish the same incidents again.
    const summary = JSON.stringify(entries.map(({ uri, diagnostic }) => [uri.toString(), { ...diagnostic }]));
    if (summary === published) return;
    published = summary;
    const cleared = [...collection].map(([uri]): [vscode.Uri, undefined] => [uri, undefined]);
    const added = entries.map(({ uri, diagnostic }): [vscode.Uri, vscode.Diagnostic[]] => [uri, [diagnostic]]);
    collection.set([...cleared, ...added]);
  };
}

export function createDiagnostic(tracked: TrackedIncident, range: vscode.Range): vscode.Diagnostic {
  const { title, kind, severity, related } = buildExplanation(tracked.diagnosis);
  const level = severity === "error" ? vscode.DiagnosticSeverity.Error : vscode.DiagnosticSeverity.Warning;
  const diagnostic = new vscode.Diagnostic(range, title, level);
  diagnostic.source = "Train Doctor";
  diagnostic.code = kind;
  diagnostic.relatedInformation = related.flatMap((entry) => {
    const uri = toUri(entry.file);
    if (!uri) return [];
    return new vscode.DiagnosticRelatedInformation(new vscode.Location(uri, toRange(entry)), entry.message);
  });
  return diagnostic;
}
