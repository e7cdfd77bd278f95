import { groupLogs } from "../../core/incidents/log-groups.ts";
import { getBaseName, getDirectoryName } from "../../core/workspace/paths.ts";
import type { RunStart } from "../runs/model.ts";
import { inferWorkingDirectory, statLog, type DiscoveredLog, type Discovery } from "./discovery.ts";
import { createCommandEntry, createDiscoveredEntry } from "./entries.ts";
import type { Job, LogEntry, LogOffsetStore, LogWriter } from "./offset-store.ts";
import { PendingJobWatcher, QUEUE_TIMEOUT_MS } from "./pending-jobs.ts";
import { HOUR_MS, Poller } from "./poller.ts";
import { LogTailer, type OpenSink, type Sink } from "./tailer.ts";

const LOG_IDLE_TIMEOUT_MS = HOUR_MS;
const MAX_TAILED_LOGS = 64;

export interface LogDependencies {
  createDiscovery(): Discovery;
  startRun(start: RunStart): Promise<Sink>;
  onError(error: unknown): void;
}

export type TailOptions = Pick<RunStart, "rerunTerminal"> & { fork?: () => Sink };

interface TailedLog {
  tailer: LogTailer;
  poller: Poller;
  /** A command that is still in the foreground writes it. */
  isForeground: boolean;
}

/** Decides which logs are tailed, and for which run. */
export class LogFiles {
  private readonly offsets: LogOffsetStore;
  private readonly dependencies: LogDependencies;
  private readonly tailed = new Set<TailedLog>();
  private readonly jobs: PendingJobWatcher;
  private commands: Promise<unknown> = Promise.resolve();
  isEnabled = true;

  constructor(offsets: LogOffsetStore, dependencies: LogDependencies) {
    this.offsets = offsets;
    this.dependencies = dependencies;
    const list = (directory: string): Promise<string[]> => dependencies.createDiscovery().list(directory);
    this.jobs = new PendingJobWatcher(offsets, list, (paths) => this.readLogs(paths));
  }

  /** Pauses reading until `inspection` of a new command settles, since new text may be that command's. */
  pauseUntil(inspection: Promise<unknown>): void {
    this.commands = Promise.allSettled([this.commands, inspection]).then(() => undefined);
  }

  /** Lists the known log directories, without recursion. */
  async scan(): Promise<void> {
    const discovery = this.dependencies.createDiscovery();
    for (const directory of this.isEnabled ? discovery.listDirectories() : [])
      await this.readLogs(await discovery.list(directory));
  }

  /** Tails those of `paths` that have changed or may still change. */
  async readLogs(paths: string[]): Promise<void> {
    for (const group of groupLogs(paths)) {
      await this.commands;
      const files = (await Promise.all(group.map(statLog))).filter((file) => file !== undefined);
      for (const file of files) if (this.isEnabled && !this.findTailedLog(file.path)) this.add(file);
      for (const tailed of new Set(group.map((path) => this.findTailedLog(path)))) await tailed?.poller.run();
    }
  }

  /**
   * Tails the files that a command writes. With `fork` they join its run, and the caller calls the result when it ends.
   * Without `fork` they form a run that outlives the command.
   */
  async tailCommandOutput(
    { writes, appends }: { writes: string[]; appends: string[] },
    writer: LogWriter,
    { fork, rerunTerminal, isQueued }: TailOptions & { isQueued?: boolean },
  ): Promise<() => Promise<void>> {
    const paths = this.isEnabled ? [...new Set(writes)] : [];
    const files = await Promise.all(paths.map(statLog));
    // A scan in progress may start tailing a file again while its previous tailer stops.
    for (let other; (other = paths.map((path) => this.findTailedLog(path)).find(Boolean));)
      await this.stopTailing(other);
    if (paths.length === 0) return () => Promise.resolve();
    const entries = paths.map((path, index): [string, LogEntry] => [
      path,
      createCommandEntry(files[index], this.offsets.files.get(path), writer, appends.includes(path)),
    ]);
    const timeoutMs = fork ? Infinity : isQueued ? QUEUE_TIMEOUT_MS : LOG_IDLE_TIMEOUT_MS;
    const tailed = this.startTailing(entries, Date.now(), timeoutMs, { fork, rerunTerminal });
    // A buffered program writes nothing for a long time, and is listed meanwhile.
    if (!fork && !isQueued && writer.isTraining) tailed.tailer.openRun();
    void tailed.poller.run();
    return async () => {
      await tailed.tailer.poll().catch((error) => this.dependencies.onError(error));
      if (this.tailed.has(tailed)) for (const [, entry] of entries) entry.closed = true;
      await this.stopTailing(tailed);
    };
  }

