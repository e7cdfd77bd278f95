import { Buffer } from "node:buffer";
import { createDecoder } from "../../text/decoder.ts";

/** Converts strings, and UTF-16 with a byte order mark, to UTF-8. Other bytes are returned undecoded. */
export class Transcoder {
  private decoder?: ReturnType<typeof createDecoder>;
  /** The first byte of a byte order mark, or the high surrogate, at which the previous chunk ended. */
  private pendingByte: number[] = [];
  private pendingSurrogate = "";

  push(chunk: Uint8Array | string): Buffer {
    if (typeof chunk === "string") return this.encodeString(chunk);
    const bytes = this.decoder ? chunk : Buffer.concat([Buffer.from(this.pendingByte), chunk]);
    if (!this.decoder && bytes.length === 1 && (bytes[0] as number) >= 0xfe) {
      this.pendingByte = [...bytes];
      return Buffer.alloc(0);
    }
    this.decoder ??= createDecoder(bytes);
    if (this.decoder.encoding === "utf-8") return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    return Buffer.from(this.decoder.decode(bytes, { stream: true }));
  }

  private encodeString(chunk: string): Buffer {
    const text = this.pendingSurrogate + chunk;
    this.pendingSurrogate = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : "";
    return Buffer.from(text.slice(0, text.length - this.pendingSurrogate.length));
  }
}
