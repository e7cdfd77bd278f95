import { createReadStream } from "node:fs";
import { pipeline, Readable } from "node:stream";
import tar from "tar-stream";
import type { ArchiveEntry } from "./archive.ts";
import type { Chunks } from "./chunks.ts";
import { decompress } from "./decompress.ts";

/** Yields the regular files of the tar archive at `path`. An entry can be read only until the next is requested. */
export async function* readTarEntries(path: string): AsyncGenerator<ArchiveEntry> {
  const extractor = tar.extract();
  // A damaged stream ends early, which the extractor reports.
  const source = Readable.from(decompress(createReadStream(path), () => undefined));
  pipeline(source, extractor as unknown as NodeJS.WritableStream, () => undefined);
  for await (const entry of extractor) {
    const { name, size, mtime, type } = entry.header;
    const iterator = (entry as Chunks)[Symbol.asyncIterator]();
    // It has no `return`, since closing an entry would destroy the extractor.
    const chunks: Chunks = { [Symbol.asyncIterator]: () => ({ next: () => iterator.next() }) };
    if (type === "file")
      yield { name, size: size ?? 0, modifiedTime: mtime?.getTime() ?? 0, open: () => Promise.resolve(chunks) };
    while (!(await iterator.next()).done);
  }
}
