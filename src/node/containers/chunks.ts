export type Chunks = AsyncIterable<Uint8Array>;

/** Receives the reason why the rest of a log was not read. */
export type OnUnread = (reason: string) => void;

export const CHUNK_BYTES = 64 * 1024;

/**
 * Returns the start of `source`, which has at least `minimumBytes` unless `source` is shorter, and all of its chunks.
 * It does not seek, so `source` can be a pipe.
 */
export async function peekChunks(source: Chunks, minimumBytes: number): Promise<{ head: Buffer; chunks: Chunks }> {
  const iterator = source[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (head.length < minimumBytes) {
    const next = await iterator.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  async function* replayChunks(): AsyncGenerator<Uint8Array> {
    try {
      if (head.length > 0) yield head;
      yield* { [Symbol.asyncIterator]: () => iterator };
    } finally {
      await iterator.return?.();
    }
  }
  return { head, chunks: replayChunks() };
}
