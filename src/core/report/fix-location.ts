import { getIndentation, type SourceRange } from "../text/text.ts";
import { isSafeRepair, type Remedy } from "../remedies/model/remedy.ts";
import type { Diagnosis } from "./diagnosis.ts";

export interface FixLocation extends SourceRange {
  label: string;
  remedy: Remedy;
}

/** Returns the range that the first safe repair changes, unless it is on the failing line or the command line. */
export function findFixLocation({ placement: { location }, remedies = [] }: Diagnosis): FixLocation | undefined {
  const remedy = remedies.find(isSafeRepair);
  if (!remedy?.setting) return undefined;
  const { file, start, end } = remedy.setting;
  if (file === location?.file && start.line <= location.end.line && location.start.line <= end.line) return undefined;
  const hunks = remedy.diff.filter((hunk) => hunk.file === file);
  const hunk = hunks.findLast(({ firstLine }) => firstLine <= start.line) ?? hunks[0];
  if (!hunk) return undefined;
  const fixLocation = { file, start, end, label: hunk.label, remedy };
  const text = hunk.lines.filter(({ change }) => change !== "+")[start.line - hunk.firstLine]?.text;
  if (start.line !== end.line || start.column !== end.column || !text?.trim()) return fixLocation;
  // An insertion has an empty range, so its whole line is used.
  const [startColumn, endColumn] = [getIndentation(text).length + 1, text.trimEnd().length + 1];
  return { ...fixLocation, start: { ...start, column: startColumn }, end: { ...end, column: endColumn } };
}
