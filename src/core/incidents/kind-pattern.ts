/** Returns true if `kind` equals one of `patterns`, or is in the family of one such as `cudnn.*`. */
export function matchesKind(kind: string, patterns: readonly string[]): boolean {
  return patterns.some((entry) => (entry.endsWith(".*") ? `${kind}.`.startsWith(entry.slice(0, -1)) : entry === kind));
}
