import type * as vscode from "vscode";
import type { Remedy } from "../../core/remedies/model/remedy.ts";
import type { Diagnosis } from "../../core/report/diagnosis.ts";
import type { RunContext } from "../../core/workspace/analysis-context.ts";
import { getCompletion, type Completion } from "../../service/completion.ts";
import type { Run, RunStart, TrackedIncident } from "./model.ts";

const MAX_RUNS = 30;
const RECENT_RUN_COUNT = 10;

/** A run as the store contains it. Views see it as a `Run`. */
export interface RunRecord extends RunStart, Omit<Run, keyof RunStart> {
  startedAt: number;
  isLive: boolean;
  isStalled?: boolean;
  /** The incidents of the last capture of its stacks. */
  capturedIncidents?: IncidentRecord[];
  wasInterrupted?: boolean;
  isInspected?: boolean;
  hasProbeRecords?: boolean;
  missingProbeReason?: string;
  /** When its output ended, which is before its last incidents are published. */
  endedAt?: number;
  limitWarnings: string[];
  /** Includes the dismissed, suppressed and duplicate incidents. */
  allIncidents: IncidentRecord[];
  /** Replaces the workspace roots in a preview. */
  root?: string;
}

export interface IncidentRecord extends TrackedIncident {
  run: RunRecord;
  diagnosis: Diagnosis;
  /** It was superseded, withdrawn or dismissed. */
  isDeactivated: boolean;
  /** The reversible reasons for which it has no diagnostic now. */
  suspensions: { lineEdited?: boolean; fixApplied?: boolean; rerunPending?: boolean };
  /** Which of the run's streams showed it. An incident's id is unique only within one. */
  stream: string;
  /** The command that the log shows for its run. It is never executed. */
  loggedCommand?: string;
  foundAt: number;
  /** When its count last increased. */
  repeatedAt: number;
  sourceLines: string[];
  importsFramework: boolean;
  /** When a fix that had passed was reverted. Runs that started earlier do not supersede the incident. */
  revertedAt?: number;
  isDismissed?: boolean;
  /** The settings filter it out. */
  isSuppressed?: boolean;
  /** The incident that shows this failure, where another source saw it too. */
  duplicateOf?: IncidentRecord;
  remedies?: Promise<Remedy[]>;
}

export type Locate = (diagnosis: Diagnosis) => vscode.Location | undefined;

type IncidentFields = Omit<IncidentRecord, "location" | "isDeactivated" | "suspensions">;

export function createRunRecord(fields: Omit<RunRecord, "incidents">): RunRecord {
  return {
    ...fields,
    get incidents() {
      return this.allIncidents.filter((item) => !item.isDismissed && !item.isSuppressed && !item.duplicateOf);
    },
  };
}

export function createIncidentRecord({ isActive, ...fields }: IncidentFields, locate: Locate): IncidentRecord {
  return {
    ...fields,
    isDeactivated: !isActive,
    suspensions: {},
    get isActive() {
      return !this.isDeactivated && !Object.values(this.suspensions).includes(true);
    },
    get location() {
      return locate(this.diagnosis);
    },
  };
}

export function getRunCompletion({ context, isReplay, hasUnknownEnd, wasInterrupted, ...run }: Run): Completion {
  // The status of a log viewer or a remote shell is not that of the program whose output it showed.
  const statusMask = isReplay || hasUnknownEnd ? "unresolved" : run.statusMask;
  return getCompletion({ exitCode: context.exitCode, statusMask, wasInterrupted });
}

export function isListed(run: RunRecord): boolean {
  return (run.isTraining === true && !run.isLauncher) || run.incidents.length > 0;
}

/**
 * Returns the context for the core. The command and status of a log viewer or remote shell do not describe the
 * displayed run, but `loggedCommand` helps to resolve values. Such runs are never repeated.
 */
export function getRunContext(run: RunRecord, loggedCommand?: string): RunContext {
  const { context, isReplay, hasUnknownEnd, script, rerunTerminal, source, outputTargets } = run;
  const isIndirect =
    isReplay || (hasUnknownEnd && script === undefined && !rerunTerminal) || context.command === undefined;
  return isIndirect
    ? { cwd: context.cwd, command: loggedCommand, logFile: source === "file" ? outputTargets?.[0] : undefined }
    : context;
}

/** Evicts old finished runs: unlisted ones first, and those with a diagnostic last. */
export function pruneRuns(runs: readonly RunRecord[]): RunRecord[] {
  const finished = runs.filter((run) => !run.isLive).reverse();
  const listed = finished.filter(isListed);
  const hasDiagnostic = (run: RunRecord): number => Number(run.incidents.some((tracked) => tracked.isActive));
  const kept = new Set([
    ...listed.sort((a, b) => hasDiagnostic(b) - hasDiagnostic(a)).slice(0, MAX_RUNS),
    // A recent run with no failure is kept, since it supersedes incidents that are not yet published.
    ...finished.slice(0, RECENT_RUN_COUNT),
  ]);
  return runs.filter((run) => run.isLive || kept.has(run));
}
