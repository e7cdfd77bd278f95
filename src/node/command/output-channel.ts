import { spawn } from "node:child_process";
import { closeSync, readSync } from "node:fs";
import { Socket } from "node:net";
import { isatty, ReadStream } from "node:tty";
import { callIoctl, callLibcChecked } from "./libc.ts";
import { Pseudoterminal } from "./pseudoterminal.ts";
import { DRAIN_TIMEOUT_MS, type CommandOptions, type OutputDescriptor } from "./types.ts";

const CHUNK_BYTES = 64 * 1024;
/** Linux's default limit on a pipe's capacity. Anything beyond it was written after the command exited. */
const MAX_DRAIN_BYTES = 1024 * 1024;

/** Copies a command's output to `descriptor`: through a pseudoterminal if that is a terminal, else through a pipe. */
export class OutputChannel {
  readonly writeEnd: number;
  private readonly readEnd: number;
  private readonly descriptor: OutputDescriptor;
  private readonly onOutput: CommandOptions["onOutput"];
  private readonly buffer = Buffer.alloc(CHUNK_BYTES);
  private readonly terminal: Pseudoterminal | undefined;
  private readonly reader: Socket;
  private readonly readerClosed: Promise<unknown>;
  private lastWrite = Promise.resolve();
  private isReadEndOpen = true;
  private isWriteEndOpen = true;

  constructor(descriptor: OutputDescriptor, onOutput: CommandOptions["onOutput"]) {
    this.descriptor = descriptor;
    this.onOutput = onOutput;
    this.terminal = isatty(descriptor) ? new Pseudoterminal(descriptor) : undefined;
    [this.readEnd, this.writeEnd] = this.terminal ? [this.terminal.master, this.terminal.slave] : openPipe();
    // The stream closes its own descriptor, and `finish` reads on from `readEnd`.
    const duplicate = callLibcChecked("dup", this.readEnd);
    for (const end of [this.readEnd, this.writeEnd, duplicate]) callIoctl(end, "FIOCLEX");
    // With `onread` the stream buffers nothing. Returning false pauses it until the destination has taken the chunk.
    const callback = (byteCount: number): boolean => {
      void this.copyChunk(byteCount).then(() => this.reader.resume());
      return false;
    };
    const options = { onread: { buffer: this.buffer, callback }, readable: true, writable: false };
    this.reader = this.terminal ? new ReadStream(duplicate, options) : new Socket({ ...options, fd: duplicate });
    // A pseudoterminal reports its end as EIO.
    this.readerClosed = new Promise((resolve) => this.reader.on("error", resolve).on("close", resolve).resume());
  }

  closeWriteEnd(): void {
    if (this.isWriteEndOpen) closeSync(this.writeEnd);
    this.isWriteEndOpen = false;
  }

  /** Copies what the command wrote before it exited. If a descendant still has the write end, `cat` takes over. */
  async finish(): Promise<void> {
    this.closeWriteEnd();
    const timer = setTimeout(() => this.reader.destroy(), DRAIN_TIMEOUT_MS);
    await this.readerClosed;
    clearTimeout(timer);
    await this.lastWrite;
    const hasWriter = await this.drainReadEnd();
    if (hasWriter && this.isReadEndOpen) {
      spawn("cat", ["-u"], { stdio: [this.readEnd, this.descriptor, "ignore"], detached: true, cwd: "/" })
        .on("error", () => undefined)
        .unref();
    }
    this.closeReadEnd();
  }

  /** Returns whether a process still has the write end open. */
  private async drainReadEnd(): Promise<boolean> {
    for (let totalBytes = 0; totalBytes < MAX_DRAIN_BYTES && this.isReadEndOpen;) {
      let byteCount: number;
      try {
        byteCount = readSync(this.readEnd, this.buffer);
      } catch (error) {
        return (error as NodeJS.ErrnoException).code === "EAGAIN";
      }
      if (byteCount === 0) return false;
      totalBytes += byteCount;
      await this.copyChunk(byteCount);
    }
    return true;
  }

  private copyChunk(byteCount: number): Promise<void> {
    const chunk = Buffer.from(this.buffer.subarray(0, byteCount));
    this.terminal?.copyAttributes();
    this.lastWrite = new Promise((resolve) => {
      (this.descriptor === 1 ? process.stdout : process.stderr).write(chunk, (error?: NodeJS.ErrnoException | null) => {
        // The command then gets the error of a closed destination itself. Others, such as ENOSPC, may be temporary.
        if (error?.code === "EPIPE" || (error?.code === "EIO" && this.terminal)) this.closeReadEnd();
        resolve();
      });
    });
    this.onOutput(chunk, this.descriptor);
    return this.lastWrite;
  }

  private closeReadEnd(): void {
    if (!this.isReadEndOpen) return;
    this.terminal?.disconnect();
    this.reader.destroy();
    closeSync(this.readEnd);
    this.isReadEndOpen = false;
  }
}

function openPipe(): [number, number] {
  const ends = new Int32Array(2);
  callLibcChecked("pipe", new Uint8Array(ends.buffer));
  return [...ends] as [number, number];
}
