import { Buffer } from "node:buffer";
import type { Workspace } from "../workspace/workspace.ts";

/** What the bytes of a checkpoint show. */
export interface Inspection {
  isComplete: boolean;
  /** Milliseconds since the Unix epoch. */
  modifiedAt: number;
  step?: number;
  epoch?: number;
  /** False if it is known to contain no optimizer state. */
  hasOptimizerState?: boolean;
}

const HEADER_BYTES = 1024 * 1024;
const MAX_SAFETENSORS_HEADER_BYTES = 16 * 1024 * 1024;
/** The end-of-central-directory record has 22 bytes, and `torch.save` writes no archive comment after it. */
const ZIP_END_BYTES = 22;
const ZIP_ENTRY = "PK\x03\x04";
const PICKLE_PROTOCOL = 0x80;
const STEP_KEYS = ["global_step", "step", "iteration", "iter", "iter_num"];
/** The operand length of pickle's BININT1, BININT2 and BININT opcodes. */
const INTEGER_BYTES: Record<string, number> = { K: 1, M: 2, J: 4 };

/** Inspects the first and last bytes of the file at `path`. Nothing is unpickled. Returns undefined if it is missing. */
export async function inspectFile(path: string, workspace: Workspace): Promise<Inspection | undefined> {
  const head = await workspace.readRange(path, 0, HEADER_BYTES);
  if (!head) return undefined;
  const { size, modifiedAt } = head;
  const bytes = Buffer.from(head.bytes);
  if (path.endsWith(".safetensors")) {
    return { modifiedAt, isComplete: size === (await readSafetensorsSize(path, bytes, workspace)) };
  }
  const tail = await workspace.readRange(path, Math.max(0, size - ZIP_END_BYTES), ZIP_END_BYTES);
  const trailer = Buffer.from(tail?.bytes ?? []).toString("latin1");
  const text = bytes.toString("latin1");
  // A plain pickle and the format before PyTorch 1.6 have no end record, so their length cannot be checked.
  if (!text.startsWith(ZIP_ENTRY)) return { modifiedAt, isComplete: bytes[0] === PICKLE_PROTOCOL && size > 2 };
  const pickleEnd = text.indexOf(ZIP_ENTRY, ZIP_ENTRY.length);
  const pickle = pickleEnd === -1 ? text : text.slice(0, pickleEnd);
  return {
    modifiedAt,
    isComplete: trailer.startsWith("PK\x05\x06"),
    step: STEP_KEYS.map((key) => findInteger(pickle, key)).find((value) => value !== undefined),
    epoch: findInteger(pickle, "epoch"),
    hasOptimizerState: pickleEnd === -1 ? undefined : pickle.includes("optim"),
  };
}

/** Returns the file size that the header declares, or undefined if the header is truncated or invalid. */
async function readSafetensorsSize(path: string, head: Buffer, workspace: Workspace): Promise<number | undefined> {
  const headerLength = head.length >= 8 ? Number(head.readBigUInt64LE()) : 0;
  if (headerLength === 0 || headerLength > MAX_SAFETENSORS_HEADER_BYTES) return undefined;
  const header = await workspace.readRange(path, 8, headerLength);
  let dataLength = 0;
  const text = Buffer.from(header?.bytes ?? []).toString();
  for (const [, end] of text.matchAll(/"data_offsets": ?\[\d{1,16}, ?(\d{1,16})\]/g)) {
    dataLength = Math.max(dataLength, Number(end));
  }
  return 8 + headerLength + dataLength;
}

/** Searches `pickle` for the string `key`, its memo opcode and an integer opcode. Returns that integer. */
function findInteger(pickle: string, key: string): number | undefined {
  const encodedKey = `X${String.fromCharCode(key.length)}\0\0\0${key}`;
  const keyOffset = pickle.indexOf(encodedKey);
  if (keyOffset === -1) return undefined;
  const memoOffset = keyOffset + encodedKey.length;
  const offset = memoOffset + (pickle[memoOffset] === "q" ? 2 : 5);
  const length = INTEGER_BYTES[pickle.charAt(offset)];
  if (length === undefined || offset + length >= pickle.length) return undefined;
  const operand = Buffer.from(pickle.slice(offset + 1, offset + 1 + length), "latin1");
  const value = length === 4 ? operand.readInt32LE() : operand.readUIntLE(0, length);
  return value >= 0 ? value : undefined;
}
