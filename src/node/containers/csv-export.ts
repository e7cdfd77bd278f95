import { pipeline, Readable } from "node:stream";
import { parse } from "csv-parse";
import type { Chunks, OnUnread } from "./chunks.ts";
import { parseExportRecord, type ExportRecord } from "./export-record.ts";

const MAX_ROW_BYTES = 8 * 1024 * 1024;

/** Yields the records of a CSV export, whose first row names the columns. */
export async function* readCsvRecords(chunks: Chunks, onUnread: OnUnread): AsyncGenerator<ExportRecord[]> {
  const parser = parse({
    bom: true,
    columns: true,
    max_record_size: MAX_ROW_BYTES,
    record_delimiter: ["\r\n", "\n"],
    relax_column_count: true,
    relax_quotes: true,
    skip_records_with_error: true,
  });
  parser.once("skip", () => onUnread("it has a CSV row that is invalid or too long"));
  for await (const row of pipeline(Readable.from(chunks), parser, () => undefined)) {
    const record = parseExportRecord(row);
    if (record) yield [record];
  }
}
