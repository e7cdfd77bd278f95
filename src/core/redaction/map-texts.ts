/** Receives consecutive lines and the name of the field that contains them, and returns as many lines. */
export type TextTransform = (lines: string[], fieldName: string) => string[];

/** These fields contain enumeration values and ids, on which other code branches. */
const ENUMERATION_FIELDS = new Set(
  "kind type role severity id basis change drift confidence applicability phase site".split(" "),
);

/**
 * Returns a copy of the plain data `value` with `transform` applied to every string, whichever field contains it. The
 * strings of an array, or its elements' `text` fields, are passed together, since a secret may follow its name's line.
 */
export function mapTexts<T>(value: T, transform: TextTransform, fieldName = ""): T {
  if (typeof value === "string") {
    const isEnumeration = ENUMERATION_FIELDS.has(fieldName) && /^[\w.+ -]{0,60}$/.test(value);
    return isEnumeration ? value : (transform([value], fieldName)[0] as T);
  }
  if (typeof value !== "object" || value === null) return value;
  if (!Array.isArray(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapTexts(item, transform, key)])) as T;
  }
  const items: unknown[] = value;
  if (items.length > 0 && items.every((item) => typeof item === "string")) return transform(items, fieldName) as T;
  if (items.length === 0 || !items.every(hasText))
    return items.map((item) => mapTexts(item, transform, fieldName)) as T;
  const lines = transform(
    items.map((item) => item.text),
    "text",
  );
  return items.map((item, index) => ({
    ...mapTexts({ ...item, text: undefined }, transform),
    text: lines[index],
  })) as T;
}

function hasText(item: unknown): item is { text: string } {
  return typeof (item as { text?: unknown } | null | undefined)?.text === "string";
}
