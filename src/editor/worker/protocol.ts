import type { Config } from "../../core/config/config.ts";
import type { Incident, Snapshot } from "../../core/incidents/incident.ts";
import type { LogFileStart } from "../../core/incidents/log-groups.ts";
import type { IncidentLocations } from "../../core/locate/locations.ts";
import type { RunContext } from "../../core/workspace/analysis-context.ts";
import type { Cell } from "../../core/workspace/workspace.ts";

export interface Request {
  id: number;
  method: string;
  args: unknown[];
}

export interface Reply {
  id: number;
  result?: unknown;
  error?: string;
}

/** What the worker needs in order to see the workspace as the editor does. */
export interface WorkspaceSnapshot {
  roots: string[];
  /** Unsaved files and notebook cells, by path. */
  buffers: Map<string, string>;
  cells: Cell[];
  config: Config;
}

export interface ClassifierUpdate extends Pick<Snapshot, "incidents" | "dropped"> {
  /** The ids of the incidents whose script has started again in the same stream. */
  restartedIds: string[];
  hasProbeRecords?: true;
  /** The logged command of each incident's run, by incident id. */
  commands: Record<string, string | undefined>;
}

/** The result of one step of reading log files. Only `bytes` is that of the step alone. */
export interface ReadProgress {
  bytes: number;
  isDone: boolean;
  files: LogFileStart[];
  unreadNotes: string[];
}

export type LocationQuery = { incident: Incident; run: RunContext };

export interface LocatedIncident {
  placement: IncidentLocations;
  /** The lines of the primary location, by which it is found again after an edit. */
  sourceLines: string[];
  /** The entry script or a file of the user's frames imports a machine-learning framework. */
  importsFramework: boolean;
}
