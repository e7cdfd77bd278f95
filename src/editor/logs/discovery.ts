import { stat } from "node:fs/promises";
import picomatch from "picomatch";
import {
  findRoot,
  getBaseName,
  getDirectoryName,
  getRelativePath,
  isAbsolute,
  resolve,
} from "../../core/workspace/paths.ts";
import { listDirectory } from "../common/directory.ts";
import { isJobLog, listJobDirectories } from "./job-names.ts";
import type { LogOffsetStore } from "./offset-store.ts";

const DEFAULT_NAME = /^(?:slurm-.+\.(?:out|err)|nohup\.out)$/;
const MAX_DIRECTORIES = 50;
/** A cluster's directory may contain thousands of old logs. Job ids increase, so the last names are kept. */
const MAX_LOGS_PER_DIRECTORY = 200;

export interface DiscoveredLog {
  path: string;
  size: number;
  modified: number;
  createdAt: number;
}

/** Decides which files are logs, and which directories to list without recursion. */
export class Discovery {
  private readonly roots: readonly string[];
  private readonly globs: string[];
  private readonly offsets: LogOffsetStore;
  private readonly isMatch: (path: string) => boolean;

  constructor(roots: readonly string[], globs: string[], offsets: LogOffsetStore) {
    this.roots = roots;
    this.globs = globs;
    this.offsets = offsets;
    this.isMatch = picomatch(globs, { dot: true });
  }

  isLog(path: string): boolean {
    const entry = this.offsets.files.get(path);
    if (DEFAULT_NAME.test(getBaseName(path)) || (entry?.writer && !entry.closed)) return true;
    if (this.offsets.jobs.some((job) => isJobLog(job, path, { anyId: true }))) return true;
    return (
      this.isMatch(path) ||
      (findRoot(this.roots, path) !== undefined && this.isMatch(getRelativePath(this.roots, path)))
    );
  }

  /** The roots, the fixed part of each glob, and wherever a log has been seen or is expected. */
  listDirectories(): string[] {
    const bases = this.globs.flatMap((glob) => {
      const { base, isGlob } = picomatch.scan(glob);
      const directory = isGlob ? base : getDirectoryName(glob);
      return isAbsolute(directory) ? [directory] : this.roots.map((root) => resolve(root, directory));
    });
    const open = [...this.offsets.files].filter(([, entry]) => !entry.closed);
    const seen = open.sort(([, a], [, b]) => b.modified - a.modified).map(([path]) => getDirectoryName(path));
    const expected = this.offsets.jobs.toReversed().flatMap(listJobDirectories);
    return [...new Set([...this.roots, ...bases, ...expected, ...seen])].slice(0, MAX_DIRECTORIES);
  }

  async list(directory: string): Promise<string[]> {
    const paths: string[] = [];
    for (const [index, name] of (await listDirectory(directory)).entries()) {
      // The directory may be a data set with a million files.
      if (index % 500 === 499) await new Promise(setImmediate);
      const path = resolve(directory, name);
      if (this.isLog(path)) paths.push(path);
    }
    return paths.sort((a, b) => a.length - b.length || (a < b ? -1 : 1)).slice(-MAX_LOGS_PER_DIRECTORY);
  }
}

/** Returns the run's working directory, if the log's name implies it. */
export function inferWorkingDirectory(path: string): string | undefined {
  return DEFAULT_NAME.test(getBaseName(path)) ? getDirectoryName(path) : undefined;
}

export async function statLog(path: string): Promise<DiscoveredLog | undefined> {
  const stats = await stat(path).catch(() => undefined);
  if (!stats?.isFile()) return undefined;
  // Some file systems do not record the creation time.
  return { path, size: stats.size, modified: stats.mtimeMs, createdAt: stats.birthtimeMs || stats.mtimeMs };
}
