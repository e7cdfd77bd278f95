import { setTimeout as sleep } from "node:timers/promises";
import { isSourceEnabled } from "../../common/settings.ts";
import type { Host } from "../host.ts";
import { listClients, listPanes } from "./client.ts";
import { PaneReader } from "./pane.ts";

const MIN_INTERVAL_MS = 100;
/** Hidden windows and detached sessions print nothing in the terminal, so running commands are polled. */
const MAX_INTERVAL_MS = 2000;
const MAX_PANE_COUNT = 64;
/** tmux reports a session's creation time in whole seconds. */
const CREATION_TOLERANCE_MS = 3000;

/** Reads the panes of one tmux server. It outlives its clients, so that reattaching repeats nothing. */
export class ServerReader {
  private readonly host: Host;
  private readonly server: string[];
  private readonly panes = new Map<string, PaneReader>();
  /** The time at which each terminal of this window attached, by its device. */
  readonly clients = new Map<string, number>();
  private work: Promise<unknown> = Promise.resolve();
  private queued?: Promise<void>;
  private timer?: NodeJS.Timeout;
  private interval = MIN_INTERVAL_MS;
  /** The `performance.now()` at the start of the last read that found a pane to read. */
  lastReadTime = 0;

  constructor(host: Host, server: string[]) {
    this.host = host;
    this.server = server;
  }

  /** Resolves after a read that starts later than this call. */
  requestRead(): Promise<void> {
    this.interval = MIN_INTERVAL_MS;
    return this.queueRead();
  }

  private queueRead(): Promise<void> {
    if (this.queued) return this.queued;
    this.queued = this.work.then(() => {
      this.queued = undefined;
      return this.readPanes().catch((error: unknown) => this.host.log.error("Reading tmux failed.", error));
    });
    this.work = this.queued.then(() => sleep(MIN_INTERVAL_MS));
    return this.queued;
  }

  private async readPanes(): Promise<void> {
    clearTimeout(this.timer);
    const startTime = performance.now();
    const isEnabled = isSourceEnabled("terminal");
    const sessionIds = await listClients(this.server);
    const attachTimes = new Map([...this.clients].map(([device, time]) => [sessionIds.get(device), time]));
    const panes = new Map((await listPanes(this.server)).map((pane) => [`${pane.id} ${pane.processId}`, pane]));
    for (const [key, reader] of this.panes) {
      if (isEnabled && panes.has(key)) continue;
      this.panes.delete(key);
      await reader.end();
    }
    for (const [key, pane] of isEnabled ? panes : []) {
      const attachedAt = attachTimes.get(pane.sessionId);
      if (attachedAt !== undefined && !this.panes.has(key) && this.panes.size < MAX_PANE_COUNT)
        this.panes.set(key, new PaneReader(this.host, this.server));
      const isOld = Number(pane.sessionCreated) * 1000 < (attachedAt ?? 0) - CREATION_TOLERANCE_MS;
      await this.panes.get(key)?.read(pane, isOld);
    }
    if (this.panes.size > 0) this.lastReadTime = startTime;
    if (![...this.panes.values()].some(({ isRunning }) => isRunning)) return;
    this.timer = setTimeout(() => void this.queueRead(), this.interval);
    this.interval = Math.min(this.interval * 2, MAX_INTERVAL_MS);
  }
}
