import { homedir } from "node:os";
import picomatch from "picomatch";
import { groupLogs } from "../../core/incidents/log-groups.ts";
import { getBaseName, getDirectoryName, getExtension, isAbsolute, resolve } from "../../core/workspace/paths.ts";
import { listDirectory } from "../common/directory.ts";
import { statLog, type DiscoveredLog } from "../logs/discovery.ts";
import { LogTailer } from "../logs/tailer.ts";
import type { OutputSink } from "../runs/model.ts";

const MAX_FILES = 64;
const MAX_DIRECTORIES = 200;
const MAX_RUNS = 16;
/** `head` of a data set must stay cheap, so the files of one command share this many bytes, taken from their ends. */
const MAX_BYTES = 32 * 1024 * 1024;

/** Returns the files that the user's command names, oldest first. A name may be a glob, or outside the workspace. */
export async function findNamedLogs(names: string[]): Promise<DiscoveredLog[]> {
  const paths = (await Promise.all(names.map(expandHome).filter(isAbsolute).map(expandGlob))).flat();
  const found = await Promise.all([...new Set(paths)].slice(-MAX_FILES).map(statLog));
  // Files such as those of /proc have no size, and may have no end.
  return found.filter((file): file is DiscoveredLog => Boolean(file?.size)).sort((a, b) => a.modified - b.modified);
}

/** Returns the file that contains the run's whole output, if there is one. */
export function findCompleteLog([only, ...more]: DiscoveredLog[]): string | undefined {
  return only && more.length === 0 && only.size <= MAX_BYTES && !isCompressed(only) ? only.path : undefined;
}

export async function readNamedLogs(sink: OutputSink, files: DiscoveredLog[]): Promise<void> {
  const bytesPerFile = 2 * Math.floor(MAX_BYTES / files.length / 2);
  for (const paths of groupLogs(files.map(({ path }) => path)).slice(-MAX_RUNS)) {
    const group = paths.flatMap((path) => files.filter((file) => file.path === path));
    const fork = sink.fork();
    let remainingBytes = bytesPerFile * group.length;
    try {
      if (group.some(isCompressed) || group.every(({ size }) => size <= bytesPerFile)) {
        await fork.readLogs(paths, (bytes) => (remainingBytes -= bytes) >= 0);
      } else {
        await readTails(fork, group, bytesPerFile);
        remainingBytes = -1;
      }
      if (remainingBytes < 0)
        fork.addLimitWarning('Only a part of this large log was read. "Diagnose log file" reads all of it.');
    } finally {
      await fork.end();
    }
  }
}

export function expandHome(path: string): string {
  const [, rest] = /^(?:~|\$HOME|\$\{HOME\})\/(.*)$/s.exec(path) ?? [];
  return rest === undefined ? path : resolve(homedir(), rest);
}

async function readTails(sink: OutputSink, files: DiscoveredLog[], bytes: number): Promise<void> {
  const tailer = new LogTailer(() => Promise.resolve(sink));
  for (const { path, size, modified } of files) tailer.files.set(path, { offset: Math.max(0, size - bytes), modified });
  await tailer.poll();
}

/** Expands the wildcards in each segment of the absolute `path`. A literal name is returned even if it does not exist. */
export async function expandGlob(path: string): Promise<string[]> {
  if (!/[*?]/.test(path)) return [path];
  const directories = (await expandGlob(getDirectoryName(path))).slice(-MAX_DIRECTORIES);
  const pattern = getBaseName(path);
  if (!/[*?]/.test(pattern)) return directories.map((directory) => resolve(directory, pattern));
  const isMatch = picomatch(pattern);
  const listMatches = async (directory: string): Promise<string[]> =>
    (await listDirectory(directory)).filter((name) => isMatch(name)).map((name) => resolve(directory, name));
  return (await Promise.all(directories.map(listMatches))).flat();
}

function isCompressed({ path }: DiscoveredLog): boolean {
  return getExtension(path) === ".gz";
}
