import createBitReader from "unbzip2-stream/lib/bit_iterator.js";
import bzip2 from "unbzip2-stream/lib/bzip2.js";
import { CHUNK_BYTES, type Chunks } from "./chunks.ts";

const BLOCK_SIZE_UNIT = 100_000;
/** The decoder is synchronous, so the largest possible compressed block must be buffered before each call. */
const LOOKAHEAD_BYTES = 1_000_000;

/** Yields the decompressed `chunks` block by block. The library's own stream has no backpressure between blocks. */
export async function* decodeBzip2(chunks: Chunks): AsyncGenerator<Uint8Array> {
  const queue: Uint8Array[] = [];
  let inputBytes = 0;
  let reader: { bytesRead: number } | undefined;
  let blockSize = 0;
  /** Null between streams, of which a file can have several. */
  let checksum: number | null = null;

  function* decodeBlocks(reservedBytes: number): Generator<Uint8Array> {
    reader ??= createBitReader(() => queue.shift());
    while (inputBytes - reader.bytesRead > reservedBytes) {
      if (checksum === null) blockSize = BLOCK_SIZE_UNIT * bzip2.header(reader);
      let output = new Uint8Array(CHUNK_BYTES);
      let length = 0;
      const filled: Uint8Array[] = [];
      const appendByte = (byte: number): void => {
        output[length++] = byte;
        if (length < CHUNK_BYTES) return;
        filled.push(output);
        output = new Uint8Array(CHUNK_BYTES);
        length = 0;
      };
      checksum = bzip2.decompress(reader, appendByte, new Int32Array(blockSize), blockSize, checksum ?? 0);
      yield* [...filled, output.subarray(0, length)];
    }
    if (reservedBytes === 0 && checksum !== null) throw new Error("the bzip2 stream has no end marker");
  }

  for await (const chunk of chunks) {
    queue.push(chunk);
    inputBytes += chunk.length;
    yield* decodeBlocks(LOOKAHEAD_BYTES);
  }
  yield* decodeBlocks(0);
}
