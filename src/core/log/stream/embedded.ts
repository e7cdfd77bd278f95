import { parseRecord } from "../../text/json.ts";
import { RECORD_MARKER } from "./line.ts";

const MESSAGE_KEYS = ["log", "message", "msg", "MESSAGE", "textPayload", "data", "text", "line", "event", "body"];
const EXCEPTION_KEY = /^(?:exc_?info|exc_text|exception|traceback|stack(?:_?trace|_info)?|error|err)$/i;
const LOGGER_KEY = /level|severity|time|record|stream|logger|^(?:ts|name|pid|host|rank)$/i;
const PROCESS_KEYS = ["host", "hostname", "pod", "container", "pid", "process", "rank"];
const MAX_RECORD_DEPTH = 3;

const RECORD_START = /\{\s?"/;
const ESCAPED_TRACEBACK = /(?:\\n|#012) {0,8}File \\{0,3}"|call last\)[:\s─╮]{0,200}(?:\\r)?(?:\\n|#012)/;
/** Captured output, printed as one Python or JSON string. */
const WHOLE_LITERAL = /^b?["'].*\\n["']$/;
/** loguru and rich print variables, whose values may quote a traceback. */
const VARIABLE_VALUE = /[│└]/;
const ESCAPE = /\\(?:u[\da-f]{4}|x[\da-f]{2}|033|[nrt"'\\])|#012/g;
const ESCAPED: Record<string, string> = { "\\n": "\n", "#012": "\n", "\\r": "\r", "\\t": "\t", "\\033": "\x1b" };
const TERMINAL_ESCAPE = /\x1b\[[\d;?]{0,64}[a-z]|\x1b\][^\x07\x1b\n]{0,4096}(?:\x07|\x1b\\)/gi;

interface EmbeddedLines {
  lines: string[];
  processKey: string;
  rank?: number;
}

/** Extracts the lines of a JSON log record, or of text with escaped line breaks. Returns undefined for other text. */
export function extractEmbeddedLines(text: string): EmbeddedLines | undefined {
  return extractRecordLines(text) ?? extractEscapedLines(text);
}

function extractRecordLines(text: string): EmbeddedLines | undefined {
  if (!text.includes("{")) return undefined;
  const end = text.trimEnd().replace(/[,\]]$/, "");
  const start = end.endsWith("}") ? end.search(RECORD_START) : -1;
  // Only a prefix may stand before a record. After other words, the object is part of a message.
  if (start < 0 || start > 120 || /Error|Exception|^\s{4}/.test(end.slice(0, start))) return undefined;
  if (end.slice(0, start).endsWith(RECORD_MARKER)) return undefined;
  const record = parseRecord(end.slice(start));
  if (!record || Object.keys(record).some((key) => /loss/i.test(key))) return undefined;
  // A dataset's row has a `text` too, but none of a logger's fields.
  if ("text" in record && !Object.keys(record).some((key) => LOGGER_KEY.test(key))) return undefined;
  const message = MESSAGE_KEYS.map((key) => record[key]).find((value) => typeof value === "string");
  const texts = [...(message === undefined ? [] : [message]), ...findExceptionTexts(record, MAX_RECORD_DEPTH)];
  if (texts.length === 0) return undefined;
  const process = PROCESS_KEYS.map((key) => record[key]).filter((value) => /string|number/.test(typeof value));
  const rank = typeof record.rank === "number" ? record.rank : undefined;
  const before = end.slice(0, start).replace(/^[,[]$/, "");
  return { lines: texts.flatMap(splitPlainLines).map((line) => before + line), processKey: process.join(" "), rank };
}

function findExceptionTexts(record: object, depth: number): string[] {
  return Object.entries(record).flatMap(([key, value]: [string, unknown]) => {
    if (typeof value === "string") return EXCEPTION_KEY.test(key) && value !== "" ? [value] : [];
    if (Array.isArray(value)) return EXCEPTION_KEY.test(key) ? value.filter((item) => typeof item === "string") : [];
    return typeof value === "object" && value !== null && depth > 1 ? findExceptionTexts(value, depth - 1) : [];
  });
}

function extractEscapedLines(text: string): EmbeddedLines | undefined {
  if (!text.includes("\\n") && !text.includes("#012")) return undefined;
  const offset = WHOLE_LITERAL.test(text) ? 0 : text.search(ESCAPED_TRACEBACK);
  if (offset < 0 || VARIABLE_VALUE.test(text.slice(0, Math.min(offset, text.indexOf("\\n"))))) return undefined;
  // Where only the line breaks were escaped, the other backslashes belong to Windows paths.
  const hasBarePaths = /"[A-Z]:\\[^\\]/i.test(text);
  const plain = hasBarePaths ? text.replace(/(?:\\r)?\\n(?![a-z_\d]+[\\.](?:py"|(?<=\\)))/g, "\n") : unescape(text);
  const lines = splitPlainLines(plain);
  if (/^["')\]},\s]*$/.test(lines.at(-1) ?? "")) lines.pop();
  return { lines, processKey: "" };
}

function unescape(text: string): string {
  return text.replace(ESCAPE, (escape) => {
    const isCode = escape[1] === "u" || escape[1] === "x";
    return ESCAPED[escape] ?? (isCode ? String.fromCharCode(parseInt(escape.slice(2), 16)) : escape.slice(1));
  });
}

function splitPlainLines(text: string): string[] {
  const lines = text.replace(TERMINAL_ESCAPE, "").split(/\r?\n|\r/);
  return lines.length > 1 && lines.at(-1) === "" ? lines.slice(0, -1) : lines;
}
