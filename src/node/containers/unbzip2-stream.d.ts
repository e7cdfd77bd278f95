declare module "unbzip2-stream/lib/bit_iterator.js" {
  export default function createBitReader(getNextChunk: () => Uint8Array | undefined): { bytesRead: number };
}

declare module "unbzip2-stream/lib/bzip2.js" {
  const bzip2: {
    /** Reads a stream's header, and returns its block size in units of 100,000 bytes. */
    header(reader: object): number;
    /** Decodes one block, and returns the stream's checksum so far, or null at the end of the stream. */
    decompress(
      reader: object,
      onByte: (byte: number) => void,
      buffer: Int32Array,
      size: number,
      checksum: number,
    ): number | null;
  };
  export default bzip2;
}
