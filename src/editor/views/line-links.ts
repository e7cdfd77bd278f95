import type { LocatedFrame } from "../../core/locate/locations.ts";
import type { Diagnosis } from "../../core/report/diagnosis.ts";

/** The length of the message prefix that identifies an error's line in the terminal. */
const ERROR_KEY_LENGTH = 80;

export interface LineLink {
  startIndex: number;
  length: number;
  /** Absent for the error itself. */
  local?: NonNullable<LocatedFrame["local"]>;
}

/** Returns a link for the diagnosis's error in `line`, or for a frame whose logged path is not the local one. */
export function findLineLink(line: string, { incident, placement }: Diagnosis): LineLink | undefined {
  for (const { path, line: number, local, cell } of placement.stacks.flatMap(({ frames }) => frames)) {
    if (!local || cell || (local.file === path && local.line === number)) continue;
    const startIndex = line.indexOf(path);
    const length = startIndex === -1 ? 0 : getLinkLength(line.slice(startIndex), path, number);
    if (length > 0) return { startIndex, length, local };
  }
  const [message = ""] = incident.error.text.trim().split("\n", 1);
  const startIndex = message === "" ? -1 : line.indexOf(message.slice(0, ERROR_KEY_LENGTH));
  return startIndex === -1 ? undefined : { startIndex, length: Math.min(message.length, line.length - startIndex) };
}

function getLinkLength(text: string, path: string, number: number): number {
  const [after = "", digits] = /^(?:"?, line |:|\()(\d+)/.exec(text.slice(path.length)) ?? [];
  return Number(digits) === number ? path.length + after.length : 0;
}
