import * as vscode from "vscode";
import { findFileLine } from "../../core/incidents/log-groups.ts";
import type { LogExcerpt } from "../../core/log/stream/line.ts";
import { revealLocation } from "../common/locations.ts";
import type { TrackedIncident } from "../runs/model.ts";

const SCHEME = "train-doctor-log";
/** A larger log takes too long to open, so its excerpt is shown instead. */
const MAX_LOG_BYTES = 5_000_000;
const KEY_LENGTH = 60;

/** Reveals a line in the run's log file, or else in the incident's excerpt. */
export class LogViewer implements vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  private readonly listeners = vscode.Disposable.from(
    this.changed,
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      onDidChange: this.changed.event,
      provideTextDocumentContent: ({ query }) => this.texts.get(query) ?? "This output is no longer kept.",
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => uri.scheme === SCHEME && this.texts.delete(uri.query)),
  );

  async show(tracked: TrackedIncident, excerpt: LogExcerpt, column: vscode.ViewColumn | undefined): Promise<void> {
    const rows = splitRows(tracked.diagnosis.incident.excerpt);
    const onLine = rows.filter(({ logLine }) => logLine === excerpt.logLine);
    const row = onLine.find(({ text }) => text.includes(getSearchKey(excerpt))) ?? onLine[0];
    const { logFiles = [], logPath } = tracked.run;
    const { path = logPath, line: logLine = excerpt.logLine } = findFileLine(logFiles, excerpt.logLine) ?? {};
    const log = path === undefined ? undefined : vscode.Uri.file(path);
    const line = log && (await findLineInFile(log, { logLine, text: row?.text ?? excerpt.text }));
    if (log && line !== undefined) return revealLocation(log, new vscode.Position(line, 0), column);

    const uri = vscode.Uri.from({
      scheme: SCHEME,
      path: "/Captured output.trainlog",
      query: `${tracked.id} ${rows.length}`,
    });
    this.texts.set(uri.query, rows.map(({ text }) => text).join("\n"));
    this.changed.fire(uri);
    await revealLocation(uri, new vscode.Position(row ? rows.indexOf(row) : 0, 0), column);
  }

  dispose(): void {
    this.listeners.dispose();
  }
}

/** The editor also breaks lines at a progress bar's carriage returns, so the quote can be below its logged number. */
async function findLineInFile(log: vscode.Uri, excerpt: LogExcerpt): Promise<number | undefined> {
  try {
    if ((await vscode.workspace.fs.stat(log)).size > MAX_LOG_BYTES) return undefined;
    const document = await vscode.workspace.openTextDocument(log);
    const from = document.offsetAt(new vscode.Position(Math.max(0, excerpt.logLine - 1), 0));
    const offset = document.getText().indexOf(getSearchKey(excerpt), from);
    return offset === -1 ? undefined : document.positionAt(offset).line;
  } catch {
    // The file was deleted, or is compressed.
    return undefined;
  }
}

function getSearchKey({ text }: LogExcerpt): string {
  return (text.split("\n", 1)[0] ?? "").replace(/^…|…$/g, "").trim().slice(0, KEY_LENGTH);
}

function splitRows(excerpt: LogExcerpt[]): { text: string; logLine?: number }[] {
  return excerpt.flatMap(({ text, logLine }, index) => {
    const isAfterGap = logLine > (excerpt[index - 1]?.logLine ?? 0) + 1;
    const rows = text.split("\n").map((row) => ({ text: row, logLine }));
    return isAfterGap ? [{ text: `⋯ line ${logLine} of the output` }, ...rows] : rows;
  });
}
