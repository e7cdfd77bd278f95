import { realpath } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { LOG_NAME, type OutputPattern } from "../../core/invocation/output-patterns.ts";
import { getBaseName } from "../../core/workspace/paths.ts";
import { statLog } from "../logs/discovery.ts";
import { JobProcesses, START_TOLERANCE_MS, type ProcessScan } from "../logs/job-processes.ts";
import type { LogFiles, TailOptions } from "../logs/log-files.ts";
import type { LogWriter } from "../logs/offset-store.ts";
import { expandGlob, expandHome } from "./named-logs.ts";

const MIN_INTERVAL_MS = 100;
const MAX_INTERVAL_MS = 3000;
const MAX_FILE_COUNT = 256;

export interface OutputFileOptions {
  writer: LogWriter;
  /** Without `fork`, the command runs in the background. */
  tail: TailOptions;
  patterns: OutputPattern[];
  shellProcessId?: number;
  onError(error: unknown): void;
}

interface OutputFile {
  finish(): Promise<void>;
  /** The paths as `/proc` shows them. */
  paths: string[];
  /** Its name was computed and a process was seen writing it, so its run ends with that process. */
  endsWithWriter?: boolean;
}

/** Tails the files that one command writes, including those with computed names, until its processes exit. */
export class OutputFiles {
  private readonly logs: LogFiles;
  private readonly options: OutputFileOptions;
  private readonly processes?: JobProcesses;
  private readonly files = new Set<OutputFile>();
  private readonly returned = new AbortController();
  private hasSeenRedirect = false;
  private watching?: Promise<void>;

  constructor(logs: LogFiles, options: OutputFileOptions) {
    this.logs = logs;
    this.options = options;
    const { shellProcessId, writer } = options;
    if (shellProcessId !== undefined) this.processes = new JobProcesses(shellProcessId, writer.startedAt);
  }

  /** Tails the files that the command line names literally, and starts the search for the others. */
  async start(named: { writes: string[]; appends: string[] }): Promise<void> {
    if (named.writes.length > 0) await this.tailFiles(named);
    const { tail, patterns } = this.options;
    if (patterns.length > 0 || (!tail.fork && this.files.size > 0))
      this.watching = this.watch().catch((error) => this.options.onError(error));
  }

  /** Call it when the command returns. In the foreground, it resolves once the files are read to their ends. */
  async handleReturn(): Promise<void> {
    if (this.processes) this.processes.returnedAt = Date.now();
    this.returned.abort();
    if (!this.options.tail.fork) return;
    await this.watching;
    for (const file of this.files) await this.finishFile(file);
  }

  private async watch(): Promise<void> {
    const { signal } = this.returned;
    // A process that forks and exits during a scan is missed by it, so two empty scans in a row end the job.
    for (let interval = MIN_INTERVAL_MS, emptyCount = 0; this.logs.isEnabled;) {
      const hasReturned = signal.aborted;
      const scan = await this.processes?.scan();
      await this.discoverFiles(scan);
      if (hasReturned && (this.options.tail.fork || !scan)) break;
      const isOpen = ({ paths }: OutputFile): boolean => paths.some((path) => scan?.openPaths.has(path));
      emptyCount = hasReturned && !scan?.isAlive && ![...this.files].some(isOpen) ? emptyCount + 1 : 0;
      for (const file of this.files)
        if (emptyCount > 1 || (file.endsWithWriter && !isOpen(file))) await this.finishFile(file);
      if (emptyCount > 1) break;
      interval = emptyCount > 0 ? MIN_INTERVAL_MS : Math.min(interval * 1.2, MAX_INTERVAL_MS);
      await sleep(interval, undefined, hasReturned ? {} : { signal }).catch(() => undefined);
    }
    this.processes?.dispose();
  }

  private async discoverFiles(scan: ProcessScan | undefined): Promise<void> {
    const { patterns, writer } = this.options;
    const isTracked = (path: string): boolean => [...this.files].some(({ paths }) => paths.includes(path));
    const tailFile = async (path: string, appends: boolean, endsWithWriter: boolean): Promise<void> => {
      if (this.files.size >= MAX_FILE_COUNT || isTracked(await resolveLinks(path))) return;
      await this.tailFiles({ writes: [path], appends: appends ? [path] : [] }, endsWithWriter && !appends);
    };
    for (const [path, appends] of patterns.length > 0 ? (scan?.files ?? []) : [])
      if (writer.script !== undefined && (await statLog(path))) await tailFile(path, appends, true);
    this.hasSeenRedirect ||= Boolean(scan?.files.size);
    // A program may exit before any scan sees it, so the names are matched too.
    const since = writer.startedAt - START_TOLERANCE_MS;
    for (const { glob, appends } of patterns) {
      const isAnyName = getBaseName(glob) === "*";
      // A bare wildcard also matches the logs of later commands, so the files that processes name replace it.
      if (isAnyName && this.hasSeenRedirect) continue;
      for (const path of await expandGlob(expandHome(glob))) {
        const file = isAnyName && !LOG_NAME.test(getBaseName(path)) ? undefined : await statLog(path);
        if (!file || file.modified < since || this.logs.isRead(file)) continue;
        // An older file that only a wildcard matches may belong to any other program.
        const isForeign = glob.includes("*") && file.createdAt < since && !this.logs.isKnown(path);
        if (!isForeign) await tailFile(path, appends, false);
      }
    }
  }

  private async tailFiles(files: { writes: string[]; appends: string[] }, endsWithWriter = false): Promise<void> {
    const finish = await this.logs.tailCommandOutput(files, this.options.writer, this.options.tail);
    this.files.add({ finish, paths: await Promise.all(files.writes.map(resolveLinks)), endsWithWriter });
  }

  private async finishFile(file: OutputFile): Promise<void> {
    this.files.delete(file);
    await file.finish();
  }
}

function resolveLinks(path: string): Promise<string> {
  return realpath(path).catch(() => path);
}
