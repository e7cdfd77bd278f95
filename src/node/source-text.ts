import { isUtf8 } from "node:buffer";
import { createDecoder } from "../core/text/decoder.ts";
import type { SourceFile } from "../core/workspace/workspace.ts";

/** Returns undefined for binary data. Only valid UTF-8 is editable, because edits are written as UTF-8. */
export function decodeSource(bytes: Buffer): SourceFile | undefined {
  const text = createDecoder(bytes).decode(bytes);
  return text.includes("\0") ? undefined : { text, editable: isUtf8(bytes) };
}
