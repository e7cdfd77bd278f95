import { createHash } from "node:crypto";
import type { Stats } from "node:fs";

/** Identifies the log that an incident was read from. */
export interface LogSource {
  /** The SHA-256 digest of the log's text. */
  digest: string;
  /** Empty for standard input. */
  paths: string[];
  /** The latest time at which the log can have been written, in milliseconds since the epoch, if that is known. */
  modifiedTime?: number;
}

const LINE_TIMESTAMP = /^\[?(20\d\d-\d\d-\d\d)[ T](\d\d:\d\d:\d\d)/gm;
/** A timestamp's time zone is unknown, and UTC-12 is the last to reach it. */
const MAX_ZONE_OFFSET_MS = 12 * 3_600_000;

/** Computes a `LogSource` from a log's chunks. A pipe has no modification time, so its last timestamp is used. */
export class LogSourceBuilder {
  private readonly hash = createHash("sha256");
  private readonly paths: string[];
  private readonly isPipe: boolean;
  private modifiedTime: number | undefined;

  constructor(paths: string[], stats: readonly Stats[]) {
    this.paths = paths;
    this.isPipe = stats.some((entry) => !entry.isFile());
    if (!this.isPipe) this.modifiedTime = Math.max(...stats.map((entry) => entry.mtimeMs));
  }

  addChunk(chunk: Uint8Array): void {
    this.hash.update(chunk);
    if (!this.isPipe) return;
    const [, date, time] = [...Buffer.from(chunk).toString("latin1").matchAll(LINE_TIMESTAMP)].at(-1) ?? [];
    this.modifiedTime = Date.parse(`${date}T${time}Z`) + MAX_ZONE_OFFSET_MS || this.modifiedTime;
  }

  build(): LogSource {
    return { digest: this.hash.digest("hex"), paths: this.paths, modifiedTime: this.modifiedTime };
  }
}
