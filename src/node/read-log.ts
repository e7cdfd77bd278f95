import { createReadStream } from "node:fs";
import type { Readable } from "node:stream";
import { getDiskPath, readArchiveEntry } from "./containers/archive.ts";
import { CHUNK_BYTES, peekChunks, type Chunks, type OnUnread } from "./containers/chunks.ts";
import { decompress } from "./containers/decompress.ts";
import { detectExportFormat, readExport } from "./containers/exports.ts";

/** Zip (and so a checkpoint), ELF, PNG, HDF5, JPEG, PDF, NumPy, pickle, and data that was compressed twice. */
const BINARY_SIGNATURE =
  /^(?:PK\x03\x04|\x7fELF|\x89(?:PNG|HDF)|\xff\xd8\xff|%PDF-|\x93NUMPY|\x80[\x02-\x05]|\x1f\x8b|\xfd7zXZ|\x28\xb5\x2f\xfd|BZh\d1AY)/;
const UTF16_ENCODINGS: Record<string, string> = { fffe: "utf-16le", feff: "utf-16be" };
const SAMPLE_BYTES = 8192;

/**
 * Yields the text of `log`, which is a stream or the path of a file or an archive entry. Compressed data is decompressed,
 * and an export is reduced to its messages. Throws for a binary file.
 */
export async function* readLog(
  log: string | Readable,
  onUnread: OnUnread = () => undefined,
): AsyncGenerator<Uint8Array> {
  const { head, chunks } = await peekChunks(convertToUtf8(decompress(openLog(log), onUnread)), CHUNK_BYTES);
  const format = await detectExportFormat(head);
  let isFirst = true;
  for await (const chunk of format === "json" || format === "csv" ? readExport(chunks, format, onUnread) : chunks) {
    if (isFirst && isBinary(chunk)) throw new Error("it is a binary file, not a log");
    isFirst = false;
    // One block of a decoder can be many megabytes, and a caller checks for cancellation between chunks.
    for (let offset = 0; offset < chunk.length; offset += CHUNK_BYTES)
      yield chunk.subarray(offset, offset + CHUNK_BYTES);
  }
}

/** Returns whether `source` contains log records as JSON, JSON Lines or CSV. Reads only its start. */
export async function containsLogRecords(source: Chunks): Promise<boolean> {
  const text = convertToUtf8(decompress(source, () => undefined));
  const { head } = await peekChunks(text, CHUNK_BYTES);
  await text.return(undefined);
  return (await detectExportFormat(head)) !== undefined;
}

function openLog(log: string | Readable): Chunks {
  if (typeof log !== "string") return log;
  return getDiskPath(log) === log ? createReadStream(log, { highWaterMark: CHUNK_BYTES }) : readArchiveEntry(log);
}

/** PowerShell redirects output as UTF-16 with a byte order mark, and the export parsers read only UTF-8. */
async function* convertToUtf8(source: Chunks): AsyncGenerator<Uint8Array> {
  const { head, chunks } = await peekChunks(source, 2);
  const encoding = UTF16_ENCODINGS[head.toString("hex", 0, 2)];
  const decoder = encoding === undefined ? undefined : new TextDecoder(encoding);
  for await (const chunk of chunks) yield decoder ? Buffer.from(decoder.decode(chunk, { stream: true })) : chunk;
}

/** NUL, bell, backspace and escape do not count, since real logs are full of them. */
function isBinary(chunk: Uint8Array): boolean {
  const sample = Buffer.from(chunk.subarray(0, SAMPLE_BYTES)).toString("latin1");
  const controlCount = sample.match(/[\x01-\x06\x10-\x1a\x1c-\x1f]/g)?.length ?? 0;
  return BINARY_SIGNATURE.test(sample) || controlCount > Math.max(8, sample.length * 0.04);
}
