import {
  closeSync,
  fchmodSync,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  mkdtempSync,
  openSync,
  readFileSync,
  rmSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import os from "node:os";
import path from "node:path";

/** One file's whole text, with its byte order mark. */
export interface FileChange {
  path: string;
  before: string;
  after: string;
}

interface OpenFile extends FileChange {
  descriptor: number;
}

/**
 * Applies all of `changes` or none. Each file is overwritten in place, because only its own inode has its owner, group,
 * ACL, extended attributes and hard links. A backup of each exists until all are written. Throws an error that names
 * the file, with the reason as its `cause`.
 */
export function writeChanges(changes: readonly FileChange[]): void {
  const files: OpenFile[] = [];
  try {
    for (const change of changes) {
      wrapErrors(`cannot write ${change.path}`, () => {
        const descriptor = openSync(change.path, "r+");
        files.push({ ...change, descriptor });
        if (readFileSync(descriptor, "utf8") !== change.before) throw new Error("it has changed since it was read");
      });
    }
    overwriteFiles(files);
  } finally {
    for (const { descriptor } of files) closeSync(descriptor);
  }
}

function overwriteFiles(files: readonly OpenFile[]): void {
  const backupDirectory = wrapErrors(`cannot write a backup in ${os.tmpdir()}`, () => writeBackups(files));
  const started: OpenFile[] = [];
  try {
    for (const file of files) {
      started.push(file);
      wrapErrors(`cannot write ${file.path}`, () => overwriteFile(file.descriptor, file.after));
    }
  } catch (error) {
    for (const file of started) {
      const message = `cannot restore ${file.path}, whose original is in ${backupDirectory}`;
      wrapErrors(message, () => overwriteFile(file.descriptor, file.before));
    }
    rmSync(backupDirectory, { recursive: true });
    throw error;
  }
  rmSync(backupDirectory, { recursive: true });
}

function writeBackups(files: readonly OpenFile[]): string {
  const directory = mkdtempSync(path.join(os.tmpdir(), "train-doctor-backup-"));
  try {
    for (const [index, file] of files.entries()) {
      writeFileSync(path.join(directory, `${index}-${path.basename(file.path)}`), file.before, { flush: true });
    }
  } catch (error) {
    rmSync(directory, { recursive: true });
    throw error;
  }
  return directory;
}

/** Extends the file first, so that a full disk or quota fails before any existing byte is overwritten. */
function overwriteFile(descriptor: number, text: string): void {
  const bytes = Buffer.from(text);
  const { size, mode } = fstatSync(descriptor);
  writeRange(descriptor, bytes, size, bytes.length);
  fsyncSync(descriptor);
  writeRange(descriptor, bytes, 0, Math.min(size, bytes.length));
  ftruncateSync(descriptor, bytes.length);
  fsyncSync(descriptor);
  // A write clears the set-user-ID and set-group-ID bits, and only the owner can set them again.
  const written = fstatSync(descriptor);
  if (written.mode !== mode && written.uid === process.geteuid?.()) fchmodSync(descriptor, mode);
}

function writeRange(descriptor: number, bytes: Buffer, start: number, end: number): void {
  for (let offset = start; offset < end;) offset += writeSync(descriptor, bytes, offset, end - offset, offset);
}

function wrapErrors<T>(message: string, action: () => T): T {
  try {
    return action();
  } catch (cause) {
    throw new Error(message, { cause });
  }
}
