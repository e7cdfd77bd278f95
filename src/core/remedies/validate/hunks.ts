import { structuredPatch } from "diff";
import type { Hunk } from "../model/remedy.ts";

const CONTEXT_LINE_COUNT = 2;

/** Returns the difference between two texts of one file, for display. */
export function createHunks(file: string, label: string, before: string, after: string): Hunk[] {
  const { hunks } = structuredPatch(label, label, before, after, undefined, undefined, { context: CONTEXT_LINE_COUNT });
  return hunks.map(({ oldStart, lines }) => ({
    file,
    label,
    firstLine: oldStart,
    lines: lines.flatMap(parseHunkLine),
  }));
}

/** Omits the marker for a missing final newline. */
function parseHunkLine(line: string): Hunk["lines"] {
  const change = line[0];
  const text = line.slice(1).replace(/\r$/, "");
  return change === " " || change === "-" || change === "+" ? [{ change, text }] : [];
}
