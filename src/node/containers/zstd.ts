import { Decompress } from "fzstd";
import type { Chunks } from "./chunks.ts";

/** Four bytes can encode a block of 128 KiB, so this limits the output of one step to 32 MiB. */
const STEP_BYTES = 1024;

/** Yields the decompressed `chunks`. The Node 20 of VS Code has no zstd in `node:zlib`. */
export async function* decodeZstd(chunks: Chunks): AsyncGenerator<Uint8Array> {
  const blocks: Uint8Array[] = [];
  const decoder = new Decompress((block) => blocks.push(block));
  for await (const chunk of chunks) {
    for (let offset = 0; offset < chunk.length; offset += STEP_BYTES) {
      decoder.push(chunk.subarray(offset, offset + STEP_BYTES));
      yield* blocks.splice(0);
    }
  }
  decoder.push(new Uint8Array(), true);
  yield* blocks;
}
