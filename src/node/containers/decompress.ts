import { pipeline, Readable } from "node:stream";
import { constants, createGunzip } from "node:zlib";
import { CHUNK_BYTES, peekChunks, type Chunks, type OnUnread } from "./chunks.ts";

const SIGNATURE_BYTES = 10;

/** Each format but gzip needs a library, which is loaded on first use. */
const FORMATS: { name: string; signature: RegExp; decode(chunks: Chunks): Chunks | Promise<Chunks> }[] = [
  { name: "gzip", signature: /^\x1f\x8b/, decode: decodeGzip },
  {
    name: "zstd",
    // pzstd starts with a skippable frame.
    signature: /^(?:\x28\xb5\x2f\xfd|\x50\x2a\x4d\x18)/,
    decode: async (chunks) => (await import("./zstd.ts")).decodeZstd(chunks),
  },
  { name: "xz", signature: /^\xfd7zXZ/, decode: async (chunks) => (await import("./xz.ts")).decodeXz(chunks) },
  {
    name: "bzip2",
    signature: /^BZh\d(?:1AY|\x17rE)/,
    decode: async (chunks) => (await import("./bzip2.ts")).decodeBzip2(chunks),
  },
];

/** Yields `source`, decompressed if its content is compressed. Damaged data is read up to the damage. */
export async function* decompress(source: Chunks, onUnread: OnUnread): AsyncGenerator<Uint8Array> {
  const { head, chunks } = await peekChunks(source, SIGNATURE_BYTES);
  const format = FORMATS.find(({ signature }) => signature.test(head.toString("latin1", 0, SIGNATURE_BYTES)));
  if (!format) {
    yield* chunks;
    return;
  }
  const decoded = await format.decode(chunks);
  try {
    yield* decoded;
  } catch {
    onUnread(`its ${format.name} data is truncated or damaged`);
  }
}

function decodeGzip(chunks: Chunks): Chunks {
  // A killed job leaves a stream with no trailer, which contains all that was written.
  const gunzip = createGunzip({ chunkSize: CHUNK_BYTES, finishFlush: constants.Z_SYNC_FLUSH });
  return pipeline(Readable.from(chunks), gunzip, () => undefined);
}
