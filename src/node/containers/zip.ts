import yauzl from "yauzl";
import type { ArchiveEntry } from "./archive.ts";

/** Yields the files of the zip archive at `path`. */
export async function* readZipEntries(path: string): AsyncGenerator<ArchiveEntry> {
  const archive = await yauzl.openPromise(path, { autoClose: false });
  try {
    for await (const entry of archive.eachEntry()) {
      if (entry.fileName.endsWith("/")) continue;
      yield {
        name: entry.fileName,
        size: entry.uncompressedSize,
        modifiedTime: entry.getLastModDate().getTime(),
        open: () => archive.openReadStreamPromise(entry),
      };
    }
  } finally {
    archive.close();
  }
}
