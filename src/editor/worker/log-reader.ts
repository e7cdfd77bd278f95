import { readLogGroup, type LogFileStart } from "../../core/incidents/log-groups.ts";
import { formatUnreadNote } from "../../node/list-logs.ts";
import { readLog } from "../../node/read-log.ts";

const NEWLINE = 10;

/** Reads the files of one run as one stream, and records the line on which each of them starts. */
export class LogReader {
  readonly files: LogFileStart[] = [];
  readonly unreadNotes: string[] = [];
  private readonly chunks: AsyncGenerator<Uint8Array | string>;
  private readonly hasSeveralFiles: boolean;
  private lineNumber = 1;

  constructor(paths: readonly string[]) {
    this.hasSeveralFiles = paths.length > 1;
    this.chunks = readLogGroup(paths, (path) => this.readFile(path));
  }

  /** Returns undefined after the last file. */
  async readChunk(): Promise<Uint8Array | string | undefined> {
    const next = await this.chunks.next();
    if (next.done) return undefined;
    if (this.hasSeveralFiles) this.lineNumber += countNewlines(Buffer.from(next.value));
    return next.value;
  }

  async close(): Promise<void> {
    await this.chunks.return(undefined);
  }

  private async *readFile(path: string): AsyncGenerator<Uint8Array> {
    this.files.push({ path, firstLine: this.lineNumber });
    const onUnread = (reason: unknown): unknown => this.unreadNotes.push(formatUnreadNote(path, reason));
    try {
      yield* readLog(path, onUnread);
    } catch (error) {
      if (!this.hasSeveralFiles) throw error;
      onUnread(error);
    }
  }
}

function countNewlines(bytes: Buffer): number {
  let count = 0;
  for (let index = bytes.indexOf(NEWLINE); index >= 0; index = bytes.indexOf(NEWLINE, index + 1)) count += 1;
  return count;
}
