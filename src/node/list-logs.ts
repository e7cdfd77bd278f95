import { createReadStream } from "node:fs";
import { readdir, realpath, stat } from "node:fs/promises";
import { getBaseName, getDirectoryName, getExtension, isInside, normalize } from "../core/workspace/paths.ts";
import { isArchiveName, listArchiveEntries } from "./containers/archive.ts";
import type { Chunks } from "./containers/chunks.ts";
import { containsLogRecords } from "./read-log.ts";

export interface LogListing {
  /** The paths that `readLog` takes, oldest first. */
  paths: string[];
  /** Names the files that are not logs. */
  skippedNote?: string;
  /** One message for each input that may contain a log and is not in `paths`. */
  unreadNotes: string[];
}

interface Findings {
  logs: { path: string; modifiedTime: number }[];
  skippedPaths: string[];
  skippedCount: number;
  unreadNotes: string[];
}

const MAX_LOG_COUNT = 4096;
const MAX_DIRECTORY_COUNT = 8192;
const MAX_SKIPPED_NAME_COUNT = 200;
/** torchrun's `--log-dir` is four levels deep. */
const MAX_DEPTH = 4;
/** A larger archive in a directory is more likely a data set than logs. */
const MAX_UNNAMED_ARCHIVE_BYTES = 256 * 1024 * 1024;
const COMPRESSION_SUFFIX = /\.(?:gz|zst|xz|bz2)$/i;
const LOG_NAME = /\.(?:log|out|err|txt|trainlog|stdout|stderr|[oe]\d+)(?:[.-]\d+)?$|^std(?:out|err)$|^log\b/i;
const EXPORT_NAME = /\.(?:json|jsonl|ndjson|csv)$/i;
const EXCLUDED_DIRECTORIES = new Set(["node_modules", "site-packages", "__pycache__"]);

/** Returns the logs in `root`, which is a directory or an archive. */
export async function listLogs(root: string): Promise<LogListing> {
  const findings: Findings = { logs: [], skippedPaths: [], skippedCount: 0, unreadNotes: [] };
  await ((await stat(root)).isDirectory() ? addDirectory(root, findings) : addArchive(root, findings));
  const { logs, skippedPaths, skippedCount, unreadNotes } = findings;
  const name = getBaseName(root);
  if (logs.length > MAX_LOG_COUNT)
    unreadNotes.push(`${name} is very large: only ${MAX_LOG_COUNT} of its logs are read.`);
  const names = skippedPaths.map((path) => path.slice(root.length).replace(/^!?\//, ""));
  if (skippedCount > names.length) names.push(`and ${skippedCount - names.length} more`);
  const sorted = logs.slice(0, MAX_LOG_COUNT).sort((a, b) => a.modifiedTime - b.modifiedTime);
  return {
    paths: [...new Set(sorted.map(({ path }) => path))],
    skippedNote: skippedCount > 0 ? `Skipped in ${name}, as not logs: ${names.join(", ")}.` : undefined,
    unreadNotes,
  };
}

export function isLogName(name: string): boolean {
  return (
    LOG_NAME.test(name.replace(COMPRESSION_SUFFIX, "")) &&
    ![".py", ".sh", ".md"].includes(getExtension(name)) &&
    !isArchiveName(name)
  );
}

export function formatUnreadNote(path: string, reason: unknown): string {
  const name = path.slice(getDirectoryName(path.split("!/")[0] ?? path).length).replace(/^\//, "");
  return `${name} was not read completely: ${reason instanceof Error ? reason.message : String(reason)}.`;
}

async function addDirectory(root: string, findings: Findings): Promise<void> {
  const directories = [{ path: root.replace(/\/$/, ""), depth: 0 }];
  for (const { path, depth } of directories) {
    const entries = await readdir(`${path}/`, { withFileTypes: true }).catch((error: unknown) => {
      if (depth === 0) throw error;
      findings.unreadNotes.push(formatUnreadNote(path, error));
      return [];
    });
    for (const entry of entries) {
      if (findings.logs.length > MAX_LOG_COUNT) return;
      const child = `${path}/${entry.name}`;
      if (entry.isFile()) {
        await addFile(child, findings).catch((error: unknown) =>
          findings.unreadNotes.push(formatUnreadNote(child, error)),
        );
      } else if (entry.isSymbolicLink() && isLogName(entry.name) && (await pointsOutside(child, root))) {
        findings.unreadNotes.push(formatUnreadNote(child, "a link to a file elsewhere is read only if it is named"));
      } else if (!entry.isDirectory() || entry.name.startsWith(".") || EXCLUDED_DIRECTORIES.has(entry.name)) {
        addSkippedPath(child, findings);
      } else if (depth < MAX_DEPTH && directories.length < MAX_DIRECTORY_COUNT) {
        directories.push({ path: child, depth: depth + 1 });
      } else if (findings.unreadNotes.length < MAX_SKIPPED_NAME_COUNT) {
        findings.unreadNotes.push(formatUnreadNote(child, "the directory is nested too deeply, or there are too many"));
      }
    }
  }
}

async function pointsOutside(link: string, root: string): Promise<boolean> {
  const target = await realpath(link).catch(() => undefined);
  return target !== undefined && !isInside(normalize(await realpath(root)), normalize(target));
}

async function addFile(path: string, findings: Findings): Promise<void> {
  if (isArchiveName(path)) {
    if ((await stat(path)).size <= MAX_UNNAMED_ARCHIVE_BYTES) return addArchive(path, findings);
    throw new Error("an archive of this size is read only if it is named");
  }
  if (!(await isLog(path, () => Promise.resolve(createReadStream(path))))) return addSkippedPath(path, findings);
  findings.logs.push({ path, modifiedTime: (await stat(path)).mtimeMs });
}

async function addArchive(archive: string, findings: Findings): Promise<void> {
  try {
    for await (const entry of listArchiveEntries(archive)) {
      const { path, modifiedTime } = entry;
      if (findings.logs.length > MAX_LOG_COUNT) return;
      if (isArchiveName(path) || [archive, path].every((name) => /xz$/i.test(name))) {
        if (findings.unreadNotes.length < MAX_SKIPPED_NAME_COUNT)
          findings.unreadNotes.push(formatUnreadNote(path, "it is a nested archive"));
      } else if (await isLog(path, () => entry.open())) findings.logs.push({ path, modifiedTime });
      else addSkippedPath(path, findings);
    }
  } catch (error) {
    findings.unreadNotes.push(formatUnreadNote(archive, error));
  }
}

/** macOS adds a binary `._NAME` to an archive for each file. CloudWatch exports a stream to S3 as `000000.gz`. */
async function isLog(path: string, open: () => Promise<Chunks>): Promise<boolean> {
  const name = getBaseName(path);
  if (name.startsWith("._")) return false;
  if (isLogName(name) || /^\d{6}\.gz$/.test(name)) return true;
  return EXPORT_NAME.test(name.replace(COMPRESSION_SUFFIX, "")) && containsLogRecords(await open());
}

function addSkippedPath(path: string, findings: Findings): void {
  if (findings.skippedCount++ < MAX_SKIPPED_NAME_COUNT) findings.skippedPaths.push(path);
}
