/** Replaces sensitive text in stored data. Unlike `<token>`, it leaves a shell command's syntax intact. */
export const REDACTION_MARKER = "__REDACTED__";

/** Returns true if `text` equals `expected`, in which each `REDACTION_MARKER` matches any text. */
export function matchesRedacted(text: string | undefined, expected: string | undefined): boolean {
  if (text === undefined || !expected?.includes(REDACTION_MARKER)) return text === expected;
  const [prefix = "", ...segments] = expected.split(REDACTION_MARKER);
  const suffix = segments.pop() ?? "";
  let offset = prefix.length;
  for (const segment of segments) {
    const index = text.indexOf(segment, offset);
    if (index < 0) return false;
    offset = index + segment.length;
  }
  return text.startsWith(prefix) && text.endsWith(suffix) && offset <= text.length - suffix.length;
}
