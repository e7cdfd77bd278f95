import { getBaseName } from "../../core/workspace/paths.ts";
import { isJobLog, listJobDirectories } from "./job-names.ts";
import type { Job, LogOffsetStore } from "./offset-store.ts";
import { HOUR_MS, Poller } from "./poller.ts";

/** After this timeout, a queued job's log is still found when the window is focused. */
export const QUEUE_TIMEOUT_MS = 24 * HOUR_MS;

/** Lists the directories in which submitted jobs will write, until their logs appear. */
export class PendingJobWatcher {
  private readonly offsets: LogOffsetStore;
  private readonly list: (directory: string) => Promise<string[]>;
  private readonly onLogs: (paths: string[]) => Promise<void>;
  private readonly pollers = new Map<Job, Poller[]>();

  constructor(
    offsets: LogOffsetStore,
    list: (directory: string) => Promise<string[]>,
    onLogs: (paths: string[]) => Promise<void>,
  ) {
    this.offsets = offsets;
    this.list = list;
    this.onLogs = onLogs;
  }

  /** Call it again once `job.id` is known. */
  watchJob(job: Job): void {
    if (!this.offsets.jobs.includes(job)) this.offsets.jobs.push(job);
    this.offsets.save();
    for (const other of this.pollers.keys())
      if (other === job || !this.offsets.jobs.includes(other)) this.unwatchJob(other);
    const pollers = listJobDirectories(job).map((directory) => this.createPoller(directory, job));
    this.pollers.set(job, pollers);
    for (const poller of pollers) void poller.run();
  }

  stop(): void {
    for (const job of this.pollers.keys()) this.unwatchJob(job);
  }

  private createPoller(directory: string, job: Job): Poller {
    const isNew = (name: string): boolean =>
      !this.offsets.files.has(`${directory}/${name}`) && isJobLog(job, `${directory}/${name}`, { anyId: true });
    const target = {
      directory,
      isRelevantFile: isNew,
      idleTimeoutMs: QUEUE_TIMEOUT_MS,
      since: Date.now(),
      onTimeout: () => this.unwatchJob(job),
      poll: async () => {
        const paths = await this.list(directory);
        const added = paths.filter((path) => isNew(getBaseName(path)));
        await this.onLogs(added);
        // Once the job runs, only more tasks of an array are still to come.
        if (job.id !== undefined && paths.some((path) => isJobLog(job, path))) target.idleTimeoutMs = HOUR_MS;
        return added.some((path) => isJobLog(job, path) && this.offsets.files.has(path));
      },
    };
    return new Poller(target);
  }

  private unwatchJob(job: Job): void {
    for (const poller of this.pollers.get(job) ?? []) poller.stop();
    this.pollers.delete(job);
  }
}
