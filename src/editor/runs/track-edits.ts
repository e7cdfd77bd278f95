import type { IncidentLocations, PrimaryLocation } from "../../core/locate/locations.ts";
import { matchesRedacted } from "../../core/redaction/marker.ts";
import type { SourceRange } from "../../core/text/text.ts";

/** The maximum distance, in lines, between a statement's expected and actual position. */
const MAX_SEARCH_DISTANCE = 5000;

/** The lines `first` to `last`, from 1, were replaced by text with this many line breaks. */
export interface LineChange {
  first: number;
  last: number;
  breaks: number;
}

/** A file after its changes. `getLine` is 1-based, and returns undefined outside the file. */
export interface ChangedFile {
  path: string;
  /** In the order in which they were applied. Undefined where only the result is known, as for a change on disk. */
  changes?: readonly LineChange[];
  getLine(line: number): string | undefined;
}

/**
 * Shifts `locations` by the changes of `file`. `edited` indicates that `sourceLines` are no longer in the file. Their
 * text decides that, not the range of a change: Enter at the end of the line does not modify it, and a formatter or a
 * reload may replace the whole file with similar text. `wasEdited` is the previous result.
 */
export function trackEdits(
  locations: IncidentLocations,
  sourceLines: readonly string[],
  file: ChangedFile,
  wasEdited = false,
): { placement: IncidentLocations; edited: boolean } {
  const { location } = locations;
  const primary = location?.file === file.path ? location : undefined;
  const line = primary && findSourceLines(primary, sourceLines, file, wasEdited);
  const getLineDelta = (path: string, from: number): number => {
    if (path !== file.path) return 0;
    if (line !== undefined && from === primary?.start.line) return line - from;
    return shiftLine(from, from, file.changes ?? []).line - from;
  };
  return { placement: moveLocations(locations, getLineDelta), edited: primary !== undefined && line === undefined };
}

function findSourceLines(
  range: PrimaryLocation,
  sourceLines: readonly string[],
  file: ChangedFile,
  wasEdited: boolean,
): number | undefined {
  const { line, doubt } = file.changes
    ? shiftLine(range.start.line, range.end.line, file.changes)
    : { line: range.start.line, doubt: MAX_SEARCH_DISTANCE };
  const hasLines = (lines: readonly string[], first: number): boolean =>
    lines.every((text, index) => matchesRedacted(file.getLine(first + index), text));
  // Edited lines that return at another position need their old context, or any equal statement would match.
  const matchesAtLine = (first: number): boolean =>
    hasLines(sourceLines, first) &&
    (!wasEdited || first === line || hasLines(range.source.lines, first + range.source.firstLine - range.start.line));
  const insertsLines = file.changes?.some(({ first, last, breaks }) => breaks > last - first) ?? false;
  const maxDistance = wasEdited && insertsLines ? MAX_SEARCH_DISTANCE : Math.min(doubt, MAX_SEARCH_DISTANCE);
  for (let distance = 0; distance <= maxDistance; distance += 1) {
    const found = [line + distance, line - distance].find(matchesAtLine);
    if (found !== undefined) return found;
  }
  return undefined;
}

/** Returns the new number of line `first`, and its maximum error if a change overlaps the lines. */
function shiftLine(first: number, last: number, changes: readonly LineChange[]): { line: number; doubt: number } {
  let line = first;
  let doubt = 0;
  for (const change of changes) {
    if (change.last < line) line += change.breaks - (change.last - change.first);
    else if (change.first <= line + last - first) doubt += Math.max(change.breaks, line - change.first);
  }
  return { line, doubt };
}

/** Returns `locations` itself if nothing moves. */
function moveLocations(
  locations: IncidentLocations,
  getLineDelta: (path: string, line: number) => number,
): IncidentLocations {
  let moved = false;
  const recordDelta = (path: string, line: number): number => {
    const lines = getLineDelta(path, line);
    moved ||= lines !== 0;
    return lines;
  };
  const moveRange = <S extends SourceRange>(range: S): S => {
    const lines = recordDelta(range.file, range.start.line);
    const { start, end } = range;
    return { ...range, start: { ...start, line: start.line + lines }, end: { ...end, line: end.line + lines } };
  };
  const { location } = locations;
  const result: IncidentLocations = {
    ...locations,
    location: location && {
      ...moveRange(location),
      source: {
        ...location.source,
        firstLine: location.source.firstLine + recordDelta(location.file, location.start.line),
      },
    },
    related: locations.related.map(moveRange),
    stacks: locations.stacks.map((stack) => ({
      ...stack,
      frames: stack.frames.map(({ local, ...frame }) =>
        local ? { ...frame, local: { ...local, line: local.line + recordDelta(local.file, local.line) } } : frame,
      ),
    })),
  };
  return moved ? result : locations;
}
