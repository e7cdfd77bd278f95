import type { Incident } from "../../core/incidents/incident.ts";
import type { LocatedIncident } from "../worker/protocol.ts";
import type { RunStart } from "./model.ts";

export type PythonExceptions = "ml" | "all" | "off";

/** Kinds whose messages any program may print: a killed compiler, a full disk, a web server's port. */
const ANY_PROGRAM = /^(?:system\.|memory\.(?:host|shared)$|distributed\.port-in-use$)/;

/** The editor sees every command, so it suppresses failures that are unrelated to training. */
export function isRelevant(
  incident: Incident,
  { placement, importsFramework }: Pick<LocatedIncident, "placement" | "importsFramework">,
  run: RunStart,
  pythonExceptions: PythonExceptions,
): boolean {
  if (run.isRequested) return true;
  const training = !run.isPackageManager && (incident.usesFramework || importsFramework || run.isTraining === true);
  if (incident.kind.startsWith("python.")) {
    // A channel also contains the stack traces that its own extension logs about itself.
    if (run.source === "channel" && !placement.location) return false;
    return pythonExceptions === "all" || (pythonExceptions === "ml" && training);
  }
  if (!ANY_PROGRAM.test(incident.kind) || training) return true;
  if (run.isPackageManager || run.source === "channel") return false;
  // A script may import a framework indirectly, but any script can be terminated by a signal.
  if ((run.script ?? placement.script) !== undefined) return incident.kind !== "system.signal";
  // The job's command is unknown, but the user chose to keep or to view its log.
  return run.source === "file" || run.isReplay === true || /slurm|srun|sbatch/i.test(incident.error.text);
}
