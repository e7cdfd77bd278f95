import * as vscode from "vscode";
import { splitLines } from "../../core/text/text.ts";
import { isCell } from "../../core/workspace/paths.ts";
import { createDiskWorkspace } from "../../node/disk-workspace.ts";
import { findDocument, getWorkspaceRoots, recordEdit, toPath } from "../common/documents.ts";
import type { IncidentRecord } from "./records.ts";
import type { RemedyCache } from "./remedy-cache.ts";
import { trackEdits, type ChangedFile, type LineChange } from "./track-edits.ts";

/** Logs are written all the time, and no remedy depends on them. */
const LOG_FILE_PATTERN = /\.(?:log|out|err|txt|csv|jsonl)$/i;

/** Keeps incidents on their lines as files change, in the editor or on disk. */
export class EditWatcher implements vscode.Disposable {
  private readonly getIncidents: () => IncidentRecord[];
  private readonly remedyCache: RemedyCache;
  private readonly onChange: () => void;
  private disk?: vscode.Disposable;
  private readonly listeners = vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument((event) => this.handleEdit(event)),
    vscode.workspace.onDidOpenTextDocument((document) => this.handleOpen(document)),
    vscode.workspace.onDidCloseTextDocument((document) => void this.handleDiskChange(document.uri)),
  );

  constructor(incidents: () => IncidentRecord[], remedyCache: RemedyCache, changed: () => void) {
    this.getIncidents = incidents;
    this.remedyCache = remedyCache;
    this.onChange = changed;
  }

  /** Relocates `incidents` in files that may have changed without an event. Cells wait until their notebook opens. */
  async verify(incidents: readonly IncidentRecord[]): Promise<void> {
    for (const path of listFiles(incidents)) {
      if (!findDocument(path) && !isCell(path)) await this.readDisk(path, incidents);
    }
    this.verifyOpen(incidents);
  }

  verifyOpen(incidents: readonly IncidentRecord[]): void {
    for (const path of listFiles(incidents)) {
      const document = findDocument(path);
      if (document) updateLocations(incidents, createChangedFile(path, document));
    }
  }

  /** The watcher shares the editor's own for the workspace, so it costs only its events. */
  watchDisk(isEnabled: boolean): void {
    if (isEnabled === (this.disk !== undefined)) return;
    this.disk?.dispose();
    this.disk = undefined;
    if (!isEnabled) return;
    const watcher = vscode.workspace.createFileSystemWatcher("**/*");
    const events = [watcher.onDidChange, watcher.onDidCreate, watcher.onDidDelete];
    this.disk = vscode.Disposable.from(
      watcher,
      ...events.map((event) => event((uri) => void this.handleDiskChange(uri))),
    );
  }

  dispose(): void {
    this.listeners.dispose();
    this.disk?.dispose();
  }

  private handleEdit({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    const path = toPath(document.uri);
    if (path === undefined || contentChanges.length === 0) return;
    if (!LOG_FILE_PATTERN.test(path)) recordEdit(document);
    const incidents = this.getIncidents();
    const outdated = !LOG_FILE_PATTERN.test(path) && this.remedyCache.invalidate(incidents);
    const moved =
      incidents.some((tracked) => hasLocationInFile(tracked, path)) &&
      updateLocations(incidents, createChangedFile(path, document, contentChanges));
    if (outdated || moved) this.onChange();
  }

  private handleOpen(document: vscode.TextDocument): void {
    const path = toPath(document.uri);
    if (path === undefined) return;
    const incidents = this.getIncidents();
    // The file may have changed on disk unseen since its edits were computed.
    const outdated =
      incidents.some((tracked) => hasEditInFile(tracked, path)) && this.remedyCache.invalidate(incidents);
    // A restored incident in a cell gets its document only now.
    const found = document.uri.scheme !== "file" && incidents.some((tracked) => hasLocationInFile(tracked, path));
    if (updateLocations(incidents, createChangedFile(path, document)) || outdated || found) this.onChange();
  }

  private async handleDiskChange(uri: vscode.Uri): Promise<void> {
    const path = toPath(uri);
    const incidents =
      path === undefined
        ? []
        : this.getIncidents().filter((tracked) => hasLocationInFile(tracked, path) || hasEditInFile(tracked, path));
    if (path === undefined || incidents.length === 0 || findDocument(path)) return;
    this.remedyCache.invalidate(this.getIncidents());
    await this.readDisk(path, incidents);
    this.onChange();
  }

  private async readDisk(path: string, incidents: readonly IncidentRecord[]): Promise<void> {
    const file = await createDiskWorkspace({ roots: getWorkspaceRoots() }).read(path);
    // A file is empty for a moment while it is being written.
    if (file?.text === "" || findDocument(path)) return;
    const lines = file ? splitLines(file.text) : [];
    updateLocations(incidents, { path, getLine: (line) => lines[line - 1] });
  }
}

/** Returns whether an incident moved, or its line was edited or restored. */
function updateLocations(incidents: readonly IncidentRecord[], file: ChangedFile): boolean {
  let changed = false;
  for (const tracked of incidents.filter((candidate) => hasLocationInFile(candidate, file.path))) {
    const wasEdited = tracked.suspensions.lineEdited ?? false;
    const { placement, edited } = trackEdits(tracked.diagnosis.placement, tracked.sourceLines, file, wasEdited);
    const lineEdited = placement.location?.file === file.path ? edited : wasEdited;
    changed ||= placement !== tracked.diagnosis.placement || lineEdited !== wasEdited;
    if (placement !== tracked.diagnosis.placement) {
      tracked.diagnosis = { incident: tracked.diagnosis.incident, placement };
      tracked.remedies = undefined;
    }
    tracked.suspensions.lineEdited = lineEdited;
  }
  return changed;
}

function createChangedFile(
  path: string,
  document: vscode.TextDocument,
  changes?: readonly vscode.TextDocumentContentChangeEvent[],
): ChangedFile {
  return {
    path,
    changes: changes?.map(toLineChange),
    getLine: (line) => (line >= 1 && line <= document.lineCount ? document.lineAt(line - 1).text : undefined),
  };
}

function toLineChange({ range, text }: vscode.TextDocumentContentChangeEvent): LineChange {
  const breaks = text.split("\n").length - 1;
  const [first, last] = [range.start.line + 1, range.end.line + 1];
  // Inserting or deleting whole lines just above a line does not modify that line.
  const wholeLines = range.end.character === 0 && (text.endsWith("\n") || (text === "" && range.start.character === 0));
  return wholeLines ? { first, last: last - 1, breaks: breaks - 1 } : { first, last, breaks };
}

function listFiles(incidents: readonly IncidentRecord[]): Set<string> {
  return new Set(incidents.flatMap((tracked) => tracked.diagnosis.placement.location?.file ?? []));
}

function hasLocationInFile({ diagnosis: { placement } }: IncidentRecord, path: string): boolean {
  return placement.location?.file === path || placement.related.some((location) => location.file === path);
}

function hasEditInFile({ diagnosis: { remedies = [] } }: IncidentRecord, path: string): boolean {
  return remedies.some((remedy) => remedy.edits.some((edit) => edit.file === path));
}
