/** A part of a message that is entirely code or entirely text. */
export interface ProsePart {
  text: string;
  code: boolean;
}

/** Splits `prose` at its backticks. An unpaired backtick remains text. */
export function splitProse(prose: string): ProsePart[] {
  return sanitizeControlCharacters(prose.replaceAll(/[\r\n]+/g, " "))
    .split(/`([^`]+)`/)
    .map((text, index) => ({ text, code: index % 2 === 1 }))
    .filter((part) => part.text !== "");
}

/** Replaces the control characters and bidirectional marks in `text`. */
export function sanitizeControlCharacters(text: string): string {
  return text.replaceAll(/[\0-\x08\v-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, "\uFFFD");
}
