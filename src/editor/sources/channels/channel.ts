import * as vscode from "vscode";
import { getWorkspaceRoots } from "../../common/documents.ts";
import { statLog } from "../../logs/discovery.ts";
import { LogTailer } from "../../logs/tailer.ts";
import type { OutputSink } from "../../runs/model.ts";
import type { Host } from "../host.ts";

/** Of text that a channel already contains when it is shown, only the end is read. */
const MAX_UNREAD_CHARACTERS = 2 * 1024 * 1024;
const OVERLAP_CHARACTERS = 100;

/**
 * One output channel. Its file is the better source, since it grows whether or not the channel is shown. But a file
 * may not be found, and never shows that the channel was cleared: then the document is read, for as long as it is open.
 */
export class Channel {
  private readonly host: Host;
  private readonly name: string;
  private sink?: Promise<OutputSink>;
  private readonly paths = new Set<string>();
  private tailer?: LogTailer;
  /** How much of the document has been read, while the document is the source. */
  private documentPosition?: { length: number; end: string };

  constructor(host: Host, name: string) {
    this.host = host;
    this.name = name;
  }

  async handleFileChange(path: string): Promise<void> {
    this.paths.add(path);
    if (this.documentPosition) return;
    this.tailer ??= this.createTailer();
    if (!this.tailer.files.has(path)) this.tailer.files.set(path, { offset: 0, modified: 0 });
    await this.tailer.poll();
  }

  async handleDocumentChange(document: vscode.TextDocument, rewritten: boolean): Promise<void> {
    const length = document.offsetAt(new vscode.Position(document.lineCount, 0));
    // A document opens empty, also when it is shown again.
    if (!rewritten && length === 0) return;
    if (!rewritten && !this.documentPosition && this.paths.size > 0) return void (await this.tailer?.poll());
    const getText = (from: number, to: number): string =>
      document.getText(new vscode.Range(document.positionAt(Math.max(0, from)), document.positionAt(to)));
    const { length: read = 0, end = "" } = this.documentPosition ?? {};
    const isReset = rewritten || getText(read - end.length, read) !== end;
    const from = Math.max(isReset ? 0 : read, length - MAX_UNREAD_CHARACTERS);
    const text = getText(from, length);
    this.documentPosition = { length, end: getText(length - OVERLAP_CHARACTERS, length) };
    const stopping = isReset ? this.stop() : undefined;
    const sink = await (this.sink ??= this.start(stopping));
    if (from > (isReset ? 0 : read)) sink.addLimitWarning("Only the last 2 MB of the channel's text were read.");
    await sink.push(text);
  }

  async handleDocumentClose(): Promise<void> {
    if (!this.documentPosition || this.paths.size === 0) return;
    const tailer = this.createTailer();
    for (const path of this.paths) tailer.files.set(path, { offset: (await statLog(path))?.size ?? 0, modified: 0 });
    this.tailer = tailer;
    this.documentPosition = undefined;
  }

  async stop(): Promise<void> {
    const { sink, tailer } = this;
    this.sink = this.tailer = undefined;
    await tailer?.stop();
    await (await sink)?.end();
  }

  private createTailer(): LogTailer {
    const tailer: LogTailer = new LogTailer(async () => {
      // A tailer that was stopped during a read must not write to the next run.
      const sink = this.tailer === tailer ? await (this.sink ??= this.start()) : undefined;
      return {
        push: async (bytes) => sink?.push(bytes),
        addLimitWarning: (message) => sink?.addLimitWarning(message),
        end: () => Promise.resolve(),
      };
    });
    return tailer;
  }

  private async start(after?: Promise<void>): Promise<OutputSink> {
    await after;
    const { runs } = await this.host.getServices();
    const context = { cwd: getWorkspaceRoots()[0] };
    return runs.startRun({
      source: "channel",
      label: this.name,
      context,
      hasUnknownEnd: true,
      outputTargets: [`output:${this.name}`],
    });
  }
}
