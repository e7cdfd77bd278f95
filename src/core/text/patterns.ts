/** Returns the alternation of `patterns`. Separate literals stay readable and are linted. */
export function createUnionPattern(patterns: RegExp[], flags = ""): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"), flags);
}

/** Returns the alternation of `patterns`, anchored at the start of the text. */
export function createPrefixPattern(patterns: RegExp[]): RegExp {
  return new RegExp(`^(?:${createUnionPattern(patterns).source})`);
}
