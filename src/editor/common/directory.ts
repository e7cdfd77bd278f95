import { watch, type FSWatcher } from "node:fs";
import { readdir } from "node:fs/promises";

/** Returns undefined if `directory` does not exist, or the system has no watches left. */
export function watchDirectory(directory: string, onChange: (name: string) => void): FSWatcher | undefined {
  try {
    return watch(directory, (_event, name) => name !== null && onChange(name)).on("error", () => undefined);
  } catch {
    return undefined;
  }
}

export function listDirectory(directory: string): Promise<string[]> {
  return readdir(directory).catch(() => []);
}
