import type { Frame } from "../log/traceback/exception.ts";
import type { SourceRange } from "../text/text.ts";
import type { SourceCause } from "./source-cause.ts";

/** The workspace locations of an incident. Serializable. */
export interface IncidentLocations {
  location?: PrimaryLocation;
  /** The user's other frames, and where symptoms stopped. */
  related: RelatedLocation[];
  /** The incident's stacks, in the same order, with the local location of each user frame. */
  stacks: { label: string; frames: LocatedFrame[] }[];
  /** The run's entry script, where the command or the outermost frame shows it. */
  script?: string;
  /** The logged paths are not this workspace's own, so the run used another copy of these files. */
  elsewhere: boolean;
  /** The run had launch blocking on, so CUDA reported the fault at the line that caused it. */
  synchronous?: boolean;
  /** The defect at `location` that explains the loss trend of the incident. */
  cause?: SourceCause;
}

export interface PrimaryLocation extends SourceRange {
  basis: "frame" | "cell" | "inferred";
  /** The file's display name. */
  label: string;
  /** `moved`: the quoted source was found on another line. `changed`: it is gone, so the number was kept. */
  drift?: "moved" | "changed";
  /** The diagnostic's line with its context lines. */
  source: { firstLine: number; lines: string[] };
}

export interface RelatedLocation extends SourceRange {
  label: string;
  message: string;
}

export interface LocatedFrame extends Frame {
  /** Absent for library code, and for files that are not here. */
  local?: { file: string; line: number; label: string };
}
