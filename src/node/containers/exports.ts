import { CHUNK_BYTES, type Chunks, type OnUnread } from "./chunks.ts";
import { MESSAGE_FIELD, type ExportRecord } from "./export-record.ts";

/** `json-log` is a program's own log with one JSON record a line, which the classifier reads as it is. */
export type ExportFormat = "json" | "csv" | "json-log";

/** The records that are buffered to find their order. A newest-first export is read only up to this length. */
const MAX_BUFFERED_LENGTH = 32 * 1024 * 1024;
/** An estimate of the memory that a record needs apart from its text. */
const RECORD_OVERHEAD = 64;
const JSON_START = /^\s{0,100}(?:\[\s{0,100})?[[{]\s{0,100}["{]/;
const CLOUD_FIELD = /"(?:textPayload|jsonPayload|@message|_raw|_source|logStreamName|attributes|LogMessage|LogEntry)"/;
const CSV_COLUMN = /^[\w@.[\]/ -]{0,200}$/;

/** Returns the format of the export that starts with `head`, or undefined if it is none. */
export async function detectExportFormat(head: Buffer): Promise<ExportFormat | undefined> {
  const text = head.toString("utf8", 0, CHUNK_BYTES).replace(/^\uFEFF/, "");
  const [firstLine = ""] = text.split(/\r?\n/, 1);
  if (!JSON_START.test(text)) {
    const columns = firstLine.replaceAll('"', "").split(",");
    const isHeader = columns.length > 1 && columns.every((name) => CSV_COLUMN.test(name) && !name.startsWith(" "));
    return isHeader && columns.some((name) => MESSAGE_FIELD.test(name)) ? "csv" : undefined;
  }
  const records = (await import("./json-export.ts")).parseJsonSample(head);
  if (records.length === 0) return undefined;
  const isJsonLines = /^\{.*\}\s{0,9}$/.test(firstLine) && !/"\s?:\s?\[\s?[[{]/.test(firstLine);
  return isJsonLines && !CLOUD_FIELD.test(firstLine) && !isNewestFirst(records) ? "json-log" : "json";
}

/** Yields the messages of the export in `chunks` as lines of text, oldest first. */
export async function* readExport(
  chunks: Chunks,
  format: "json" | "csv",
  onUnread: OnUnread,
): AsyncGenerator<Uint8Array> {
  const batches =
    format === "json"
      ? (await import("./json-export.ts")).readJsonRecords(chunks, onUnread)
      : (await import("./csv-export.ts")).readCsvRecords(chunks, onUnread);
  const formatRecords = createFormatter();
  let buffered: ExportRecord[] = [];
  let bufferedLength = 0;
  let isOldestFirst = false;
  function* flushRecords(): Generator<Uint8Array> {
    if (!isOldestFirst && isNewestFirst(buffered)) buffered.reverse();
    if (buffered.length > 0) yield formatRecords(buffered);
    buffered = [];
    bufferedLength = 0;
  }
  for await (const batch of batches) {
    if (!Array.isArray(batch)) {
      yield* flushRecords();
      yield batch;
      continue;
    }
    for (const record of batch) {
      buffered.push(record);
      bufferedLength += record.text.length + RECORD_OVERHEAD;
    }
    if (bufferedLength < (isOldestFirst ? CHUNK_BYTES : MAX_BUFFERED_LENGTH)) continue;
    if (!isOldestFirst && isNewestFirst(buffered)) {
      onUnread(`it is sorted newest first, and only its latest ${buffered.length} records are read`);
      break;
    }
    isOldestFirst = true;
    yield* flushRecords();
  }
  yield* flushRecords();
}

function isNewestFirst(records: readonly ExportRecord[]): boolean {
  const signs = records.map(({ time }, index) => Math.sign(time - (records[index - 1]?.time ?? time)) || 0);
  return signs.reduce((sum, sign) => sum + sign, 0) < 0;
}

/** Records of any origin but the first stay JSON, from which the classifier separates interleaved processes. */
function createFormatter(): (records: readonly ExportRecord[]) => Uint8Array {
  let firstOrigin: string | undefined;
  const formatRecord = ({ text, origin }: ExportRecord): string => {
    firstOrigin ??= origin;
    return origin === undefined || origin === firstOrigin ? text : JSON.stringify({ log: text, pod: origin });
  };
  return (records) => Buffer.from(`${records.map(formatRecord).join("\n")}\n`);
}
