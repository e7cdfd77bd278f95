/** One entry of a cloud console's export. */
export interface ExportRecord {
  text: string;
  /** Increases with time. NaN if the entry has no timestamp. */
  time: number;
  /** The log stream, pod or host that wrote the entry. */
  origin?: string;
}

/** The fields of CloudWatch, Google Cloud, Azure Monitor, Datadog, Splunk, Elasticsearch, Loki, Docker and journald. */
export const MESSAGE_FIELD =
  /^(?:@?message|textPayload|(?:jsonPayload|_source)\.(?:message|log)|log|log_?(?:message|entry|line)|_raw|msg|line)$/i;
const TIME_FIELD = /^(?:@?timestamp|_?time|ts|date(?:time)?|TimeGenerated(?: \[\w+\])?)$/i;
const ORIGIN_FIELD =
  /^(?:@?logStream(?:Name)?|(?:resource\.labels\.)?(?:pod_?name|task_name)|pod|host|hostname|rank)$/i;
const ENVELOPE_FIELDS = ["jsonPayload", "_source", "attributes", "content", "result"];
const EXCEPTION_FIELD = /^(?:exc_?info|exc_text|exception|traceback|stack_?trace)$/i;

type Fields = Record<string, unknown>;

/**
 * Returns the record that `value`, a JSON value or a CSV row, represents, or undefined if it has no message. `table` is
 * the object that contains the list of records.
 */
export function parseExportRecord(value: unknown, table?: unknown): ExportRecord | undefined {
  const row = Array.isArray(value) ? convertRow(value, toFields(table).columns) : toFields(value);
  // Kaggle's `data` is too common a name to be a message field by itself.
  const outer = "stream_name" in row ? { line: row.data, ...row } : row;
  const envelopes = ENVELOPE_FIELDS.map((name) => toFields(outer[name]));
  const fields = [outer, ...envelopes, toFields(toFields(outer.resource).labels)].flatMap((part) =>
    Object.entries(part),
  );
  const findValues = (pattern: RegExp): string[] =>
    fields.flatMap(([name, field]) => (pattern.test(name) && /string|number/.test(typeof field) ? String(field) : []));
  const messages = findValues(MESSAGE_FIELD);
  if (messages.length === 0) return undefined;
  const [timestamp = ""] = findValues(TIME_FIELD);
  return {
    text: [messages.find(Boolean) ?? "", ...findValues(EXCEPTION_FIELD).filter(Boolean)]
      .join("\n")
      .replace(/\r?\n$/, ""),
    time: parseTimestamp(timestamp),
    origin: findValues(ORIGIN_FIELD).join(" ") || undefined,
  };
}

/**
 * Azure Monitor's row has a value for each of `columns`, Loki's is `[nanoseconds, line]`, and that of CloudWatch Logs
 * Insights is a list of `{field, value}`.
 */
function convertRow(row: unknown[], columns: unknown): Fields {
  if (Array.isArray(columns))
    return Object.fromEntries(row.map((cell, index) => [String(toFields(columns[index]).name), cell]));
  const [timestamp, line] = row;
  if (typeof timestamp === "string" && /^\d{19}$/.test(timestamp)) return { timestamp, line };
  return Object.fromEntries(
    row.map(toFields).map(({ field, value }) => [typeof field === "string" ? field : "", value]),
  );
}

function toFields(value: unknown): Fields {
  return typeof value === "object" && value !== null ? (value as Fields) : {};
}

/** The lines of a traceback are microseconds apart, and `Date.parse` keeps only milliseconds. */
function parseTimestamp(timestamp: string): number {
  if (/^\d+(?:\.\d+)?$/.test(timestamp)) return Number(timestamp);
  return Date.parse(timestamp) + Number(`0.${/:\d\d\.\d{3}(\d{1,6})/.exec(timestamp)?.[1] ?? 0}`);
}
