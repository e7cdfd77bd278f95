import type { OutputSink } from "../runs/model.ts";
import { tailFile, type Position } from "./tail.ts";

export type Sink = Pick<OutputSink, "push" | "end" | "addLimitWarning">;

/** `restarted`: the file was truncated or rotated, so its text belongs to a new run. */
export type OpenSink = (options: { path: string; fromStart: boolean; restarted: boolean }) => Promise<Sink>;

const NEWLINE = 10;

/** Sends the growing files of one run, such as a job's `.out` and `.err`, to one sink. */
export class LogTailer {
  private readonly open: OpenSink;
  readonly files = new Map<string, Position>();
  private sink?: Sink;
  private restarted = false;
  /** The file whose last line is not finished. */
  private partialLinePath?: string;
  private work: Promise<unknown> = Promise.resolve();
  private queued?: Promise<boolean>;
  private stopped = false;

  constructor(open: OpenSink) {
    this.open = open;
  }

  /** Reads the new text, and returns whether there was any. */
  poll(): Promise<boolean> {
    this.queued ??= this.work.then(() => {
      this.queued = undefined;
      return this.read();
    });
    this.work = this.queued.catch(() => undefined);
    return this.queued;
  }

  /** Starts the run before any text has been written. */
  openRun(): void {
    const [path, position] = [...this.files][0] ?? [];
    if (path === undefined || !position) return;
    const fromStart = position.offset === 0 || position.isOverwritePending === true;
    this.work = this.work.then(async () => (this.sink ??= await this.open({ path, fromStart, restarted: false })));
  }

  /** Stops reading, and ends the run. */
  async stop(): Promise<void> {
    this.stopped = true;
    await this.work;
    await this.sink?.end();
  }

  private async read(): Promise<boolean> {
    let grew = false;
    for (const [path, position] of this.files) {
      if (this.stopped) break;
      const expected = position.isOverwritePending;
      let skipped = false;
      for await (const event of tailFile(path, position)) {
        if (event.type === "text") await this.push(path, event.bytes, event.start === 0);
        else if (event.type === "skipped") skipped = true;
        else if (!expected) await this.restart();
        grew = true;
        if (this.stopped) break;
      }
      if (skipped)
        this.sink?.addLimitWarning("The log had grown by more than 32 MB, and only that much of its end was read.");
    }
    return grew;
  }

  private async push(path: string, bytes: Uint8Array, fromStart: boolean): Promise<void> {
    this.sink ??= await this.open({ path, fromStart, restarted: this.restarted });
    if (this.partialLinePath !== undefined && this.partialLinePath !== path)
      await this.sink.push(Uint8Array.of(NEWLINE));
    this.partialLinePath = bytes.at(-1) === NEWLINE ? undefined : path;
    await this.sink.push(bytes);
  }

  private async restart(): Promise<void> {
    await this.sink?.end();
    this.sink = this.partialLinePath = undefined;
    this.restarted = true;
  }
}
