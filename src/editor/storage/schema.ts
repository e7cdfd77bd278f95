// The keys on disk. They are independent of the in-memory types, and renaming one needs a new format: docs/storage.md.
import type { Incident } from "../../core/incidents/incident.ts";

/** The `data` of `marks.json` is a list of these, oldest first. */
export interface StoredRun {
  id: string;
  source: "terminal" | "task" | "debugger" | "notebook" | "channel" | "file" | "text";
  label: string;
  script?: string;
  origins?: string[];
  requested?: boolean;
  replay?: boolean;
  openEnded?: boolean;
  training?: boolean;
  startedAt: number;
  endedAt?: number;
  dropped: string[];
  context: { command?: string; cwd?: string; exitCode?: number };
  marks: StoredMark[];
}

export interface StoredMark {
  id: string;
  stream: string;
  loggedCommand?: string;
  foundAt: number;
  repeatedAt: number;
  markedLines: string[];
  importsFramework: boolean;
  /** `Incident` is a public type, whose fields never change. */
  diagnosis: { incident: Incident; placement: StoredPlacement };
}

export interface StoredPlacement {
  location?: StoredLocation;
  related: (StoredRange & { label: string; message: string })[];
  stacks: { label: string; frames: StoredFrame[] }[];
  script?: string;
  elsewhere: boolean;
  synchronous?: boolean;
}

export interface StoredRange {
  file: string;
  start: { line: number; column: number };
  end: { line: number; column: number };
}

export interface StoredLocation extends StoredRange {
  basis: "frame" | "cell" | "inferred";
  label: string;
  drift?: "moved" | "changed";
  source: { firstLine: number; lines: string[] };
}

export type StoredFrame = Incident["stacks"][number]["frames"][number] & {
  local?: { file: string; line: number; label: string };
};

/** The `data` of `logs.json`. */
export interface StoredLogs {
  since: number;
  files: [path: string, entry: StoredLogEntry][];
  jobs: { patterns: string[]; id?: string; owner: StoredLogWriter }[];
}

export interface StoredLogEntry {
  offset: number;
  check?: string;
  modified: number;
  doomed?: boolean;
  owner?: StoredLogWriter;
  closed?: boolean;
}

export interface StoredLogWriter {
  label: string;
  context: { command?: string; cwd?: string };
  script?: string;
  training?: boolean;
  tooling?: boolean;
  startedAt: number;
}
