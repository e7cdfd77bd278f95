import { Readable } from "node:stream";
import xz from "xz-decompress";
import type { Chunks } from "./chunks.ts";

/** Returns the decompressed `chunks`. The library decodes one stream at a time, so calls must not be nested. */
export function decodeXz(chunks: Chunks): Chunks {
  return new xz.XzReadableStream(Readable.toWeb(Readable.from(chunks)) as ReadableStream<Uint8Array>);
}
