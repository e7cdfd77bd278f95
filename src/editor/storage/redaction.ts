import { setImmediate } from "node:timers/promises";
import type { StoredLogs, StoredLogWriter, StoredRun } from "./schema.ts";

/** Redacts the data of one stored file before each save. */
export class StorageRedactor {
  /** The results of the previous save, by their input as JSON. Most items do not change between saves. */
  private cache = new Map<string, unknown>();

  redactRuns(runs: StoredRun[]): Promise<StoredRun[]> {
    return this.redactItems(runs);
  }

  /** Modifies `logs`. Only the commands that write them can contain secrets. */
  async redactLogs(logs: StoredLogs): Promise<StoredLogs> {
    const entries: { owner?: StoredLogWriter }[] = [...logs.files.map(([, entry]) => entry), ...logs.jobs];
    const writers = await this.redactItems(entries.map((entry) => entry.owner));
    for (const [index, entry] of entries.entries()) entry.owner = writers[index];
    return logs;
  }

  private async redactItems<T>(items: T[]): Promise<T[]> {
    const keys = items.map((item) => JSON.stringify(item));
    const results = new Map<string, unknown>();
    for (const [index, key] of keys.entries()) {
      if (items[index] === undefined || results.has(key)) continue;
      results.set(key, this.cache.get(key) ?? (await redactItem(items[index])));
    }
    this.cache = results;
    return keys.map((key) => results.get(key) as T);
  }
}

/** Loads the rules on first use, and yields so that many items do not block the extension host. */
async function redactItem<T>(item: T): Promise<T> {
  const { redactForStorage } = await import("../../core/redaction/redact.ts");
  await setImmediate();
  return redactForStorage(item);
}
