import type { FSWatcher } from "node:fs";
import { watchDirectory } from "../common/directory.ts";

export const HOUR_MS = 3_600_000;
const MIN_INTERVAL_MS = 100;
const MAX_INTERVAL_MS = 30_000;

export interface PollTarget {
  /** Returns whether anything changed. */
  poll(): Promise<boolean>;
  /** A change in this directory triggers a poll at once, except on a network file system. */
  directory: string;
  isRelevantFile: (name: string) => boolean;
  /** How long to keep polling after the last change, or initially after `since`. */
  idleTimeoutMs: number;
  since: number;
  onTimeout(): void;
}

/** Polls with exponential backoff until the idle timeout, so that an idle window has no timer. */
export class Poller {
  private readonly target: PollTarget;
  private timer?: NodeJS.Timeout;
  private watcher?: FSWatcher;
  private delay = MIN_INTERVAL_MS;
  private stopped = false;
  lastChangeTime: number;

  constructor(target: PollTarget) {
    this.target = target;
    this.lastChangeTime = target.since;
  }

  /** Polls now, and schedules the next poll. */
  async run(): Promise<void> {
    this.cancelTriggers();
    const hasChanged = await this.target.poll();
    if (this.stopped) return;
    // Text that predates the first poll is not activity.
    if (hasChanged && this.timer) this.lastChangeTime = Date.now();
    if (Date.now() - this.lastChangeTime > this.target.idleTimeoutMs) return this.target.onTimeout();
    this.delay = hasChanged ? MIN_INTERVAL_MS : Math.min(this.delay * 2, MAX_INTERVAL_MS);
    this.cancelTriggers();
    this.timer = setTimeout(() => void this.run(), this.delay);
    // A busy log would raise an event for each write, so the directory is watched only while it is quiet.
    const { directory, isRelevantFile } = this.target;
    if (!hasChanged) this.watcher = watchDirectory(directory, (name) => isRelevantFile(name) && void this.run());
  }

  stop(): void {
    this.stopped = true;
    this.cancelTriggers();
  }

  private cancelTriggers(): void {
    clearTimeout(this.timer);
    this.watcher?.close();
    this.watcher = undefined;
  }
}
