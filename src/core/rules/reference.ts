import { RULES } from "./rules.ts";

/** A kind's entry in the manual and in `train-doctor explain`. Backticks delimit code. */
export interface ReferenceEntry {
  kind: string;
  name: string;
  about: string;
}

export function findReferenceEntry(kind: string): ReferenceEntry | undefined {
  return listReferenceEntries().find((entry) => entry.kind === kind);
}

/** Returns the built-in kinds in alphabetical order. */
export function listReferenceEntries(): ReferenceEntry[] {
  return RULES.map(({ kind, name, about }) => ({ kind, name, about })).sort((a, b) => (a.kind < b.kind ? -1 : 1));
}
