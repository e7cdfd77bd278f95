import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import os from "node:os";
import path from "node:path";

export function writeFiles(directory, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(directory, name)), { recursive: true });
    writeFileSync(path.join(directory, name), content);
  }
}

const createdDirectories = [];
process.once("exit", () =>
  createdDirectories.forEach((directory) => rmSync(directory, { recursive: true, force: true })),
);

/** Creates a directory with `files`, which is deleted when the process exits. */
export function createTempDirectory(files = {}) {
  const directory = realpathSync(mkdtempSync(path.join(os.tmpdir(), "train-doctor-")));
  createdDirectories.push(directory);
  writeFiles(directory, files);
  return directory;
}
