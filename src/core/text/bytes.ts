const UNITS = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB"];

export const GIB = 2 ** 30;

/** The source of a pattern with one group, for sizes such as `2.00 MiB`, `1,024 bytes` and `11.2G`. */
export const SIZE_PATTERN_SOURCE = String.raw`(\d[\d,]{0,26}(?:\.\d{1,9})? ?(?:[KMGTP]i?B?|[Bb]ytes|B))`;

/** Parses a size. Frameworks also use `GB` for powers of 1,024. */
export function parseBytes(text: string): number {
  const prefix = /[KMGTP]/.exec(text)?.[0];
  return Number.parseFloat(text.replaceAll(",", "")) * 1024 ** (prefix ? "KMGTP".indexOf(prefix) + 1 : 0);
}

export function formatBytes(bytes: number): string {
  const power = Math.min(UNITS.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  const value = bytes / 1024 ** power;
  return `${Number(value.toFixed(value < 100 ? 1 : 0))} ${UNITS[power]}`;
}
