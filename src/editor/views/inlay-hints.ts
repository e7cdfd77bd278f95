import * as vscode from "vscode";
import { findTensorHints } from "../../core/report/tensor-hints.ts";
import { toPath } from "../common/documents.ts";
import { SOURCE_DOCUMENTS } from "../common/locations.ts";
import type { TrackedIncident } from "../runs/model.ts";
import type { RunStore } from "../runs/store.ts";

/** Shows the shape, dtype and device of the tensors in an inspected failure, for as long as its diagnostic is shown. */
export function registerInlayHints(runs: RunStore): vscode.Disposable {
  const listInspected = (): TrackedIncident[] =>
    runs.listActiveIncidents().filter(({ diagnosis }) => diagnosis.incident.records);
  const changed = new vscode.EventEmitter<void>();
  let hadInspected = false;
  // The event makes VS Code query every provider again, so runs without inspection do not fire it.
  const listener = runs.onDidChange(() => {
    const hasInspected = listInspected().length > 0;
    if (hasInspected || hadInspected) changed.fire();
    hadInspected = hasInspected;
  });
  const provider = vscode.languages.registerInlayHintsProvider(SOURCE_DOCUMENTS, {
    onDidChangeInlayHints: changed.event,
    provideInlayHints: (document, range) =>
      createInlayHints(listInspected(), document).filter(({ position }) => range.contains(position)),
  });
  return vscode.Disposable.from(changed, listener, provider);
}

/** Where several `incidents` have a hint at one position, the first one's is used. */
function createInlayHints(incidents: TrackedIncident[], document: vscode.TextDocument): vscode.InlayHint[] {
  const file = toPath(document.uri);
  if (file === undefined) return [];
  const getLine = (line: number): string | undefined =>
    line >= 1 && line <= document.lineCount ? document.lineAt(line - 1).text : undefined;
  const hints = incidents.flatMap(({ diagnosis }) => findTensorHints(diagnosis, file, getLine));
  const distinct = new Map(hints.reverse().map((hint) => [`${hint.line}:${hint.column}`, hint]));
  return [...distinct.values()].map(({ line, column, label, tooltip }) => {
    const hint = new vscode.InlayHint(new vscode.Position(line - 1, column - 1), label, vscode.InlayHintKind.Type);
    hint.tooltip = tooltip;
    return hint;
  });
}
