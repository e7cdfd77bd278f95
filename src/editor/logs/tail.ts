import { createHash } from "node:crypto";
import { open, stat, type FileHandle } from "node:fs/promises";

const CHUNK_BYTES = 256 * 1024;
/** Each read includes this many preceding bytes, to detect a replaced file. */
const OVERLAP_BYTES = 256;
const MAX_UNREAD_BYTES = 32 * 1024 * 1024;

/** How far a file has been read. Plain data, so that it can be stored. */
export interface Position {
  offset: number;
  /** A hash of the bytes before `offset`, once they have been seen. */
  checksum?: string;
  /** The file's modification time at the last read. */
  modified: number;
  /** A command is about to overwrite the file, so any change resets `offset`. */
  isOverwritePending?: boolean;
}

export type TailEvent =
  { type: "restarted" } | { type: "skipped" } | { type: "text"; bytes: Uint8Array; start: number };

/**
 * Yields the content after `position`, and advances it. Truncation and rotation are detected by content, because some
 * network file systems have no stable inode numbers, and `rsync` replaces a file with a longer copy.
 */
export async function* tailFile(path: string, position: Position): AsyncGenerator<TailEvent> {
  // Opening a named pipe would block.
  if (!(await stat(path).catch(() => undefined))?.isFile()) return;
  // Opening also makes NFS ask its server, where a plain stat may answer from a cache.
  const file = await open(path);
  try {
    const { size, mtimeMs } = await file.stat();
    if (position.isOverwritePending && mtimeMs === position.modified && size === position.offset) return;
    if (position.isOverwritePending || size < position.offset) yield restart(position);
    yield* readTo(size, file, position);
    position.modified = mtimeMs;
  } finally {
    await file.close();
  }
}

async function* readTo(size: number, file: FileHandle, position: Position): AsyncGenerator<TailEvent> {
  do {
    const start = position.offset;
    const overlap = Math.min(start, OVERLAP_BYTES);
    const buffer = Buffer.allocUnsafe(overlap + Math.min(size - start, CHUNK_BYTES));
    const read = buffer.subarray(0, (await file.read(buffer, 0, buffer.length, start - overlap)).bytesRead);
    if (position.checksum !== undefined && position.checksum !== computeHash(read.subarray(0, overlap))) {
      yield restart(position);
    } else if (size - start > MAX_UNREAD_BYTES) {
      // An even offset keeps UTF-16 aligned.
      Object.assign(position, { offset: size - MAX_UNREAD_BYTES + (size % 2), checksum: undefined });
      yield { type: "skipped" };
    } else {
      if (read.length < buffer.length) return;
      Object.assign(position, {
        offset: start + read.length - overlap,
        checksum: computeHash(read.subarray(-OVERLAP_BYTES)),
      });
      if (read.length > overlap) yield { type: "text", bytes: read.subarray(overlap), start };
    }
  } while (position.offset < size);
}

function restart(position: Position): TailEvent {
  Object.assign(position, { offset: 0, checksum: undefined, isOverwritePending: undefined });
  return { type: "restarted" };
}

function computeHash(bytes: Uint8Array): string {
  return createHash("sha256").update(bytes).digest("base64").slice(0, 12);
}