  isKnown(path: string): boolean {
    return this.offsets.files.has(path);
  }

  /** Returns whether `file` is being tailed, or has not changed since it was read. */
  isRead({ path, size, modified }: DiscoveredLog): boolean {
    const entry = this.offsets.files.get(path);
    return this.findTailedLog(path) !== undefined || (entry?.modified === modified && entry.offset === size);
  }

  /** Watches for a submitted job's logs. Call it again once `job.id` is known. */
  watchJob(job: Job): void {
    if (this.isEnabled) this.jobs.watchJob(job);
  }

  async setEnabled(isEnabled: boolean): Promise<void> {
    this.isEnabled = isEnabled;
    if (isEnabled) return;
    this.jobs.stop();
    await Promise.all([...this.tailed].map((tailed) => this.stopTailing(tailed)));
  }

  private add(file: DiscoveredLog): void {
    const entry = createDiscoveredEntry(file, this.offsets);
    const isKnown = this.offsets.files.has(file.path);
    this.offsets.files.set(file.path, entry);
    if (!isKnown) this.offsets.save();
    const unchanged = entry.offset === file.size && entry.modified === file.modified;
    if (unchanged && (entry.closed || Date.now() - file.modified > LOG_IDLE_TIMEOUT_MS)) return;
    const sibling = [...this.tailed].find(
      ({ tailer, isForeground }) => !isForeground && groupLogs([...tailer.files.keys(), file.path]).length === 1,
    );
    if (!sibling) return void this.startTailing([[file.path, entry]], file.modified, LOG_IDLE_TIMEOUT_MS, file);
    sibling.tailer.files.set(file.path, entry);
    sibling.poller.lastChangeTime = Math.max(sibling.poller.lastChangeTime, file.modified);
  }

  private startTailing(
    entries: [string, LogEntry][],
    since: number,
    idleTimeoutMs: number,
    { fork, rerunTerminal, createdAt }: TailOptions & { createdAt?: number },
  ): TailedLog {
    const open: OpenSink = ({ path, fromStart, restarted }) => {
      if (fork) return Promise.resolve(fork());
      const entry: LogEntry | undefined = tailer.files.get(path);
      // A rewritten file may come from another command.
      if (entry && restarted) entry.writer = undefined;
      const outputTargets = [...tailer.files.keys()];
      const anonymous = {
        label: getBaseName(path),
        context: { cwd: inferWorkingDirectory(path) },
        startedAt: fromStart && !restarted ? createdAt : undefined,
      };
      const writer = entry?.writer ? { ...entry.writer, rerunTerminal } : anonymous;
      const logPath = fromStart && outputTargets.length === 1 ? path : undefined;
      const output = { outputTargets, logPath, appends: !fromStart };
      return this.dependencies.startRun({ source: "file", hasUnknownEnd: true, ...output, ...writer });
    };
    const tailer: LogTailer = new LogTailer(open);
    const poller = new Poller({
      poll: () => this.poll(tailer),
      directory: getDirectoryName(entries[0]?.[0] ?? ""),
      isRelevantFile: (name) => [...tailer.files.keys()].some((path) => getBaseName(path) === name),
      onTimeout: () => void this.stopTailing(tailed),
      idleTimeoutMs,
      since,
    });
    const tailed: TailedLog = { tailer, poller, isForeground: fork !== undefined };
    for (const [path, entry] of entries) for (const map of [tailer.files, this.offsets.files]) map.set(path, entry);
    const background = [...this.tailed].filter(({ isForeground }) => !isForeground);
    const [longestIdle] = background.sort((a, b) => a.poller.lastChangeTime - b.poller.lastChangeTime);
    if (longestIdle && background.length >= MAX_TAILED_LOGS) void this.stopTailing(longestIdle);
    this.tailed.add(tailed);
    this.offsets.save();
    return tailed;
  }

  private async poll(tailer: LogTailer): Promise<boolean> {
    await this.commands;
    const grew = await tailer.poll().catch((error) => this.dependencies.onError(error));
    if (grew) this.offsets.save();
    return grew === true;
  }

  private async stopTailing(tailed: TailedLog): Promise<void> {
    this.tailed.delete(tailed);
    tailed.poller.stop();
    await tailed.tailer.stop();
    this.offsets.save();
  }

  private findTailedLog(path: string): TailedLog | undefined {
    return [...this.tailed].find(({ tailer }) => tailer.files.has(path));
  }
}
