import { JSONParser } from "@streamparser/json";
import type { Chunks, OnUnread } from "./chunks.ts";
import { parseExportRecord, type ExportRecord } from "./export-record.ts";

/** The parser keeps everything that it has read since the last record. */
const MAX_PENDING_BYTES = 8 * 1024 * 1024;

/** Returns the complete records in `head`, the start of a file. Returns none if `head` is not the start of JSON. */
export function parseJsonSample(head: Uint8Array): ExportRecord[] {
  const records: ExportRecord[] = [];
  return succeeds(() => createParser(records).write(head)) ? records : [];
}

/** Yields the records of a JSON document or of JSON Lines. From a chunk that is not JSON on, it yields the chunks. */
export async function* readJsonRecords(
  chunks: Chunks,
  onUnread: OnUnread,
): AsyncGenerator<ExportRecord[] | Uint8Array> {
  const records: ExportRecord[] = [];
  const parser = createParser(records);
  let pendingBytes = 0;
  let isJson = true;
  for await (const chunk of chunks) {
    pendingBytes += chunk.length;
    if (isJson && pendingBytes > MAX_PENDING_BYTES) return onUnread("it has a JSON value that is too long");
    isJson &&= succeeds(() => parser.write(chunk));
    if (records.length > 0) {
      pendingBytes = 0;
      yield records.splice(0);
    }
    if (!isJson) yield chunk;
  }
  if (isJson && !succeeds(() => parser.end())) onUnread("its JSON is truncated");
}

/** Returns a parser that appends each record to `records` and removes it from the document. */
function createParser(records: ExportRecord[]): JSONParser {
  const parser = new JSONParser({ separator: "" });
  parser.onValue = ({ value, parent, stack }): void => {
    if (typeof value !== "object" || (parent !== undefined && !Array.isArray(parent))) return;
    const record = parseExportRecord(value, stack.at(-1)?.value);
    if (!record) return;
    records.push(record);
    if (parent) parent.length = 0;
  };
  return parser;
}

function succeeds(action: () => void): boolean {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}
