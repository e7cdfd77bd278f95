import { stat } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import type { Chunks } from "./chunks.ts";

export interface ArchiveEntry {
  name: string;
  size: number;
  modifiedTime: number;
  open(): Promise<Chunks>;
}

const ARCHIVE_NAME = /\.(?:zip|tgz|tbz2?|txz|tzst|tar(?:\.(?:gz|bz2|xz|zst))?)$/i;
/** Separates the path of an archive from the name of an entry, as in `logs.zip!/rank0.log`. */
const ENTRY_SEPARATOR = "!/";
const MAX_CACHED_ENTRY_BYTES = 1024 * 1024;
const MAX_CACHE_BYTES = 32 * 1024 * 1024;
const CACHE_LIFETIME_MS = 10_000;

/** The small entries of the tar archive that was read last. Without them, each entry would need a pass of its own. */
let cache: { key: string; entries: Map<string, Buffer> } | undefined;
let cacheTimer: NodeJS.Timeout | undefined;

/** An archive is known by its name, since a PyTorch checkpoint has the content of a zip archive. */
export function isArchiveName(name: string): boolean {
  return ARCHIVE_NAME.test(name);
}

/** Returns the file on disk that contains `path`: its archive if it is an entry, and otherwise `path` itself. */
export function getDiskPath(path: string): string {
  const parts = path.split(ENTRY_SEPARATOR);
  const index = parts.findIndex(isArchiveName);
  return index < 0 ? path : parts.slice(0, index + 1).join(ENTRY_SEPARATOR);
}

/** Yields the files in `archive`, each with the path that `readArchiveEntry` takes. Nothing is written to disk. */
export async function* listArchiveEntries(archive: string): AsyncGenerator<ArchiveEntry & { path: string }> {
  const entries = isZip(archive)
    ? (await import("./zip.ts")).readZipEntries(archive)
    : (await import("./tar.ts")).readTarEntries(archive);
  for await (const entry of entries) {
    const segments = entry.name.split("/").filter((segment) => !/^\.{0,2}$/.test(segment));
    yield { ...entry, path: archive + ENTRY_SEPARATOR + segments.join("/") };
  }
}

/** Yields the bytes of the archive entry at `path`. */
export async function* readArchiveEntry(path: string): AsyncGenerator<Uint8Array> {
  const archive = getDiskPath(path);
  const cached = isZip(archive) ? undefined : (await loadSmallEntries(archive)).get(path);
  if (cached) {
    yield cached;
    return;
  }
  for await (const entry of listArchiveEntries(archive)) {
    if (entry.path !== path) continue;
    yield* await entry.open();
    return;
  }
  throw new Error("the archive has no such entry");
}

async function loadSmallEntries(archive: string): Promise<Map<string, Buffer>> {
  const key = `${archive} ${(await stat(archive)).mtimeMs}`;
  const entries = cache?.key === key ? cache.entries : await readSmallEntries(archive);
  cache = { key, entries };
  clearTimeout(cacheTimer);
  cacheTimer = setTimeout(() => (cache = undefined), CACHE_LIFETIME_MS).unref();
  return entries;
}

async function readSmallEntries(archive: string): Promise<Map<string, Buffer>> {
  const entries = new Map<string, Buffer>();
  let totalBytes = 0;
  try {
    for await (const entry of listArchiveEntries(archive)) {
      if (entry.size > MAX_CACHED_ENTRY_BYTES) continue;
      if ((totalBytes += entry.size + entry.path.length) > MAX_CACHE_BYTES) break;
      entries.set(entry.path, await buffer(await entry.open()));
    }
  } catch {
    // The entries before the damage are intact. Reading a later one reports the error.
  }
  return entries;
}

function isZip(archive: string): boolean {
  return /\.zip$/i.test(archive);
}
