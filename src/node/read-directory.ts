import type { Dirent } from "node:fs";
import { opendir, readdir, stat } from "node:fs/promises";

const MAX_ENTRY_COUNT = 20_000;
/** On most file systems, a directory's size grows with its entry count. */
const LARGE_DIRECTORY_BYTES = 256 * 1024;

/** Returns up to `MAX_ENTRY_COUNT` entries of the directory at `path`, or none if it cannot be read. */
export async function readDirectory(path: string): Promise<Dirent[]> {
  try {
    // `readdir` is three times as fast as `opendir`, but cannot stop part-way through a million images.
    if ((await stat(path)).size > LARGE_DIRECTORY_BYTES) return await readFirstEntries(path);
    return (await readdir(path, { withFileTypes: true })).slice(0, MAX_ENTRY_COUNT);
  } catch {
    return [];
  }
}

async function readFirstEntries(path: string): Promise<Dirent[]> {
  const entries: Dirent[] = [];
  for await (const entry of await opendir(path, { bufferSize: 1024 })) {
    if (entries.push(entry) >= MAX_ENTRY_COUNT) break;
  }
  return entries;
}
