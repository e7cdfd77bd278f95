import { listProcessIds, readProcess, readRedirects, type ProcessInfo } from "../../node/processes.ts";

/** A command is reported up to this long after its first process has started. */
export const START_TOLERANCE_MS = 2000;

/** A start time is the difference of two clocks with 10 ms steps, and a background command returns within that. */
const CLOCK_TOLERANCE_MS = 30;

export interface ProcessScan {
  isAlive: boolean;
  /** The files that the job's processes write, and whether each is open for appending. */
  files: Map<string, boolean>;
  /** The files that any process newer than the command writes, such as one that `setsid` has detached. */
  openPaths: Set<string>;
}

/** The job that each live process group belongs to. */
const groupOwners = new Map<number, JobProcesses>();

/** Tracks the processes of one shell command: the process groups that appear in its session before it returns. */
export class JobProcesses {
  private readonly sessionId: number;
  private readonly startedAt: number;
  /** The processes that cannot matter, so that a scan of a busy host reads only new ones. */
  private ignoredIds = new Set<number>();
  /** When the command returned to the prompt. */
  returnedAt = Infinity;

  constructor(sessionId: number, startedAt: number) {
    this.sessionId = sessionId;
    this.startedAt = startedAt;
  }

  /** Returns undefined if the system does not list processes. */
  async scan(): Promise<ProcessScan | undefined> {
    const ids = await listProcessIds();
    if (!ids) return undefined;
    this.ignoredIds = new Set(ids.filter((id) => this.ignoredIds.has(id)));
    const scan: ProcessScan = { isAlive: false, files: new Map(), openPaths: new Set() };
    for (const id of ids.filter((candidate) => !this.ignoredIds.has(candidate))) {
      const info = await readProcess(id);
      if (!info) continue;
      if (info.startedAt < this.startedAt - START_TOLERANCE_MS) {
        this.ignoredIds.add(id);
        continue;
      }
      const isOwn = this.claimProcess(info);
      scan.isAlive ||= isOwn;
      const redirects = await readRedirects(id);
      if (info.sessionId !== this.sessionId && redirects.length === 0) this.ignoredIds.add(id);
      for (const { path, appends } of redirects) {
        scan.openPaths.add(path);
        if (isOwn) scan.files.set(path, appends);
      }
    }
    return scan;
  }

  dispose(): void {
    for (const [groupId, owner] of groupOwners) if (owner === this) groupOwners.delete(groupId);
  }

  private claimProcess({ id, groupId, sessionId, startedAt }: ProcessInfo): boolean {
    if (sessionId !== this.sessionId || id === sessionId) return false;
    if (!groupOwners.has(groupId) && startedAt <= this.returnedAt + CLOCK_TOLERANCE_MS) groupOwners.set(groupId, this);
    return groupOwners.get(groupId) === this;
  }
}
