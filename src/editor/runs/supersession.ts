import type { Incident } from "../../core/incidents/incident.ts";
import { matchesRedacted } from "../../core/redaction/marker.ts";
import { getBaseName } from "../../core/workspace/paths.ts";
import { isError } from "./model.ts";
import { getRunCompletion, type IncidentRecord, type RunRecord } from "./records.ts";

const CONFIG_FILE = /\.(?:ya?ml|json|toml|gin|ini|cfg)$/;
/** Hydra selects a configuration by name. */
const CONFIG_OPTION = /^(?:--(?:config|cfg)(?:[-_](?:name|file))?|-cn|\+?experiment)$/;

/**
 * Deactivates the incidents that a later run has superseded, and suspends those whose later run is in progress. `runs`
 * is in order of detection.
 */
export function deactivateSuperseded(runs: readonly RunRecord[]): void {
  for (const [index, run] of runs.entries()) {
    for (const tracked of run.allIncidents.filter(({ isDeactivated }) => !isDeactivated)) {
      const effects = runs
        .filter((other, otherIndex) => (otherIndex > index && overwrites(other, run)) || rerunsScript(other, tracked))
        .filter((other) => other.startedAt >= (tracked.revertedAt ?? -Infinity))
        .map(getSupersession);
      tracked.isDeactivated =
        effects.includes("final") || run.allIncidents.some((next) => isLaterFailure(next, tracked));
      tracked.suspensions.rerunPending = effects.includes("pending");
    }
  }
}

/** A command supersedes earlier incidents permanently only once its program has finished or failed. */
function getSupersession(run: RunRecord): "final" | "pending" | "none" {
  if (run.statusMask === "informational") return "none";
  const reportsStatus = (run.source === "terminal" || run.source === "task") && isProcess(run);
  if (!reportsStatus || run.allIncidents.some(isError)) return "final";
  if (run.isLive) return "pending";
  return getRunCompletion(run).state === "unknown" ? "none" : "final";
}

/** Of two incidents for one failure, hides the one with less information about the run. */
export function linkDuplicate(tracked: IncidentRecord, runs: readonly RunRecord[]): void {
  const key = computeFingerprint(tracked.diagnosis.incident);
  const other = runs
    .flatMap((run) => run.allIncidents)
    .find(
      (item) =>
        item !== tracked && mayBeDuplicates(tracked, item) && computeFingerprint(item.diagnosis.incident) === key,
    );
  tracked.duplicateOf = undefined;
  if (!other || tracked.isSuppressed) return;
  if (tracked.isActive && other.isActive && getPriority(tracked.run) > getPriority(other.run))
    other.duplicateOf = tracked;
  else tracked.duplicateOf = other;
}

/** Returns a key that is equal for duplicates, although a terminal wraps lines and a file does not. */
export function computeFingerprint({ kind, error, stacks }: Incident): string {
  const lines = stacks[0]?.frames.slice(-8).map(({ path, line }) => `${path.slice(-20)}:${line}`);
  return `${kind} ${String(lines)} ${error.text.replace(/\s/g, "").slice(0, 40)}`;
}

function overwrites(later: RunRecord, run: RunRecord): boolean {
  if (later.appends || (later.isReplay && !run.isReplay)) return false;
  return run.outputTargets?.some((origin) => later.outputTargets?.includes(origin)) ?? false;
}

/** `other` ran the incident's script, and began after the incident's run had finished. */
function rerunsScript(other: RunRecord, tracked: IncidentRecord): boolean {
  const { run, diagnosis } = tracked;
  if (other === run || other.isReplay || other.startedAt <= run.startedAt) return false;
  const failedAt = run.hasUnknownEnd && diagnosis.incident.severity === "error" ? tracked.foundAt : undefined;
  const sameTerminal = run.terminal !== undefined && run.terminal === other.terminal;
  if (!sameTerminal && (failedAt ?? run.endedAt ?? Infinity) > other.startedAt) return false;
  if (!sameTerminal && haveDifferentConfigs(run, other)) return false;
  const script = other.script ?? other.allIncidents[0]?.diagnosis.placement.script;
  if (script !== undefined) return script === run.script || script === diagnosis.placement.script;
  // The command is all that is known of a run such as `make train`.
  const { command, cwd } = other.context;
  return (
    !other.hasUnknownEnd &&
    command !== undefined &&
    matchesRedacted(command, run.context.command) &&
    cwd === run.context.cwd
  );
}

function haveDifferentConfigs(...runs: [RunRecord, RunRecord]): boolean {
  const [first, second] = runs.map(({ context: { command } }) => command && listConfigNames(command).join(" "));
  return first !== undefined && second !== undefined && first !== second;
}

/** Returns the names of the configurations that `command` selects, without their directories and extensions. */
function listConfigNames(command: string): string[] {
  const words = command.split(/[\s="']+/);
  return words
    .filter((word, index) => CONFIG_FILE.test(word) || CONFIG_OPTION.test(words[index - 1] ?? ""))
    .map((word) => getBaseName(word).replace(CONFIG_FILE, ""))
    .sort();
}

/** One stream, such as an ssh session, shows the same script failing in a later run. */
function isLaterFailure(next: IncidentRecord, tracked: IncidentRecord): boolean {
  const script = tracked.diagnosis.placement.script;
  return (
    script !== undefined &&
    script === next.diagnosis.placement.script &&
    next.stream === tracked.stream &&
    next.diagnosis.incident.run > tracked.diagnosis.incident.run
  );
}

function mayBeDuplicates(tracked: IncidentRecord, other: IncidentRecord): boolean {
  if (other.duplicateOf || other.isSuppressed) return false;
  if (tracked.run === other.run) return tracked.stream !== other.stream;
  const sources = [tracked.run.source, other.run.source];
  if (sources.includes("debugger") && sources.includes("terminal") && overlapInTime(tracked.run, other.run))
    return true;
  // Two directly observed processes are two runs, even if their failures are identical.
  return other.isActive && !other.isDismissed && !(isProcess(tracked.run) && isProcess(other.run));
}

function overlapInTime(one: RunRecord, other: RunRecord): boolean {
  return one.startedAt <= (other.endedAt ?? Infinity) && other.startedAt <= (one.endedAt ?? Infinity);
}

function isProcess(run: RunRecord): boolean {
  return !run.isReplay && !run.hasUnknownEnd && run.source !== "file";
}

function getPriority(run: RunRecord): number {
  return Number(isProcess(run)) + Number(!run.isReplay && !run.isPackageManager && run.context.command !== undefined);
}
