const ENCODINGS_BY_MARK: Record<string, string> = { "255,254": "utf-16le", "254,255": "utf-16be" };

/** Returns a decoder for the UTF-16 byte order mark that starts `bytes`, or else for UTF-8. It never throws. */
export function createDecoder(bytes: Uint8Array): InstanceType<typeof TextDecoder> {
  return new TextDecoder(ENCODINGS_BY_MARK[bytes.subarray(0, 2).join()]);
}
