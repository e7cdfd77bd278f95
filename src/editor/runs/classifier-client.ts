import { randomUUID } from "node:crypto";
import type { Config } from "../../core/config/config.ts";
import type { WorkerClient } from "../worker/client.ts";
import type { ClassifierUpdate, ReadProgress } from "../worker/protocol.ts";

const DEBOUNCE_MS = 40;
/** Output may never pause, so a snapshot is also taken this long after the first pending chunk. */
const MAX_DEBOUNCE_MS = 120;
const SLICE_LENGTH = 256 * 1024;
/** `push` resolves once no more than this is in flight to the worker. */
const MAX_IN_FLIGHT_LENGTH = 4 * SLICE_LENGTH;
/** Some sources cannot apply backpressure. Output beyond this limit is dropped. */
const BACKLOG_LIMIT = 32 * 1024 * 1024;

export interface ClassifierListener {
  /** `stream` changes when the worker restarts, since incident ids then restart too. */
  onUpdate(stream: string, update: ClassifierUpdate): Promise<void>;
  onLimitWarning(message: string): void;
  onError(error: unknown): void;
}

/** Sends one output stream to the worker, and reports its updates. It has a timer only while output is pending. */
export class ClassifierClient {
  private readonly worker: Pick<WorkerClient, "call">;
  private config: Config;
  private readonly listener: ClassifierListener;
  private stream?: string;
  private backlog = 0;
  private inFlight: Promise<void>[] = [];
  private sending = Promise.resolve();
  private pendingSnapshot = Promise.resolve();
  private isSnapshotQueued = false;
  private timer?: NodeJS.Timeout;
  private pendingSince?: number;
  private ended = false;

  constructor(worker: Pick<WorkerClient, "call">, config: Config, listener: ClassifierListener) {
    this.worker = worker;
    this.config = config;
    this.listener = listener;
  }

  /** Resolves when the next chunk can be accepted. Never rejects. */
  push(chunk: string | Uint8Array): Promise<void> {
    if (this.ended) return Promise.resolve();
    if (this.backlog > BACKLOG_LIMIT) {
      this.listener.onLimitWarning("Output came faster than it could be read, and some was skipped.");
      return this.sending;
    }
    this.backlog += chunk.length;
    return (this.sending = this.sending.then(() => this.send(chunk)));
  }

  /** Makes the worker read `paths`. `onProgress` receives each step's byte count, and returns false to stop. */
  async readLogs(paths: string[], onProgress: (bytes: number) => boolean): Promise<ReadProgress> {
    const stream = this.open();
    for (;;) {
      const progress = await this.worker.call("readLogs", stream, paths);
      if (!onProgress(progress.bytes) || progress.isDone) return progress;
    }
  }

  async end(exitCode?: number): Promise<void> {
    if (this.ended) return;
    this.ended = true;
    await this.sending;
    await Promise.all(this.inFlight);
    clearTimeout(this.timer);
    await this.pendingSnapshot;
    const stream = this.open();
    await this.publish(stream, this.worker.call("end", stream, exitCode));
  }

  setConfig(config: Config): void {
    this.config = config;
    const { stream } = this;
    if (stream === undefined || this.ended) return;
    this.worker.call("setConfig", stream, config).catch((error) => this.discardStream(stream, error));
    this.scheduleSnapshot();
  }

  owns(stream: string): boolean {
    return stream === this.stream;
  }

  private async send(chunk: string | Uint8Array): Promise<void> {
    for (let offset = 0; offset < chunk.length; offset += SLICE_LENGTH) {
      // Posting a view would clone its whole underlying buffer, so the bytes are copied.
      const slice =
        typeof chunk === "string"
          ? chunk.slice(offset, offset + SLICE_LENGTH)
          : new Uint8Array(chunk.subarray(offset, offset + SLICE_LENGTH));
      const stream = this.open();
      this.inFlight.push(this.worker.call("push", stream, slice).catch((error) => this.discardStream(stream, error)));
      this.scheduleSnapshot();
      if (this.inFlight.length >= MAX_IN_FLIGHT_LENGTH / SLICE_LENGTH) await this.inFlight.shift();
    }
    this.backlog -= chunk.length;
  }

  private open(): string {
    if (this.stream !== undefined) return this.stream;
    const stream = (this.stream = randomUUID());
    this.worker.call("open", stream, this.config).catch((error) => this.discardStream(stream, error));
    return stream;
  }

  private scheduleSnapshot(): void {
    const now = performance.now();
    this.pendingSince ??= now;
    clearTimeout(this.timer);
    this.timer = setTimeout(
      () => this.requestSnapshot(),
      Math.min(DEBOUNCE_MS, Math.max(0, this.pendingSince + MAX_DEBOUNCE_MS - now)),
    );
    if (now - this.pendingSince >= MAX_DEBOUNCE_MS) this.requestSnapshot();
  }

  private requestSnapshot(): void {
    clearTimeout(this.timer);
    this.pendingSince = undefined;
    if (this.isSnapshotQueued) return;
    this.isSnapshotQueued = true;
    this.pendingSnapshot = this.pendingSnapshot.then(async () => {
      this.isSnapshotQueued = false;
      if (this.stream !== undefined) await this.publish(this.stream, this.worker.call("getUpdate", this.stream));
    });
  }

  private async publish(stream: string, reply: Promise<ClassifierUpdate | undefined>): Promise<void> {
    const update = await reply.catch((error) => this.discardStream(stream, error));
    if (update) await this.listener.onUpdate(stream, update).catch((error) => this.listener.onError(error));
  }

  /** The next chunk opens a new stream, so that the rest of the output is still read. */
  private discardStream(stream: string, error: unknown): undefined {
    if (this.stream !== stream) return;
    this.stream = undefined;
    this.listener.onError(error);
    this.listener.onLimitWarning("The reader had to start again, and some output was skipped.");
  }
}
